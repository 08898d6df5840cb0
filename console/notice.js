/** Says what was just done, at the foot of the window, where it is seen from anywhere on a page. */

import { h } from "./dom.js";
import { action } from "./parts.js";

/** Shows `text` in place of any earlier notice. @param {string} text @param {...HTMLElement} controls @returns {HTMLElement} */
export function announce(text, ...controls) {
  document.querySelector(".notice")?.remove();
  const close = h(
    "button",
    { "aria-label": "Close this notice", click: () => notice.remove() },
    "×",
  );
  const words = h("bdi", { class: "grow" }, text);
  /** @type {HTMLElement} */
  const notice = h("div", { class: "notice card row", role: "status" }, words, controls, close);
  document.querySelector("main")?.append(notice);
  return notice;
}

/** Says what was `done`, with a button that takes it back. @param {string} done @param {() => Promise<unknown>} undo @returns {void} */
export function offerUndo(done, undo) {
  const button = action("Undo", () => undo().then(() => notice.remove()));
  const notice = announce(done, button);
  if (!document.activeElement?.matches("input, textarea")) {
    button.focus({ preventScroll: true });
  }
}

/**
 * Asks `question`, and runs `work` only if the reader says yes.
 * @param {string} question @param {string} yes @param {() => Promise<unknown>} work @returns {void}
 */
export function askFirst(question, yes, work) {
  const cancel = h("button", { click: () => notice.remove() }, "Cancel");
  const button = action(yes, () => work().then(() => notice.remove()));
  const notice = announce(question, button, cancel);
  cancel.focus({ preventScroll: true });
}
