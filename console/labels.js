/** Labels of pairs. Each change says what it replaces, so that none overwrites another unseen. */

import { get, inOrder, rows, write } from "./api.js";
import { day, h } from "./dom.js";
import { completing, field, writingForm } from "./forms.js";
import { offerUndo } from "./notice.js";
import { action, muted, section } from "./parts.js";

/** @import { Label, Pair, Relation } from "./types.js" */

/** The relation of a pair that has none of those taught. */
export const NONE = "none";

/** The labels of the two names, in either order. @param {Pair} pair @returns {Promise<Label[]>} */
export async function labelsOf({ a, b }) {
  /** @type {{labels: Label[]}} */
  const { labels } = await get("labels", { a, b });
  return labels;
}

/** Fails unless the pair's labels are those `before`. @param {Pair} pair @param {Label[]} before @param {Label[]} after @returns {Promise<import("./api.js").Receipt>} */
export function relabel({ a, b }, before, after) {
  return write("POST", "labels/replace", { a, b }, { before, after });
}

/** `typed`, or the known relation that differs from it only in case. @param {string} typed @param {string[]} known @returns {string} */
export function spelled(typed, known) {
  const name = typed.trim();
  const all = [...known, NONE];
  return all.includes(name)
    ? name
    : (all.find((own) => own.toLowerCase() === name.toLowerCase()) ?? name);
}

/** @returns {Promise<string[]>} */
async function relationNames() {
  /** @type {Relation[]} */
  const all = await rows("relations");
  return all.map((own) => own.relation);
}

/** @param {string} label @param {string} name @param {import("./dom.js").Attributes} [more] @returns {HTMLElement} */
export function relationField(label, name, more = {}) {
  return completing(field(label, name, null, { required: true, ...more }), relationNames);
}

/** @param {Label} label @returns {string} */
export function describe({ a, relation, b, from, until }) {
  return `${a} ${relation} ${b}${from ? ` from ${day(from)}` : ""}${until ? ` until ${day(until)}` : ""}`;
}

/** Shows a pair's labels, to add to, replace and remove. @param {Pair} pair @returns {HTMLElement} */
export function labelEditor(pair) {
  const done = h("p", { role: "status" });
  /** What the reader sees. @type {Label[]} */
  let shown = [];
  /** @param {Label[]} after @param {string} told @returns {Promise<void>} */
  const change = async (after, told) => {
    const before = shown;
    await inOrder(() => relabel(pair, before, after)).catch(async (error) => {
      // The message must outlast the list, whose button may go.
      done.replaceChildren(error.message);
      await list.reload();
      throw error;
    });
    await list.reload();
    const stored = shown;
    done.replaceChildren();
    offerUndo(told, () => relabel(pair, stored, before).then(list.reload));
  };
  /** @param {Label} label @returns {HTMLElement} */
  const item = (label) => {
    const remove = () =>
      change(
        shown.filter((own) => own !== label),
        `Removed ${describe(label)}.`,
      );
    return h(
      "li",
      {},
      h("bdi", {}, describe(label)),
      " ",
      action("Remove", remove, `Remove ${describe(label)}`),
    );
  };
  const list = section(
    () => labelsOf(pair),
    (labels) =>
      (shown = labels).length
        ? h("ul", { class: "plain" }, labels.map(item))
        : muted("It has no label."),
  );
  /** @param {Record<string, string>} values @returns {Promise<void>} */
  const add = async ({ relation, from, until, replace }) => {
    const label = {
      ...pair,
      relation: spelled(relation, await relationNames()),
      from: from || null,
      until: until || null,
    };
    const kept =
      replace || label.relation === NONE ? [] : shown.filter((own) => own.relation !== NONE);
    await change([...kept, label], `Labelled ${describe(label)}.`);
  };
  const form = writingForm(
    add,
    "Label",
    relationField(`Relation, or ${NONE}`, "relation"),
    field("From", "from", null, { type: "date" }),
    field("Until", "until", null, { type: "date" }),
    field("In place of its labels", "replace", "yes", { type: "checkbox" }),
  );
  return h("div", { class: "card" }, list, form, done);
}
