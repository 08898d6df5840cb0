/** Two kinds of search: for sentences by their words, and for the facts that connect two names. */

import { rows } from "../api.js";
import { download } from "../csv.js";
import { count, h, percent } from "../dom.js";
import { nameLink, quote } from "../evidence.js";
import { dates, quoteFact } from "../facts.js";
import { field, more, nameField } from "../forms.js";
import { empty, muted, section } from "../parts.js";

/** @import { Child } from "../dom.js" */
/** @import { Chain, Fact, FoundSentence, Mode } from "../types.js" */

/** @param {URLSearchParams} parameters @param {number} top @returns {Mode} */
export function sentences(parameters, top) {
  const [words, name, source, since, until] = ["words", "name", "source", "since", "until"].map(
    (key) => parameters.get(key),
  );
  /** @param {FoundSentence[]} found @returns {Child} */
  const draw = (found) =>
    found.length === 0
      ? empty("No sentence has all these words.")
      : [
          h(
            "div",
            { class: "card" },
            found.map((own) => quote({ ...own, names: [own.names[0], own.matched] })),
          ),
          h(
            "p",
            { class: "row" },
            download(
              "sentences",
              ["text", "time", "source", "url", "document", "score"],
              async () => found,
            ),
            more(found.length, top),
          ),
        ];
  return {
    title: "Sentences",
    hint: "Type some words. A phrase goes in double quotes.",
    fields: [
      field("Words", "words", words, { required: true, type: "search" }),
      nameField("Name", "name", name),
      field("Source", "source", source),
      field("From", "since", since, { type: "date" }),
      field("To", "until", until, { type: "date" }),
    ],
    results:
      !!words &&
      (() => section(() => rows("search", { words, name, source, since, until, top }), draw)),
  };
}

/** @param {Fact} fact @returns {HTMLElement} */
function step(fact) {
  return h(
    "li",
    {},
    h(
      "div",
      { class: "row" },
      nameLink(fact.a),
      h("span", { class: "pattern" }, fact.relation),
      nameLink(fact.b),
      h("span", { class: `tag ${fact.status}` }, fact.status),
      h("span", { class: "muted" }, dates(fact)),
    ),
    fact.sentences.slice(0, 1).map((own) => quoteFact(own)),
  );
}

/** @param {Chain} chain @returns {HTMLElement} */
function card({ names, facts, confidence }) {
  return h(
    "article",
    { class: "card" },
    h(
      "h2",
      {},
      names.flatMap((name, at) => [at > 0 && " – ", h("bdi", {}, name)]),
    ),
    muted(`${count(facts.length, "step")}, ${percent(confidence)} sure`),
    h("ol", {}, facts.map(step)),
  );
}

/** @param {URLSearchParams} parameters @returns {Mode} */
export function path(parameters) {
  const [a, b, at, on] = ["a", "b", "at", "on"].map((key) => parameters.get(key));
  /** @param {Chain[]} chains @returns {Child} */
  const draw = (chains) =>
    chains.length ? chains.map(card) : empty("No chain of up to four facts connects them.");
  return {
    title: "A connection",
    hint: "Type two names to see the facts that lead from one to the other.",
    fields: [
      nameField("From", "a", a, { required: true }),
      nameField("To", "b", b, { required: true }),
      field("As of", "at", at, { type: "date" }),
      field("Held on", "on", on, { type: "date" }),
    ],
    results: !!(a && b) && (() => section(() => rows("path", { a, b, at, on }), draw)),
  };
}
