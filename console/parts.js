/** Sections that follow the store, tables, and buttons that write. */

import { Refusal } from "./api.js";
import { h, put } from "./dom.js";
import { explain, failure } from "./failures.js";
import { keepingFocus } from "./place.js";
import { onStatus, state } from "./pulse.js";

/** @import { Child } from "./dom.js" */
/** @typedef {HTMLElement & {reload: () => Promise<void>}} Section */

/** Says that there is nothing, and what to do about it. @param {...Child} advice @returns {HTMLElement} */
export function empty(...advice) {
  return h("p", { class: "empty" }, ...advice);
}

/** @param {...Child} text @returns {HTMLElement} */
export function muted(...text) {
  return h("p", { class: "muted" }, ...text);
}

/** Whether drawing `element` anew would lose what is being typed or selected. @param {HTMLElement} element @returns {boolean} */
function isInUse(element) {
  const [focused, selection] = [document.activeElement, getSelection()];
  const isTyping = focused?.matches("input:not([type=range]), select") && element.contains(focused);
  return isTyping || (selection?.isCollapsed === false && element.contains(selection.anchorNode));
}

/**
 * A section that draws what `load` gives, or says why it cannot. It loads again whenever the store
 * has changed or the server is back, and draws again if the answer differs.
 * @template T
 * @param {() => Promise<T>} load @param {(answer: T) => Child} draw
 * @param {() => boolean} [isHeld] Whether it must stay as it is, unless it is told to reload.
 * @returns {Section}
 */
export function section(load, draw, isHeld = () => false) {
  const element = h("section", { "aria-busy": "true", tabindex: -1 }, muted("Loading…"));
  let [asked, drawn, turn, isLoading] = ["", "", 0, false];

  /** @param {unknown} error @returns {Child} */
  const excuse = (error) =>
    error instanceof Refusal && error.code === "not_found"
      ? empty(explain(error))
      : h(
          "p",
          { class: "error", role: "alert" },
          explain(error),
          " ",
          h("button", { click: reload }, "Try again"),
        );

  /** @param {boolean} isWanted Whether the reader has asked for it. @returns {Promise<void>} */
  const refresh = async (isWanted) => {
    const own = ++turn;
    [asked, isLoading] = [state(), true];
    const [outcome] = await Promise.allSettled([load()]);
    if (own !== turn) {
      return;
    }
    isLoading = false;
    const isAnswered = outcome.status === "fulfilled";
    const isPutOff = !isWanted && (isHeld() || isInUse(element));
    if (isPutOff || (!isAnswered && ["unreachable", "busy"].includes(outcome.reason.code))) {
      asked = "";
    }
    // Each answer has its epoch, which alone is no change.
    const print = isAnswered
      ? JSON.stringify(outcome.value, (key, value) => (key === "epoch" ? null : value))
      : String(outcome.reason);
    if (!isPutOff && (isWanted || print !== drawn)) {
      drawn = print;
      keepingFocus(element, () =>
        put(element, isAnswered ? draw(outcome.value) : excuse(outcome.reason)),
      );
      element.removeAttribute("aria-busy");
    }
  };
  const reload = () => refresh(true);

  onStatus(element, () => asked !== state() && !isLoading && !isHeld() && refresh(false));
  reload();
  return Object.assign(element, { reload });
}

/**
 * On a narrow screen, each row becomes a block.
 * @param {string[]} header @param {Child[][]} rows @returns {HTMLElement}
 */
export function table(header, rows) {
  /** @param {Child[]} cells @returns {HTMLElement} */
  const row = (cells) =>
    h(
      "tr",
      { "data-key": String(cells[0] instanceof Node ? cells[0].textContent : cells[0]) },
      cells.map((cell, at) =>
        h("td", { "data-title": typeof cell === "object" || !at ? null : header[at] }, cell),
      ),
    );
  const titles = header.map((title) => (title ? h("th", { scope: "col" }, title) : h("td")));
  return h("table", {}, h("thead", {}, h("tr", {}, titles)), h("tbody", {}, rows.map(row)));
}

/**
 * Runs `work` unless it is running, and shows its failure after `place`.
 * @param {HTMLElement} place @param {() => Promise<unknown>} work @returns {Promise<void>}
 */
export async function attempt(place, work) {
  if (!place.hasAttribute("aria-busy")) {
    place.setAttribute("aria-busy", "true");
    place.parentElement?.querySelector(":scope > .failure")?.remove();
    await work().catch((error) => {
      const message = failure(error);
      place.after(message);
      message.scrollIntoView({ block: "nearest" });
    });
    place.removeAttribute("aria-busy");
  }
}

/**
 * @param {string} label @param {() => Promise<unknown>} work
 * @param {string} [spoken] Its name for those who do not see what it stands beside. @returns {HTMLElement}
 */
export function action(label, work, spoken) {
  /** @type {HTMLElement} */
  const button = h(
    "button",
    { type: "button", "aria-label": spoken, click: () => attempt(button, work) },
    label,
  );
  return button;
}

/** A view's title, with controls on its right. @param {Child} title @param {...Child} controls @returns {HTMLElement} */
export function heading(title, ...controls) {
  return h("div", { class: "row" }, h("h1", { class: "grow" }, title), ...controls);
}

/** @param {string} href @param {string} label @returns {HTMLElement} */
export function linkButton(href, label) {
  return h("a", { class: "button", href }, label);
}
