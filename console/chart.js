/** A timeline: volume, its mix, tone, and change points. */

import { amended, visit } from "./address.js";
import { count, day, h, put, svg } from "./dom.js";
import { table } from "./parts.js";
import { keepingFocus } from "./place.js";

/** @import { Bucket } from "./types.js" */

const COLOURS = 6;
const [HEIGHT, LEFT, TOP, BOTTOM] = [260, 40, 22, 24];

/** The height of the strip that shows the tone. */
const TONE = 20;

/** The commonest relations, and then `other`. @param {Bucket[]} buckets @returns {string[]} */
function themes(buckets) {
  /** @type {Map<string, number>} */
  const totals = new Map();
  for (const [theme, snippets] of buckets.flatMap((bucket) => Object.entries(bucket.mix))) {
    totals.set(theme, (totals.get(theme) ?? 0) + snippets);
  }
  const ranked = [...totals].sort((one, other) => other[1] - one[1]).map(([theme]) => theme);
  const named = ranked.filter((theme) => theme !== "other").slice(0, COLOURS);
  return named.length < ranked.length ? [...named, "other"] : named;
}

/** @param {Bucket} bucket @returns {string} */
function mix(bucket) {
  const entries = Object.entries(bucket.mix).sort((one, other) => other[1] - one[1]);
  return entries
    .slice(0, COLOURS)
    .map(([theme, snippets]) => `${theme} ${snippets}`)
    .join(", ");
}

/** @param {string} theme @param {number} place @returns {string} */
function colour(theme, place) {
  return theme === "other" ? "theme-other" : `theme-${place}`;
}

/** Dates under the bars: years, if there are several. @param {Bucket[]} buckets @param {number} step @returns {SVGElement[]} */
function axis(buckets, step) {
  const all = buckets.map((bucket, place) => ({ x: LEFT + place * step, text: day(bucket.time) }));
  const years = all
    .filter(({ text }) => text.endsWith("-01-01"))
    .map(({ x, text }) => ({ x, text: text.slice(0, -6) }));
  const [marks, room] = years.length > 2 ? [years, 44] : [all, 88];
  const every = marks.length > 1 ? Math.ceil(room / (marks[1].x - marks[0].x)) : 1;
  const shown = marks.filter(
    ({ x }, place) => place % every === 0 && x + room - 10 < LEFT + step * buckets.length,
  );
  return shown.flatMap(({ x, text }) => [
    svg("line", { class: "grid", x1: x, x2: x, y1: HEIGHT - BOTTOM, y2: HEIGHT - 4 }),
    svg("text", { x: x + 4, y: HEIGHT - 6 }, text),
  ]);
}

/** @param {Bucket} bucket @returns {string} */
function tone({ tone }) {
  return tone === null
    ? ""
    : `${tone.toFixed(2)} (${Math.abs(tone) < 0.1 ? "neutral" : tone < 0 ? "hostile" : "friendly"})`;
}

/** @param {Bucket} bucket @returns {string} */
function describe(bucket) {
  const changes = bucket.changes.map((change) => `${change.kind} on ${day(change.time)}`);
  const parts = [
    count(bucket.snippets, "sentence"),
    mix(bucket),
    tone(bucket) && `tone ${tone(bucket)}`,
    ...changes,
  ];
  return `From ${day(bucket.time)}: ${parts.filter(Boolean).join("; ")}`;
}

