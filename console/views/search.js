/** Finds sentences, connections, a name's counterparts, pairs like some examples, and the answers to analogies. */

import { address } from "../address.js";
import { rows } from "../api.js";
import { download } from "../csv.js";
import { h } from "../dom.js";
import { nameLink, pairTable } from "../evidence.js";
import { form, go, hidden, more, nameField } from "../forms.js";
import { empty, section } from "../parts.js";
import { path, sentences } from "./connections.js";

/** @import { Analogy, Counterpart, Mode, Neighbour, Pair, Sentence, View } from "../types.js" */

const required = true;

/**
 * @template {Pair & {pattern: ?string, sentence: ?Sentence}} R
 * @param {() => Promise<R[]>} load @param {number} top @param {string} title @param {(row: R) => number} figure
 * @returns {HTMLElement}
 */
function results(load, top, title, figure) {
  /** @param {R} row @returns {Record<string, import("../csv.js").Cell>} */
  const record = (row) => {
    const { a, b, pattern, sentence } = row;
    return {
      a,
      b,
      [title.toLowerCase()]: figure(row),
      pattern,
      sentence: sentence?.text,
      time: sentence?.time,
      url: sentence?.url,
    };
  };
  return section(load, (found) =>
    found.length === 0
      ? empty("No other pair has evidence.")
      : [
          pairTable(found, title, (row) => figure(row).toFixed(title === "Similarity" ? 2 : 0)),
          h(
            "p",
            { class: "row" },
            download(
              "pairs",
              ["a", "b", title.toLowerCase(), "pattern", "sentence", "time", "url"],
              async () => found.map(record),
            ),
            more(found.length, top),
          ),
        ],
  );
}

/** @param {URLSearchParams} parameters @param {number} top @returns {Mode} */
function counterparts(parameters, top) {
  const name = parameters.get("name");
  /** @returns {Promise<Counterpart[]>} */
  const ask = () => rows("entity", { name, top });
  const load = () =>
    h(
      "div",
      {},
      h("p", {}, "All about ", nameLink(name ?? "")),
      results(ask, top, "Sentences", (row) => row.snippets),
    );
  const fields = [nameField("Name", "name", name, { required })];
  return {
    title: "A name",
    hint: "Type a name to see what it is paired with.",
    fields,
    results: !!name && load,
  };
}

/** An example needs both names, or neither. @param {Event} event @returns {void} */
function demandBoth({ currentTarget }) {
  const inputs = [.../** @type {HTMLElement} */ (currentTarget).querySelectorAll("input")];
  inputs.forEach((input) => (input.required = inputs.some((own) => own.value !== "")));
}

/** @param {URLSearchParams} parameters @param {number} top @returns {Mode} */
function like(parameters, top) {
  const [a, b] = [parameters.getAll("a"), parameters.getAll("b")];
  /** @param {number} at @returns {HTMLElement} */
  const example = (at) =>
    h(
      "div",
      { class: "example", input: demandBoth },
      nameField("First name", "a", a[at], { required: at === 0 }),
      nameField("Second name", "b", b[at], { required: at === 0 }),
    );
  const examples = h(
    "div",
    { class: "examples" },
    Array.from({ length: Math.max(1, a.length) }, (_, at) => example(at)),
  );
  const add = () =>
    examples.appendChild(example(examples.children.length)).querySelector("input")?.focus();
  /** @returns {Promise<Neighbour[]>} */
  const ask = () => rows("like", { a, b, top });
  const load = () =>
    a.length === b.length
      ? results(ask, top, "Similarity", (row) => row.similarity)
      : empty("Each example needs both of its names.");
  return {
    title: "Pairs like these",
    hint: "Give one or more examples of a relation, such as Google and YouTube.",
    fields: [examples, h("button", { type: "button", click: add }, "Add an example")],
    results: a.length > 0 && load,
  };
}

/** @param {URLSearchParams} parameters @param {number} top @returns {Mode} */
function analogy(parameters, top) {
  const [a, b, c] = ["a", "b", "c"].map((key) => parameters.get(key) ?? "");
  const ask = async () => {
    /** @type {Analogy[]} */
    const found = await rows("analogy", { a, b, c, top });
    return found.map((row) => ({ ...row, a: c, b: row.answer }));
  };
  const load = () => results(ask, top, "Similarity", (row) => row.similarity);
  return {
    title: "An analogy",
    hint: "Google is to YouTube as Microsoft is to what?",
    fields: [
      nameField("This", "a", a, { required }),
      nameField("is to", "b", b, { required }),
      nameField("as this is to what?", "c", c, { required }),
    ],
    results: !!(a && b && c) && load,
  };
}

/** @type {Record<string, (parameters: URLSearchParams, top: number) => Mode>} */
const MODES = { words: sentences, name: counterparts, path, like, analogy };

/** @type {View} */
export function search(parameters) {
  const top = Number(parameters.get("top")) || 20;
  const modes = Object.entries(MODES).map(([key, mode]) => ({
    key,
    ...mode(parameters, top),
  }));
  const by = parameters.get("by") ?? (parameters.has("name") && !parameters.has("words") && "name");
  const mode = modes.find(({ key }) => key === by) ?? modes[0];
  const tabs = modes.map(({ key, title }) =>
    h(
      "a",
      { href: address("search", { by: key }), "aria-current": key === mode.key && "page" },
      title,
    ),
  );
  return [
    h("h1", {}, "Search"),
    h("nav", { class: "tabs", "aria-label": "Kinds of search" }, tabs),
    form(go("search"), "Search", hidden("by", mode.key), ...mode.fields),
    mode.results ? mode.results() : empty(mode.hint),
  ];
}
