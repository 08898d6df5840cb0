/** The relations that clustering has found. */

import { rows } from "../api.js";
import { count, h } from "../dom.js";
import { pairLink, pattern } from "../evidence.js";
import { more } from "../forms.js";
import { empty, section } from "../parts.js";

/** @import { Child } from "../dom.js" */
/** @import { Cluster, View } from "../types.js" */

/** @param {string} title @param {Child[]} items @returns {HTMLElement | false} */
function list(title, items) {
  return (
    items.length > 0 &&
    h(
      "div",
      {},
      h("h4", {}, title),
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
  return h("a", { href: `#/relations?number=${cluster}` }, text);
}

/** @param {Cluster} found @returns {HTMLElement} */
function card({ cluster, size, pairs, patterns, examples, ties }) {
  return h(
    "article",
    { class: "card" },
    h("h3", {}, link(cluster, patterns[0])),
    h("p", { class: "muted" }, `${count(pairs, "pair")} · ${count(size, "pattern")}`),
    h(
      "div",
      { class: "lists" },
      list(
        "Pairs",
        examples.map(([a, b]) => pairLink({ a, b })),
      ),
      list("Also said as", patterns.slice(1).map(pattern)),
      list(
        "Tied by the labels to",
        ties.map((tie) => link(tie.cluster, pattern(tie.pattern))),
      ),
    ),
  );
}

/** @type {View} */
export function relations(parameters) {
  const [number, top] = [parameters.get("number"), Number(parameters.get("top")) || 24];
  const load = async () => {
    /** @type {Cluster[]} */
    const found = await rows("clusters", { number, top });
    if (found.length === 0) {
      return empty(
        "No pattern is common enough to be kept yet. Relations appear once text has been read.",
      );
    }
    const shown = number ? Math.max(found[0].size, found[0].pairs) - 1 : found.length;
    return [h("div", { class: number ? null : "cards" }, found.map(card)), more(shown, top)];
  };
  return [
    h("h1", {}, number ? `Cluster ${number}` : "Relations"),
    h(
      "p",
      { class: "muted" },
      "Patterns that occur with the same pairs. X and Y stand for a pair's names, and D for a number.",
    ),
    section(load),
  ];
}
