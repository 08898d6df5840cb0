/** What has been taught: the relations with their precision, their phrases, and the labels. */

import { get, inOrder, rows, write } from "../api.js";
import { count, h, percent } from "../dom.js";
import { pairLink, pattern } from "../evidence.js";
import { field, more, writingForm } from "../forms.js";
import { describe, labelsOf, relabel, relationField, spelled } from "../labels.js";
import { announce, askFirst, offerUndo } from "../notice.js";
import { action, empty, muted, section, table } from "../parts.js";
import { renameKey } from "./keys.js";

/** @import { Child } from "../dom.js" */
/** @import { Section } from "../parts.js" */
/** @import { Label, Phrase, Relation } from "../types.js" */

/** @param {Relation} own @returns {string} */
function precision({ precision, precision_interval: interval }) {
  return precision !== null && interval
    ? `precision ${percent(precision)} (${interval.map(percent).join(" to ")})`
    : "precision shows once five of its facts are confirmed or rejected";
}

/** @param {(names: string[]) => void} tell Gets the relations whenever they are drawn. @returns {Section} */
export function relationList(tell) {
  /** @param {Relation[]} all @returns {Child} */
  const draw = (all) => {
    const ranked = all.toSorted(
      (one, other) => other.labels - one.labels || other.facts - one.facts,
    );
    tell(ranked.map((own) => own.relation));
    const items = ranked.map((own) =>
      h(
        "li",
        {},
        h("b", {}, own.relation),
        h(
          "span",
          { class: "muted" },
          ` ${count(own.facts, "fact")}, ${count(own.labels, "label")}`,
        ),
        own.labels > 0 &&
          h(
            "div",
            {},
            precision(own),
            own.needs && h("span", { class: "muted" }, `; needs ${own.needs}`),
          ),
      ),
    );
    return all.length ? h("ul", { class: "plain" }, items) : muted("Name a relation to begin.");
  };
  return section(() => rows("relations"), draw);
}

/** @param {() => string[]} known @param {() => Promise<unknown>} reload @returns {HTMLElement} */
export function renaming(known, reload) {
  /** @param {Record<string, string>} values @returns {Promise<void>} */
  const take = async (values) => {
    const [relation, to] = [spelled(values.from, known()), values.to.trim()];
    const keep = spelled(to, known());
    if (keep !== relation && known().includes(keep)) {
      /** @param {?string} undo @returns {Promise<unknown>} */
      const merge = (undo) =>
        write("POST", "relations/merge", { keep, other: relation, undo }).then(reload);
      askFirst(`${keep} exists already. Merge ${relation} into it?`, "Merge them", async () => {
        await merge(null);
        offerUndo(`Merged ${relation} into ${keep}.`, () => merge("true"));
      });
    } else {
      await write("POST", "relations/rename", { relation, to });
      renameKey(relation, to);
      await reload();
      announce(`Renamed ${relation} to ${to}.`);
    }
  };
  return writingForm(
    take,
    "Rename or merge",
    relationField("This relation", "from"),
    relationField("becomes, or joins", "to"),
  );
}

