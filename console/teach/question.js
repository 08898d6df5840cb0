/** Asks about one sentence at a time. Its field is never drawn anew, so typing survives any change. */

import { address } from "../address.js";
import { h, percent, put } from "../dom.js";
import { quote } from "../evidence.js";
import { failure } from "../failures.js";
import { form } from "../forms.js";
import { NONE, relationField, spelled } from "../labels.js";
import { empty, muted, section } from "../parts.js";
import { keepingFocus } from "../place.js";
import { aimAt, desk, label, refill, skip, swap, undo } from "./desk.js";
import { assignKeys } from "./keys.js";

/** @import { Child } from "../dom.js" */
/** @import { Suggestion } from "../types.js" */

/** @param {?string} key @param {string} title @param {() => unknown} click @param {boolean} [isPressed] @returns {HTMLElement} */
function button(key, title, click, isPressed) {
  const pressed = isPressed === undefined ? null : String(isPressed);
  return h(
    "button",
    { "aria-keyshortcuts": key, "aria-pressed": pressed, click },
    key && h("kbd", { "aria-hidden": "true" }, key),
    title,
  );
}

/** Has each key act on the control that shows it. @param {HTMLElement} within @param {KeyboardEvent} event @returns {void} */
function press(within, event) {
  if (event.target instanceof HTMLElement && event.target.matches("input, select, textarea")) {
    if (event.key === "Escape") {
      event.target.blur();
    }
  } else if (!event.ctrlKey && !event.metaKey && !event.altKey && !event.repeat) {
    const control = within.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
    if (control instanceof HTMLElement) {
      event.preventDefault();
      // A key must not answer a question that cannot be seen.
      const { top, bottom } = (within.querySelector("h2") ?? within).getBoundingClientRect();
      if (top < -1 || bottom > innerHeight) {
        within.scrollIntoView();
        return;
      }
      control[control instanceof HTMLInputElement ? "focus" : "click"]();
    }
  }
}

/** @param {?string} aim @param {AbortSignal} signal @returns {{element: HTMLElement, offer: (relations: string[]) => void}} */
export function question(aim, signal) {
  const [asked, controls, trouble] = [
    h("div", { "aria-live": "polite" }),
    h("div", { tabindex: -1 }),
    h("p"),
  ];
  /** The taught relations, once they are known. @type {?string[]} */
  let taught = null;
  /** Those that are marked, while several are being chosen. @type {?Set<string>} */
  let marked = null;
  /** @type {Suggestion | undefined} */
  let pair;
  let sentence = 0;

  /** The labels that are on their way may have brought new ones. @returns {string[]} */
  const relations = () => {
    const unstored = desk.done
      .filter((step) => !step.isStored)
      .flatMap((step) => step.labels.map((own) => own.relation));
    taught = taught && [...new Set([...taught, ...unstored])].filter((own) => own !== NONE);
    return [...new Set([...(taught ?? []), ...(marked ?? [])])];
  };
  /** @param {string[]} chosen @returns {void} */
  const answer = (chosen) => {
    put(trouble);
    label(chosen);
  };
  /** @param {string} relation @returns {void} */
  const choose = (relation) => {
    if (!marked || relation === NONE) {
      answer([relation]);
    } else if (!marked.delete(relation)) {
      marked.add(relation);
    }
    draw();
  };
  const several = () => {
    const chosen = [...(marked ?? [])];
    marked = marked ? null : new Set();
    if (chosen.length > 0) {
      answer(chosen);
    }
    draw();
  };
  const nextSentence = () => {
    sentence += 1;
    drawPair();
  };

  const drawPair = () => {
    if (!pair) {
      const advice = [
        "No pair is left to suggest. ",
        h("a", { href: address("start") }, "More text"),
        " will bring some.",
      ];
      put(asked, desk.isAsking ? muted("Looking for pairs…") : empty(advice));
      return;
    }
    const guess = pair.guess && `Perhaps ${pair.guess} (${percent(pair.confidence ?? 0)}).`;
    put(
      asked,
      h(
        "h2",
        {},
        h("mark", { class: "first" }, pair.a),
        " : ",
        h("mark", { class: "second" }, pair.b),
      ),
      quote(pair.sentences[sentence % pair.sentences.length]),
      muted("How does the first relate to the second? ", guess),
    );
  };
  /** @returns {Child} */
  const choices = () => {
    const keys = taught ? assignKeys(relations()) : [];
    const ordered = [...new Set([...keys.filter((own) => own !== null), ...relations()])];
    const buttons = ordered.map((own) =>
      button(
        keys.includes(own) ? String(keys.indexOf(own) + 1) : null,
        own,
        () => choose(own),
        marked?.has(own),
      ),
    );
    return h(
      "p",
      { class: "row" },
      buttons,
      button("0", NONE, () => choose(NONE)),
    );
  };
  const draw = () => {
    if (pair !== desk.queue[0] || !pair) {
      [pair, sentence, marked] = [desk.queue[0], 0, null];
      drawPair();
    }
    const last = desk.done.at(-1);
    const steps = pair && [
      button("m", marked ? "Save the marked" : "Several relations", several),
      pair.sentences.length > 1 && button("e", "Another sentence", nextSentence),
      button("x", "Swap the names", swap),
      button("s", "Skip", skip),
    ];
    const back = last && button("u", `Undo ${last.suggestion.a} : ${last.suggestion.b}`, undo);
    keepingFocus(controls, () =>
      put(controls, pair && choices(), h("p", { class: "row" }, steps, back)),
    );
  };

  /** @param {FormData} values @param {HTMLFormElement} element @returns {void} */
  const take = (values, element) => {
    const typed = spelled(String(values.get("relation")), relations());
    if (pair && typed) {
      element.reset();
      // The keys are for the next question, and no longer text.
      controls.focus({ preventScroll: true });
      choose(typed);
    }
  };
  const typing = form(
    take,
    "Label",
    relationField("Any relation (n); Escape leaves", "relation", { "aria-keyshortcuts": "n" }),
  );
  // This asks again whenever text has come, or the server is back.
  const supply = section(
    () => {
      aimAt(aim);
      return refill().then(() => [desk.seen.size, desk.erasures]);
    },
    () => void draw(),
  );
  const element = h("article", { class: "card" }, supply, asked, controls, typing, trouble);
  desk.tell = (error) => {
    if (error) {
      put(trouble, failure(error));
    }
    draw();
  };
  addEventListener("keydown", (event) => press(element, event), { signal });
  return {
    element,
    offer(relations) {
      taught = relations;
      draw();
    },
  };
}
