/** Sections that load, tables, and buttons that write. */

import { Refusal } from "./api.js";
import { h, put } from "./dom.js";

/** @import { Child } from "./dom.js" */

/** @param {unknown} error @returns {string} */
export function explain(error) {
  const message = error instanceof Error ? error.message : String(error);
  return message.charAt(0).toUpperCase() + message.slice(1);
}

/** Says that there is nothing, and what to do about it. @param {...Child} advice @returns {HTMLElement} */
export function empty(...advice) {
  return h("p", { class: "empty" }, ...advice);
}

/**
 * A section that shows what `load` gives, or why it cannot. Loading it again keeps the focus.
 * @param {() => Promise<Child>} load
 * @returns {HTMLElement & {reload: () => Promise<void>}}
 */
export function section(load) {
  const element = h(
    "section",
    { "aria-busy": "true", tabindex: -1 },
    h("p", { class: "muted" }, "Loading…"),
  );
  const controls = () => [...element.querySelectorAll("a, button")];
  /** @param {?Element} control @returns {string} */
  const name = (control) =>
    `${control?.closest("[data-key]")?.getAttribute("data-key")} ${control?.textContent}`;
  let latest = 0;
  const reload = async () => {
    const turn = ++latest;
    const content = await load().catch((error) =>
      error instanceof Refusal && error.code === "not_found"
        ? empty(explain(error))
        : h(
            "p",
            { class: "error", role: "alert" },
            explain(error),
            " ",
            h("button", { click: reload }, "Try again"),
          ),
    );
    if (turn === latest) {
      const focused = element.contains(document.activeElement) && name(document.activeElement);
      put(element, content).removeAttribute("aria-busy");
      const same = controls().find((control) => name(control) === focused);
      if (focused) {
        (same instanceof HTMLElement ? same : element).focus({ preventScroll: true });
      }
    }
  };
  reload();
  return Object.assign(element, { reload });
}

/** On a narrow screen, each row becomes a block. @param {string[]} header @param {Child[][]} rows @returns {HTMLElement} */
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
  const titles = header.map((title) => h("th", { scope: "col" }, title));
  return h("table", {}, h("thead", {}, h("tr", {}, titles)), h("tbody", {}, rows.map(row)));
}

/** @type {WeakSet<HTMLElement>} */
const working = new WeakSet();

/**
 * Runs `work` unless it is running, and shows its failure after `place`.
 * @param {HTMLElement} place @param {() => Promise<unknown>} work @returns {Promise<void>}
 */
export async function attempt(place, work) {
  if (!working.has(place)) {
    working.add(place);
    place.setAttribute("aria-busy", "true");
    place.parentElement?.querySelector(":scope > .failure")?.remove();
    await work().catch((error) =>
      place.after(h("span", { class: "error failure", role: "alert" }, explain(error))),
    );
    place.removeAttribute("aria-busy");
    working.delete(place);
  }
}

/** @param {string} label @param {() => Promise<unknown>} work @returns {HTMLElement} */
export function action(label, work) {
  /** @type {HTMLElement} */
  const button = h("button", { type: "button", click: () => attempt(button, work) }, label);
  return button;
}
