/** Shows sentences, names and pairs. */

import { address } from "./address.js";
import { day, h } from "./dom.js";
import { table } from "./parts.js";

/** @import { Parameters } from "./api.js" */
/** @import { Pair, Sentence } from "./types.js" */

/** @param {Pair} pair @param {Parameters} [period] @returns {HTMLElement} */
export function pairLink({ a, b }, period = {}) {
  return h(
    "a",
    { href: address("pair", { a, b, ...period }) },
    h("bdi", {}, a),
    " : ",
    h("bdi", {}, b),
  );
}

/** @param {string} name @param {Parameters} [period] @returns {HTMLElement} */
export function nameLink(name, period = {}) {
  return h("a", { href: address("name", { name, ...period }) }, h("bdi", {}, name));
}

/** @param {?string} text @returns {HTMLElement | null} */
export function pattern(text) {
  return text ? h("span", { class: "pattern" }, text) : null;
}

/** The text with the pair's names marked. @param {Sentence} sentence @returns {(Node | string)[]} */
function marked({ text, names }) {
  const spellings = names.flat().sort((one, other) => other.length - one.length);
  const either = spellings.map((name) => name.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("|");
  const letter = "[\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}\\p{N}]";
  const parts = either
    ? text.split(new RegExp(`(?<!${letter})(${either})(?!${letter})`, "u"))
    : [text];
  return parts.map((part, at) =>
    at % 2 ? h("mark", { class: names[0].includes(part) ? "first" : "second" }, part) : part,
  );
}

/** A link to a sentence's page, if that is on the web. @param {{url: ?string, source: ?string}} sentence @returns {Node | string | null} */
export function origin({ url, source }) {
  const address = url && URL.canParse(url) ? new URL(url) : null;
  if (address?.protocol !== "http:" && address?.protocol !== "https:") {
    return source ?? url;
  }
  return h("a", { href: address.href, target: "_blank", rel: "noopener noreferrer" }, address.host);
}

/** @param {?Sentence} sentence @param {string} [stance] @returns {HTMLElement | null} */
export function quote(sentence, stance) {
  if (!sentence) {
    return null;
  }
  const { time, until } = sentence;
  const dates = [stance, time && day(time), until && `until ${day(until)}`]
    .filter(Boolean)
    .join(" ");
  const source = origin(sentence);
  const whole =
    !until && h("a", { href: address("document", { id: sentence.document }) }, "document");
  const citation = h(
    "cite",
    {},
    [dates, source, whole].filter(Boolean).flatMap((part, at) => [at > 0 && " · ", part]),
  );
  return h("blockquote", { dir: "auto" }, marked(sentence), " ", citation);
}

/**
 * A table of pairs, each with a figure and its evidence.
 * @template {Pair & {pattern: ?string, sentence: ?Sentence}} R
 * @param {R[]} rows @param {string} title @param {(row: R) => string | number} figure
 * @returns {HTMLElement}
 */
export function pairTable(rows, title, figure) {
  const cells = rows.map((row) => [
    pairLink(row),
    figure(row),
    pattern(row.pattern),
    quote(row.sentence),
  ]);
  return table(["Pair", title, "Pattern", "Evidence"], cells);
}
