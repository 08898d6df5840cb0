/** Shows and edits what is watched. */

import { get, query, rows, write } from "../api.js";
import { h, put } from "../dom.js";
import { field, form } from "../forms.js";
import { action, attempt, empty, section, table } from "../parts.js";

/** @import { Child } from "../dom.js" */
/** @import { Status, View, Watched } from "../types.js" */

/** @type {View} */
export function watchlist() {
  const removed = h("p", { role: "status" });
  /** @param {"POST" | "DELETE"} method @param {object} change @returns {Promise<void>} */
  const edit = async (method, change) => {
    await write(method, "watchlist", change);
    await list.reload();
  };
  /** @param {Watched} watched @param {number} _ @param {Watched[]} all @returns {Child[]} */
  const row = ({ name, group, matches, exclude, pair }, _, all) => {
    const spellings = Object.entries(matches).map(([spelling, times]) => {
      const remove =
        !pair &&
        spelling !== name &&
        action("×", () => edit("DELETE", { entities: [{ name: spelling }] }));
      if (remove) {
        remove.ariaLabel = `Remove the alias ${spelling}`;
      }
      return h(
        "li",
        {},
        spelling,
        h("span", { class: "muted" }, ` ${times.toLocaleString("en")}`),
        remove,
      );
    });
    const href = pair ? `#/pair${query({ a: pair[0], b: pair[1] })}` : `#/search${query({ name })}`;
    const whole = {
      name,
      group,
      exclude,
      aliases: Object.keys(matches).filter((own) => own !== name),
    };
    const change = pair ? { pairs: [pair] } : { entities: [whole] };
    const remove = action("Remove", async () => {
      await edit("DELETE", change);
      // Removing a name removes its listed pairs too.
      const pairs = pair ? [pair] : all.map((own) => own.pair).filter((own) => own?.includes(name));
      const undo = action("Undo", () =>
        edit("POST", { ...change, pairs }).then(() => put(removed)),
      );
      put(removed, "Removed ", h("bdi", {}, name), ". ", undo);
      undo.focus();
    });
    return [
      h("a", { href }, name),
      group,
      h("ul", { class: "cues" }, spellings),
      exclude.join(", ") || null,
      remove,
    ];
  };
  const list = section(async () => {
    /** @type {[Watched[], Status]} */
    const [watched, { discover }] = await Promise.all([rows("watchlist"), get("status")]);
    return [
      h(
        "p",
        { class: "row" },
        h(
          "span",
          { class: "muted grow" },
          discover ? "Other capitalised names are paired too." : "Only listed names are paired.",
        ),
        action(discover ? "Stop discovering" : "Discover other names", () =>
          edit(discover ? "DELETE" : "POST", { discover: true }),
        ),
      ),
      watched.length
        ? table(["Name", "Group", "Spellings and matches", "Not in", ""], watched.map(row))
        : empty("No name is listed. Add two or more above; they apply to the stored text too."),
    ];
  });
  /** @param {FormData} values @param {HTMLFormElement} element @returns {Promise<void>} */
  const add = (values, element) =>
    attempt(element, async () => {
      const [name, aliases, group, exclude] = ["name", "aliases", "group", "exclude"].map((key) =>
        String(values.get(key)),
      );
      await edit("POST", {
        entities: [{ name, aliases: aliases.split("|"), group, exclude: exclude.split("|") }],
      });
      element.reset();
    });
  return [
    h("h1", {}, "Watchlist"),
    form(
      add,
      "Watch",
      field("Name", "name", null, { required: true }),
      field("Aliases, split by |", "aliases", null),
      field("Group", "group", null),
      field("Not in these phrases", "exclude", null),
    ),
    removed,
    list,
  ];
}
