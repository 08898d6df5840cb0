/** One pair: its facts, timeline, labels, evidence and changes, and pairs like it. */

import { address, amended } from "../address.js";
import { get, rows } from "../api.js";
import { chart } from "../chart.js";
import { count, h } from "../dom.js";
import { nameLink, pairTable, pattern, quote } from "../evidence.js";
import { SENTENCES, factSection } from "../facts.js";
import { findingSection } from "../findings.js";
import { choice, field, form, go, more, nameField } from "../forms.js";
import { labelEditor } from "../labels.js";
import { empty, heading, linkButton, muted, section } from "../parts.js";

/** @import { Child } from "../dom.js" */
/** @import { Bucket, Explanation, Neighbour, View } from "../types.js" */

const STEPS = {
  "": "Automatic",
  day: "Day",
  week: "Week",
  month: "Month",
  quarter: "Quarter",
  year: "Year",
};

/** @param {Explanation} found @param {number} top @returns {Child} */
function evidence(found, top) {
  const cues = found.patterns.slice(0, 8).map((cue) => {
    const text = [pattern(cue.pattern), ` ${cue.count}`];
    return h(
      "li",
      {},
      cue.cluster ? h("a", { href: address("clusters", { number: cue.cluster }) }, text) : text,
    );
  });
  return [
    h(
      "p",
      {},
      `${count(found.snippets, "distinct sentence")}. X is ${found.a} and Y is ${found.b}.`,
    ),
    h("ul", { class: "cues" }, cues),
    h(
      "div",
      { class: "card columns" },
      found.sentences.map((own) => quote(own)),
    ),
    more(found.sentences.length, top),
  ];
}

/** @param {Neighbour[]} found @returns {HTMLElement} */
function neighbours(found) {
  return found.length
    ? pairTable(found, "Similarity", (row) => row.similarity.toFixed(2))
    : empty("No other pair has evidence.");
}

/** @type {View} */
export function pair(parameters) {
  const [a, b, since, at, every] = ["a", "b", "since", "at", "every"].map((key) =>
    parameters.get(key),
  );
  const top = Number(parameters.get("top")) || 6;
  const controls = form(
    go("pair"),
    "Show",
    nameField("First name", "a", a, { required: true }),
    nameField("Second name", "b", b, { required: true }),
    field("First said since", "since", since, { type: "date" }),
    field("As of", "at", at, { type: "date" }),
    choice("Step", "every", every, STEPS),
  );
  if (!a || !b) {
    return [heading("A pair"), controls, empty("Name two things to see how they relate.")];
  }
  return [
    heading(
      [
        h("mark", { class: "first" }, nameLink(a)),
        " : ",
        h("mark", { class: "second" }, nameLink(b)),
      ],
      (since || at) && linkButton(amended({ since: null, at: null }), "All dates"),
      linkButton(amended({ a: b, b: a }), "Swap the names"),
    ),
    controls,
    section(
      () => /** @type {Promise<Bucket[]>} */ (rows("timeline", { a, b, every, since, at })),
      (buckets) => chart(buckets, at),
    ),
    h("h2", {}, "Facts"),
    factSection(
      () => get("facts", { name: a, with: b, at, sort: "date", sentences: SENTENCES }),
      (table) => table || muted("No taught relation was found between the two."),
    ),
    h("h2", {}, "Labels"),
    labelEditor({ a, b }),
    h("h2", {}, "Evidence"),
    section(
      () => /** @type {Promise<Explanation>} */ (get("explain", { a, b, since, at, top })),
      (found) => evidence(found, top),
    ),
    h("h2", {}, "Changes"),
    findingSection({ a, b, since, until: at }, top),
    h("h2", {}, "Pairs like it"),
    section(() => rows("like", { a, b, since, at, top: 8 }), neighbours),
  ];
}
