/** One pair: its timeline, its evidence, and pairs like it. */

import { get, query, rows } from "../api.js";
import { chart } from "../chart.js";
import { count, h, percent } from "../dom.js";
import { finding, pairTable, pattern, quote } from "../evidence.js";
import { choice, field, form, go, more, nameField } from "../forms.js";
import { empty, section } from "../parts.js";

/** @import { Parameters } from "../api.js" */
/** @import { Bucket, Explanation, Neighbour, View } from "../types.js" */

const STEPS = {
  "": "Automatic",
  day: "Day",
  week: "Week",
  month: "Month",
  quarter: "Quarter",
  year: "Year",
};

/** @param {Parameters} asked @param {number} top @returns {Promise<(Node | false)[]>} */
async function evidence(asked, top) {
  /** @type {Explanation} */
  const found = await get("explain", { ...asked, top });
  const relation =
    found.relation &&
    (found.fits
      ? ` Relation: ${found.relation} (${percent(found.confidence ?? 0)}).`
      : " None of the labelled relations fits.");
  const cues = found.patterns.slice(0, 8).map((cue) => {
    const text = [pattern(cue.pattern), ` ${cue.count}`];
    return h(
      "li",
      {},
      cue.cluster ? h("a", { href: `#/relations?number=${cue.cluster}` }, text) : text,
    );
  });
  return [
    h(
      "p",
      {},
      `${count(found.snippets, "distinct sentence")}. X is ${found.a} and Y is ${found.b}.`,
      relation,
    ),
    h("ul", { class: "cues" }, cues),
    h("div", { class: "card columns" }, found.sentences.map(quote)),
    more(found.sentences.length, top),
  ];
}

/** @type {View} */
export function pair(parameters) {
  const [a, b, since, at, every] = ["a", "b", "since", "at", "every"].map((key) =>
    parameters.get(key),
  );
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
    return [h("h1", {}, "A pair"), controls, empty("Name two things to see how they relate.")];
  }
  /** @type {?Promise<Bucket[]>} */
  let asked = null;
  /** Two sections share one request, unless it has failed. @returns {Promise<Bucket[]>} */
  const timeline = () =>
    (asked ??= rows("timeline", { a, b, every })).catch((error) => {
      asked = null;
      throw error;
    });
  /** @param {string} since @param {string} at @returns {void} */
  const choose = (since, at) => {
    location.hash = `/pair${query({ a, b, since, at, every })}`;
  };
  const like = async () => {
    /** @type {Neighbour[]} */
    const found = await rows("like", { a, b, since, at, top: 8 });
    return found.length
      ? pairTable(found, "Similarity", (row) => row.similarity.toFixed(2))
      : empty("No other pair has evidence.");
  };
  const changes = async () => {
    const found = (await timeline()).flatMap((bucket) => bucket.changes).reverse();
    return found.length ? found.map(finding) : empty("No change was found.");
  };
  return [
    h(
      "div",
      { class: "row" },
      h(
        "h1",
        { class: "grow" },
        h("mark", { class: "first" }, a),
        " : ",
        h("mark", { class: "second" }, b),
      ),
      (since || at) &&
        h("a", { class: "button", href: `#/pair${query({ a, b, every })}` }, "All dates"),
      h(
        "a",
        { class: "button", href: `#/pair${query({ a: b, b: a, since, at, every })}` },
        "Swap the names",
      ),
    ),
    controls,
    section(async () => chart(await timeline(), [since, at], choose)),
    h("h2", {}, "Evidence"),
    section(() => evidence({ a, b, since, at }, Number(parameters.get("top")) || 6)),
    h("h2", {}, "Pairs like it"),
    section(like),
    h("h2", {}, "Changes"),
    section(changes),
  ];
}
