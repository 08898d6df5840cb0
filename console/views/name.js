/** One name: its spellings and corrections, facts, timeline, findings and counterparts. */

import { address, amended } from "../address.js";
import { get, rows, write } from "../api.js";
import { chart } from "../chart.js";
import { count, h } from "../dom.js";
import { pairTable } from "../evidence.js";
import { SENTENCES, factSection } from "../facts.js";
import { findingSection } from "../findings.js";
import { choice, form, go, more, nameField, writingForm } from "../forms.js";
import { action, empty, heading, linkButton, muted, section } from "../parts.js";

/** @import { Child } from "../dom.js" */
/** @import { Bucket, Correction, Counterpart, KnownName, View } from "../types.js" */

/** @typedef {(kind: string, parameters: Record<string, string>) => Promise<unknown>} Correct */

const TYPES = { person: "Person", organisation: "Organisation", place: "Place", other: "Other" };

const MOST_ALIASES = 20;

/** How each kind of correction is told. @type {Record<string, (own: Record<string, string>) => string>} */
const TOLD = {
  merge: ({ keep, other }) => `${other} is merged into ${keep}.`,
  split: ({ name, alias }) => `${alias} is split from ${name}.`,
  ignore: ({ name }) => `${name} is ignored.`,
  type: ({ name, type }) => `${name} has the type ${type}.`,
};

/** @param {KnownName | undefined} known @param {Correct} correct @returns {Child} */
function identity(known, correct) {
  if (!known) {
    return empty("No current document has this name.");
  }
  const { name, type, mentions, documents, aliases, identifiers, joined } = known;
  const reasons = new Map(joined.map(({ spelling, reason }) => [spelling, ` (${reason})`]));
  const spellings = aliases.slice(0, MOST_ALIASES).map((alias) =>
    h(
      "li",
      {},
      h("bdi", {}, alias),
      reasons.has(alias) && h("span", { class: "muted" }, reasons.get(alias)),
      " ",
      action("Split", () => correct("split", { name, alias }), `Split ${alias} off`),
    ),
  );
  return h(
    "div",
    { class: "card" },
    h(
      "p",
      {},
      h("span", { class: "tag" }, type),
      " ",
      h("bdi", {}, name),
      ` has ${count(mentions, "mention")} in ${count(documents, "document")}.`,
      identifiers.length > 0 && ` Identifiers: ${identifiers.join(", ")}.`,
    ),
    spellings.length > 0 && h("ul", { class: "cues", "aria-label": "Other spellings" }, spellings),
    h(
      "div",
      { class: "columns" },
      writingForm(
        ({ other }) => correct("merge", { keep: name, other }),
        "Merge",
        nameField("Another name for it", "other", null, { required: true }),
      ),
      writingForm(
        ({ type }) => correct("type", { name, type }),
        "Retype",
        choice("Type", "type", type, TYPES),
      ),
    ),
    action("Ignore: it is no name", () => correct("ignore", { name })),
  );
}

/** @param {Correction[]} all @param {string} name @param {Correct} correct @returns {HTMLElement} */
function corrections(all, name, correct) {
  /** @param {string} spelling @returns {boolean} */
  const isOwn = (spelling) => spelling.toLowerCase() === name.toLowerCase();
  const items = all
    .flatMap(Object.entries)
    .filter(([, own]) => Object.values(own).some(isOwn))
    .map(([kind, own]) => {
      const undo = action(
        "Undo",
        () => correct(kind, { ...own, undo: "true" }),
        `Undo: ${TOLD[kind](own)}`,
      );
      return h("li", {}, h("bdi", {}, TOLD[kind](own)), " ", undo);
    });
  return h("ul", { class: "plain" }, items);
}

/** @type {View} */
export function name(parameters) {
  const [name, since, at] = ["name", "since", "at"].map((key) => parameters.get(key));
  const top = Number(parameters.get("top")) || 6;
  if (!name) {
    return [
      heading("A name"),
      form(go("name"), "Show", nameField("Name", "name", null, { required: true })),
    ];
  }
  /** @type {Correct} */
  const correct = async (kind, parameters) => {
    await write("POST", `names/${kind}`, parameters);
    await Promise.all([about.reload(), corrected.reload()]);
  };
  let spelling = name;
  const about = section(
    () => /** @type {Promise<KnownName[]>} */ (rows("names", { name })),
    ([known]) => {
      spelling = known?.name ?? name;
      return identity(known, correct);
    },
  );
  const corrected = section(
    () => /** @type {Promise<Correction[]>} */ (rows("names/corrections")),
    (all) => corrections(all, spelling, correct),
  );
  return [
    heading(
      h("bdi", {}, name),
      (since || at) && linkButton(amended({ since: null, at: null }), "All dates"),
      linkButton(address("graph", { name, at }), "Graph"),
      linkButton(address("documents", { name, since, until: at }), "Documents"),
    ),
    about,
    corrected,
    h("h2", {}, "Whom it is named with, and in what tone"),
    section(
      () => /** @type {Promise<Bucket[]>} */ (rows("names/timeline", { name, since, at })),
      (buckets) => chart(buckets, at),
    ),
    h("h2", {}, "Latest facts"),
    factSection(
      () => get("facts", { name, since, at, sort: "date", top: 2 * top, sentences: SENTENCES }),
      (table, total) =>
        table
          ? [
              table,
              h(
                "p",
                {},
                linkButton(address("facts", { name, since, at }), `All ${count(total, "fact")}`),
              ),
            ].flat()
          : muted("No fact has this name."),
    ),
    h("h2", {}, "Changes"),
    findingSection({ name, since, until: at }, top),
    h("h2", {}, "Counterparts and sentences"),
    section(
      () => /** @type {Promise<Counterpart[]>} */ (rows("entity", { name, since, at, top })),
      (found) => [
        pairTable(found, "Sentences", (row) => row.snippets),
        h("p", {}, more(found.length, top)),
      ],
    ),
  ];
}