/** Arrows move among the steps, and Enter chooses one. @param {Event} event @returns {void} */
function press(event) {
  if (!(event instanceof KeyboardEvent && event.target instanceof SVGElement)) {
    return;
  }
  const step = event.target;
  const next = {
    ArrowLeft: step.previousSibling,
    ArrowRight: step.nextSibling,
    Home: step.parentNode?.firstChild,
    End: step.parentNode?.lastChild,
  }[event.key];
  if (next instanceof SVGElement) {
    [step.tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  } else if (["Enter", " "].includes(event.key)) {
    step.dispatchEvent(new Event("click"));
  } else {
    return;
  }
  event.preventDefault();
}

/**
 * @param {Bucket[]} buckets @param {number} width @param {?string} at The end of the period, if it has one.
 * @param {HTMLElement} caption Tells of the step that is pointed at. @returns {SVGElement}
 */
function draw(buckets, width, at, caption) {
  const names = themes(buckets);
  const most = Math.max(2, ...buckets.map((bucket) => bucket.snippets));
  const unit =
    [1, 2, 5, 10]
      .map((n) => n * 10 ** Math.floor(Math.log10(Math.max(1, most / 4))))
      .find((n) => 4 * n >= most) ?? most;
  const [step, floor] = [(width - LEFT) / buckets.length, HEIGHT - BOTTOM - TONE];
  const scale = (floor - TOP) / (Math.ceil(most / unit) * unit);
  const grid = Array.from({ length: Math.ceil(most / unit) + 1 }, (_, line) => {
    const y = floor - line * unit * scale;
    return svg(
      "g",
      {},
      svg("line", { class: "grid", x1: LEFT, x2: width, y1: y, y2: y }),
      svg("text", { x: LEFT - 6, y: y + 4, "text-anchor": "end" }, line * unit),
    );
  });
  const bars = buckets.map((bucket, place) => {
    const [x, start, next] = [LEFT + place * step, day(bucket.time), buckets[place + 1]?.time];
    const end = next ? day(new Date(Date.parse(next) - 1).toISOString()) : at;
    let below = 0;
    const layers = names.map((theme, own) => {
      const snippets =
        theme === "other"
          ? bucket.snippets - below
          : (Object.entries(bucket.mix).find(([name]) => name === theme)?.[1] ?? 0);
      below += snippets;
      return (
        snippets > 0 &&
        svg("rect", {
          class: colour(theme, own),
          x: x + step * 0.08,
          width: step * 0.84,
          y: floor - below * scale,
          height: snippets * scale,
        })
      );
    });
    const marks = bucket.changes.map((change) => {
      const share = next
        ? (Date.parse(change.time) - Date.parse(bucket.time)) /
          (Date.parse(next) - Date.parse(bucket.time))
        : 0.5;
      const line = change.kind === "surge" ? "" : `M${x + share * step} 12V${floor}`;
      return svg("path", {
        class: `point ${change.kind}`,
        d: `${line}M${x + share * step - 4} 4h8l-4 8z`,
      });
    });
    const shade = bucket.tone ?? 0;
    const tell = () => put(caption, describe(bucket));
    const click = () => visit(amended({ since: start, at: end, every: null }));
    return svg(
      "g",
      {
        class: "step",
        role: "button",
        tabindex: place ? -1 : 0,
        "aria-label": describe(bucket),
        "data-key": start,
        click,
        focus: tell,
        mouseenter: tell,
      },
      svg("rect", { class: "hover", x, width: step, y: 0, height: floor }),
      layers,
      svg("rect", {
        class: shade < 0 ? "tone hostile" : "tone friendly",
        x,
        width: step,
        y: floor + 5,
        height: TONE - 10,
        opacity: Math.abs(shade),
      }),
      marks,
    );
  });
  return svg(
    "svg",
    { width, height: HEIGHT, role: "group", "aria-label": "Sentences over time" },
    grid,
    svg("text", { x: LEFT - 6, y: floor + TONE - 4, "text-anchor": "end" }, "tone"),
    axis(buckets, step),
    svg("g", { keydown: press }, bars),
  );
}

/** A step that is chosen becomes the view's period. @param {Bucket[]} buckets @param {?string} at @returns {HTMLElement} */
export function chart(buckets, at) {
  const canvas = h("div", { class: "chart", tabindex: -1 });
  const caption = h(
    "figcaption",
    { class: "muted" },
    "Choose a step to zoom in. The arrow keys move among them.",
  );
  /** @param {number} width @returns {void} */
  const paint = (width) =>
    keepingFocus(canvas, () => put(canvas, draw(buckets, width, at, caption)));
  // It is drawn at once, so that a step can keep the focus, and again when its width is known.
  paint(2 * LEFT);
  new ResizeObserver(
    ([{ contentRect }]) => contentRect.width > LEFT && paint(contentRect.width),
  ).observe(canvas);
  const kinds = new Set(buckets.flatMap((bucket) => bucket.changes.map((change) => change.kind)));
  const legend = h(
    "ul",
    { class: "legend" },
    themes(buckets).map((theme, place) =>
      h("li", {}, h("i", { class: colour(theme, place) }), theme),
    ),
    [...kinds].map((kind) => h("li", {}, h("b", { class: kind }, "▼ "), kind)),
    ["hostile", "friendly"].map((own) => h("li", {}, h("i", { class: own }), own)),
  );
  const figures = buckets
    .filter((bucket) => bucket.snippets > 0)
    .map((bucket) => [day(bucket.time), bucket.snippets, mix(bucket), tone(bucket)]);
  return h(
    "figure",
    { class: "card" },
    canvas,
    legend,
    h(
      "details",
      {},
      h("summary", {}, "As a table"),
      table(["From", "Sentences", "Mix", "Tone"], figures),
    ),
    caption,
  );
}
