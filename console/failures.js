/** Says what went wrong, and what the reader can do about it. */

import { amended, current, listed } from "./address.js";
import { h } from "./dom.js";

/** The server's offer of a known name for an unknown one. */
const OFFER = /"((?:[^"\\]|\\.)*)" is not a known name \(did you mean "((?:[^"\\]|\\.)*)"\?\)/g;

/** @param {string} wrong @param {string} right @returns {HTMLElement} */
function offer(wrong, right) {
  const changes = Object.entries(listed(current().parameters)).map(([name, values]) => [
    name,
    values.map((value) => (value === wrong ? right : value)),
  ]);
  return h("a", { href: amended(Object.fromEntries(changes)) }, right);
}

/** A `cause` without the words of the parser that gave up, which help only a programmer. @param {string} cause @returns {string} */
export function plainCause(cause) {
  return cause.replace(/not valid JSON: .*/s, "the record is not valid JSON").replaceAll("`", "");
}

/** @param {unknown} error @returns {(Node | string)[]} */
export function explain(error) {
  const message = plainCause(error instanceof Error ? error.message : String(error));
  const parts = message.replace(/^(?!relflow)./, (first) => first.toUpperCase()).split(OFFER);
  const [plain] = parts;
  /** @type {(Node | string)[]} */
  const shown = [plain];
  for (let at = 1; at < parts.length; at += 3) {
    const [wrong, right] = parts.slice(at, at + 2).map((name) => name.replace(/\\(.)/g, "$1"));
    const isAsked = [...current().parameters.values()].includes(wrong);
    shown.push(
      `“${wrong}” is not a known name. Did you mean `,
      isAsked ? offer(wrong, right) : right,
      "?",
      parts[at + 2],
    );
  }
  return shown;
}

/** A message that goes once the server is back from an outage. @param {unknown} error @returns {HTMLElement} */
export function failure(error) {
  return h("span", { class: "error failure", role: "alert" }, explain(error));
}
