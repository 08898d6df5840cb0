/** The relations that clustering has found. */

import { address } from "../address.js";
import { rows } from "../api.js";
import { count, h } from "../dom.js";
import { pairLink, pattern, quote } from "../evidence.js";
import { more } from "../forms.js";
import { empty, section, table } from "../parts.js";

/** @import { Child } from "../dom.js" */
/** @import { Cluster, View } from "../types.js" */

/** @param {string} title @param {Child[]} items @returns {HTMLElement | false} */
function list(title, items) {
  return (
    items.length > 0 &&
    h(
      "div",
      {},
      h("h3", { class: "minor" }, title),
      h(
        "ul",
        { class: "plain" },
        items.map((item) => h("li", {}, item)),
      ),
    )
  );
}

/** @param {number} cluster @param {Child} text @returns {HTMLElement} */
function link(cluster, text) {
  return h("a", { href: address("clusters", { number: cluster }) }, text);
}

/** @param {Cluster} found @returns {HTMLElement} */
function card({ cluster, size, pairs, patterns, wordings, examples, ties }) {
  return h(
    "article",
    { class: "card" },
    h("h2", {}, link(cluster, patterns[0])),
    h("p", { class: "muted" }, `${count(pairs, "pair")} · ${count(size, "pattern")}`),
    h(
      "div",
      { class: "lists" },
      list(
        "Pairs",
        examples.map(([a, b]) => pairLink({ a, b })),
      ),
      list("Also said as", wordings.slice(1).map(pattern)),
      list(
        "Tied by the labels to",
        ties.map((tie) => link(tie.cluster, pattern(tie.pattern))),
      ),
    ),
  );
}

/** @type {View} */
export function clusters(parameters) {
  const [number, top] = [parameters.get("number"), Number(parameters.get("top")) || 24];
  /** @param {Cluster[]} found @returns {Child} */
  const draw = (found) => {
    if (found.length === 0) {
      return empty(
        "No pattern is common enough to be kept yet. Relations appear once text has been read.",
      );
    }
    if (!number) {
      return [h("div", { class: "cards" }, found.map(card)), more(found.length, top)];
    }
    const [{ evidence }] = found;
    return [
      card({ ...found[0], examples: [] }),
      h("h2", {}, "Its sentences"),
      table(
        ["Pair", "Pattern", "Evidence"],
        evidence.map((own) => [pairLink(own), pattern(own.pattern), quote(own.sentence)]),
      ),
      more(evidence.length, top),
    ];
  };
  return [
    h("h1", {}, number ? `Cluster ${number}` : "Clusters"),
    h(
      "p",
      { class: "muted" },
      "Patterns that occur with the same pairs. X and Y stand for a pair's names, and D for a number.",
    ),
    section(() => rows("clusters", { number, top }), draw),
  ];
}