/** @param {() => string[]} known @param {() => Promise<unknown>} reload @returns {HTMLElement} */
export function phrasing(known, reload) {
  /** @param {"POST" | "DELETE"} method @param {Phrase} phrase @returns {Promise<unknown>} */
  const edit = (method, phrase) =>
    write(method, "phrases", phrase).then(() => Promise.all([list.reload(), reload()]));
  /** @param {Phrase} phrase @returns {Promise<void>} */
  const remove = async (phrase) => {
    await edit("DELETE", phrase);
    offerUndo(`Removed the phrase ${phrase.phrase}.`, () => edit("POST", phrase));
  };
  /** The relations whose phrases are shown. @type {Set<string>} */
  const opened = new Set();
  /** @param {Phrase[]} all @returns {Child} */
  const draw = (all) =>
    [...new Set(all.map((own) => own.relation))].map((relation) => {
      const own = all.filter((phrase) => phrase.relation === relation);
      const items = own.map((phrase) =>
        h(
          "li",
          {},
          pattern(phrase.phrase),
          action("×", () => remove(phrase), `Remove ${phrase.phrase}`),
        ),
      );
      const details = h(
        "details",
        { open: opened.has(relation) },
        h("summary", {}, `${relation}: ${count(own.length, "phrase")}`),
        h("ul", { class: "cues" }, items),
      );
      details.addEventListener("toggle", () => opened[details.open ? "add" : "delete"](relation));
      return details;
    });
  const list = section(
    () => /** @type {Promise<{phrases: Phrase[]}>} */ (get("labels")).then((own) => own.phrases),
    draw,
  );
  /** @param {Record<string, string>} values @returns {Promise<void>} */
  const take = async ({ phrase, states }) => {
    const relation = spelled(states, known());
    opened.add(relation);
    const [unmatched] = await rows("phrases/unmatched", { phrase });
    await edit("POST", { phrase, relation });
    const told = unmatched
      ? "Added the phrase, but no sentence has it yet."
      : `Added the phrase ${phrase}.`;
    offerUndo(told, () => edit("DELETE", { phrase, relation }));
  };
  const wording = field("A wording, with X and Y", "phrase", null, {
    required: true,
    placeholder: "X agreed to buy Y",
  });
  return h(
    "div",
    {},
    writingForm(take, "Add the phrase", wording, relationField("states this relation", "states")),
    list,
  );
}

/** @param {() => string[]} known @param {number} top @returns {{element: HTMLElement, reload: () => Promise<void>}} */
export function labelList(known, top) {
  const search = field("Find a name or a relation", "find", null, {
    type: "search",
    input: () => list.reload(),
  });
  /** @param {Label} label @returns {boolean} */
  const isWanted = (label) =>
    describe(label)
      .toLowerCase()
      .includes(search.querySelector("input")?.value.trim().toLowerCase() ?? "");
  /** Puts `after` in place of `label`, and leaves the pair's other labels. @param {Label} label @param {Label[]} after @returns {Promise<void>} */
  const replace = async (label, after) => {
    const before = await labelsOf(label);
    const others = before.filter((own) => JSON.stringify(own) !== JSON.stringify(label));
    if (others.length === before.length) {
      throw new Error("This label has been changed elsewhere.");
    }
    await relabel(label, before, [...others, ...after]).then(list.reload);
    const told = after.length ? `Changed to ${describe(after[0])}.` : `Removed ${describe(label)}.`;
    offerUndo(told, () => relabel(label, [...others, ...after], before).then(list.reload));
  };
  /** @param {Label} label @returns {Child[]} */
  const row = (label) => {
    const cell = h(
      "div",
      {},
      label.relation,
      label.from && ` from ${label.from}`,
      label.until && ` until ${label.until}`,
    );
    const change = async () => {
      /** @param {Record<string, string>} values @returns {Promise<void>} */
      const take = ({ relation }) =>
        inOrder(() => replace(label, [{ ...label, relation: spelled(relation, known()) }]));
      cell.replaceChildren(
        writingForm(take, "Save", relationField(`In place of ${label.relation}`, "relation")),
      );
      cell.querySelector("input")?.focus();
    };
    return [
      pairLink(label),
      cell,
      [action("Change", change), " ", action("Remove", () => inOrder(() => replace(label, [])))],
    ];
  };
  const list = section(
    () =>
      /** @type {Promise<{labels: Label[]}>} */ (get("labels")).then((own) =>
        own.labels.filter(isWanted),
      ),
    (all) =>
      all.length
        ? [
            table(["Pair", "Relation", ""], all.slice(0, top).map(row)),
            h("p", {}, more(all.length - 1, top)),
          ]
        : empty("No label is found. Ten pairs of a relation are a good start."),
  );
  return { element: h("div", {}, h("p", {}, search), list), reload: list.reload };
}
