/** The relations: those that the text holds and nobody has taught, and the settings of the others. */

import { address } from "../address.js";
import { rows, write } from "../api.js";
import { count, h } from "../dom.js";
import { pattern, quote } from "../evidence.js";
import { choice, field, writingForm } from "../forms.js";
import { announce, offerUndo } from "../notice.js";
import { action, empty, heading, linkButton, muted, section } from "../parts.js";
import { assignKeys, chooseKey } from "../teach/keys.js";

/** @import { Child } from "../dom.js" */
/** @import { Section } from "../parts.js" */
/** @import { Relation, SuggestedRelation, View } from "../types.js" */

const TYPES = {
  any: "Any",
  person: "Person",
  organisation: "Organisation",
  place: "Place",
  other: "Other",
};

const SUCCESSIONS = { no: "Never", a: "A new first name does", b: "A new second name does" };

/** The name that is offered for it, such as `defeats` for "X defeats Y". @param {SuggestedRelation} kind @returns {string} */
function nameFor({ starter, wording }) {
  const words = wording.match(/[\p{L}\p{N}]+/gu) ?? [];
  return starter ?? words.filter((word) => word !== "X" && word !== "Y").join("_");
}

/** @param {SuggestedRelation} kind @param {() => Promise<unknown>} reload @returns {HTMLElement} */
function suggestion(kind, reload) {
  /** @param {Record<string, string>} values @returns {Promise<void>} */
  const adopt = async ({ name }) => {
    await write("POST", "relations/adopt", { number: kind.number, name });
    await reload();
    announce(`Adopted ${name}.`, linkButton(address("facts", { relation: name }), "See its facts"));
  };
  const [a, b] = kind.types.map((type) => type ?? "any");
  return h(
    "article",
    { class: "card", "data-key": kind.number },
    h("h3", {}, kind.wording),
    muted(`${count(kind.pairs, "pair")}, ${a} to ${b}`),
    h(
      "ul",
      { class: "cues" },
      kind.wordings.slice(0, 3).map((own) => h("li", {}, pattern(own))),
    ),
    quote(kind.sentences[0]),
    writingForm(adopt, "Adopt", field("Call it", "name", nameFor(kind), { required: true })),
  );
}

/** @param {Relation} own @param {(?string)[]} keys @param {() => Promise<unknown>} reload @returns {HTMLElement} */
function settings(own, keys, reload) {
  const { relation } = own;
  /** @type {Record<string, string>} */
  const before = {
    a_type: own.types[0] ?? "any",
    b_type: own.types[1] ?? "any",
    symmetric: String(own.symmetric),
    one_at_a_time: own.one_at_a_time,
  };
  /** @param {Record<string, string>} values @returns {Promise<void>} */
  const save = async ({ key, ...values }) => {
    // A type that is only shown must not become a rule.
    const changed = Object.entries(values).filter(([name, value]) => before[name] !== value);
    if (changed.length > 0) {
      await write("POST", "relations/set", { relation, ...Object.fromEntries(changed) });
    }
    if (key) {
      chooseKey(relation, Number(key));
    }
    await reload();
    announce(`Saved the settings of ${relation}.`);
  };
  const remove = async () => {
    await write("DELETE", "relations", { relation }).then(reload);
    offerUndo(`Removed ${relation}, with its lessons.`, () =>
      write("DELETE", "relations", { relation, undo: "true" }).then(reload),
    );
  };
  const key = keys.includes(relation) ? String(keys.indexOf(relation) + 1) : "";
  const digits = Object.fromEntries(keys.map((_, at) => [at + 1, String(at + 1)]));
  return h(
    "article",
    { class: "card", "data-key": relation },
    h(
      "div",
      { class: "row" },
      h("h3", { class: "grow" }, h("bdi", {}, relation)),
      h("a", { href: address("facts", { relation }) }, count(own.facts, "fact")),
      h("a", { href: address("teach", { relation }) }, "Teach it"),
      action("Remove", remove, `Remove ${relation}`),
    ),
    h(
      "details",
      {},
      h("summary", {}, `Settings of ${relation}`),
      writingForm(
        save,
        "Save",
        choice("First name", "a_type", before.a_type, TYPES),
        choice("Second name", "b_type", before.b_type, TYPES),
        choice("Holds", "symmetric", before.symmetric, { false: "One way", true: "Both ways" }),
        choice("What ends an older fact", "one_at_a_time", before.one_at_a_time, SUCCESSIONS),
        choice("Its key on Teach", "key", key, key ? digits : { ...digits, "": "None" }),
      ),
    ),
  );
}

/** @type {View} */
export function relations() {
  /** @returns {Promise<unknown>} */
  const reload = () => Promise.all([taught.reload(), suggested.reload()]);
  /** @param {Relation[]} all @returns {Child} */
  const drawTaught = (all) => {
    const keys = assignKeys(all.map((own) => own.relation));
    return all.length
      ? all.map((own) => settings(own, keys, reload))
      : empty("None is taught yet. Adopt one below.");
  };
  /** @param {SuggestedRelation[]} all @returns {Child} */
  const drawSuggested = (all) =>
    all.length
      ? h(
          "div",
          { class: "cards" },
          all.map((kind) => suggestion(kind, reload)),
        )
      : empty("No untaught relation has three pairs. More text may bring some.");
  /** @type {Section} */
  const taught = section(
    () => rows("relations"),
    drawTaught,
    () => !!taught.querySelector("details[open]"),
  );
  // Suggestions read a large sample, so they do not follow every change of the store.
  /** @type {Section} */
  const suggested = section(
    () => rows("relations", { suggest: "true" }),
    drawSuggested,
    () => !!suggested.querySelector("article"),
  );
  return [
    heading("Relations"),
    h("h2", {}, "Taught"),
    taught,
    h("h2", {}, "Found in the text, and not taught"),
    suggested,
  ];
}
