/** Keeps the reader's place: the focus while a part is drawn anew, and the scroll position on Back. */

const CONTROLS = "a, button, summary, select, input, [tabindex='0'], [role='button']";

/** What tells a control from the others, also once it is made anew. @param {?Element} control @returns {string} */
function identity(control) {
  const key = control?.closest("[data-key]")?.getAttribute("data-key");
  return `${key} ${control?.tagName} ${control?.getAttribute("name") ?? control?.textContent}`;
}

/** @param {HTMLElement} within @param {string} wanted @returns {void} */
function focus(within, wanted) {
  const same = [...within.querySelectorAll(CONTROLS)].find((own) => identity(own) === wanted);
  const target = same instanceof HTMLElement || same instanceof SVGElement ? same : within;
  target.focus({ preventScroll: true });
}

/** Runs `redraw`, after which the same control has the focus. @param {HTMLElement} within @param {() => unknown} redraw @returns {void} */
export function keepingFocus(within, redraw) {
  const focused = within.contains(document.activeElement) && identity(document.activeElement);
  redraw();
  if (focused && !within.contains(document.activeElement)) {
    focus(within, focused);
  }
}

/** Where each entry of the history was left. @type {Map<number, {top: number, height: number, focused: string}>} */
const places = new Map();

let entry = 0;

history.scrollRestoration = "manual";

/** @param {HTMLElement} main @returns {Promise<void>} */
async function loaded(main) {
  while (main.querySelector("section[aria-busy]")) {
    await new Promise(requestAnimationFrame);
  }
}

/**
 * Runs `show`, and goes to where this entry of the history was left.
 * @param {HTMLElement} main @param {boolean} isSameList Whether a new entry starts where the last one ended.
 * @param {() => void} show @returns {Promise<void>}
 */
export async function turnPage(main, isSameList, show) {
  const left = {
    top: scrollY,
    height: main.offsetHeight,
    focused: identity(document.activeElement),
  };
  places.set(entry, left);
  const own = (entry = history.state?.entry ?? Math.random());
  history.replaceState({ entry }, "");
  const place = places.get(entry) ?? (isSameList ? left : null);
  // The page keeps its height while it loads, and so can be scrolled at once.
  main.style.minHeight = place ? `${place.height}px` : "";
  show();
  main.focus({ preventScroll: true });
  scrollTo(0, place?.top ?? 0);
  await loaded(main);
  if (place && own === entry && document.activeElement === main) {
    focus(main, place.focused);
  }
}
