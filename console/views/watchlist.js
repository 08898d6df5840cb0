/** Shows and edits what is watched. */

import { address } from "../address.js";
import { get, rows, write } from "../api.js";
import { h } from "../dom.js";
import { field, more, writingForm } from "../forms.js";
import { offerUndo } from "../notice.js";
import { action, empty, heading, section, table } from "../parts.js";

/** @import { Child } from "../dom.js" */
/** @import { Status, View, Watched } from "../types.js" */

const PAGE = 300;

/** Fails if one of `spellings` stands for another name than `name`. @param {string} name @param {string[]} spellings @returns {Promise<void>} */
async function requireFree(name, spellings) {
  /** @type {Watched[]} */
  const all = await rows("watchlist");
  /** @param {string} text @returns {string} */
  const folded = (text) => text.trim().normalize().toLowerCase();
  const others = all.filter((own) => !own.pair && folded(own.name) !== folded(name));
  for (const spelling of spellings) {
    const owner = others.find((own) =>
      Object.keys(own.matches).map(folded).includes(folded(spelling)),
    );
    if (owner) {
      throw new Error(
        `“${spelling.trim()}” already stands for ${owner.name}. Remove it there first.`,
      );
    }
  }
}

/** @type {View} */
export function watchlist(parameters) {
  const top = Number(parameters.get("top")) || PAGE;
  /** @param {"POST" | "DELETE"} method @param {object} change @returns {Promise<void>} */
  const edit = (method, change) => write(method, "watchlist", {}, change).then(list.reload);

  /** @param {string} name @param {string} alias @returns {Promise<void>} */
  const removeAlias = async (name, alias) => {
    await write("DELETE", "watchlist/alias", { name, alias }).then(list.reload);
    offerUndo(`Removed the alias ${alias}.`, () =>
      edit("POST", { entities: [{ name, aliases: [alias] }] }),
    );
  };
  /** @param {Watched} watched @param {Watched[]} all @returns {Promise<void>} */
  const remove = async ({ name, group, matches, exclude, pair }, all) => {
    const aliases = Object.keys(matches).filter((own) => own !== name);
    const change = pair ? { pairs: [pair] } : { entities: [{ name, group, exclude, aliases }] };
    await edit("DELETE", change);
    // Removing a name removes its listed pairs too.
    const pairs = pair ? [pair] : all.map((own) => own.pair).filter((own) => own?.includes(name));
    offerUndo(`Removed ${name}.`, () => edit("POST", { ...change, pairs }));
  };
  /** @param {Watched} watched @param {Watched[]} all @returns {Child[]} */
  const row = (watched, all) => {
    const { name, group, matches, exclude, pair } = watched;
    const spellings = Object.entries(matches).map(([spelling, times]) =>
      h(
        "li",
        {},
        spelling,
        h("span", { class: "muted" }, ` ${times.toLocaleString("en")}`),
        !pair &&
          spelling !== name &&
          action("×", () => removeAlias(name, spelling), `Remove the alias ${spelling}`),
      ),
    );
    const href = pair ? address("pair", { a: pair[0], b: pair[1] }) : address("name", { name });
    return [
      h("a", { href }, name),
      group,
      h("ul", { class: "cues" }, spellings),
      exclude.join(", ") || null,
      action("Remove", () => remove(watched, all)),
    ];
  };
  const load = async () => {
    /** @type {[Watched[], Status]} */
    const [watched, { discover }] = await Promise.all([rows("watchlist"), get("status")]);
    return { watched, discover };
  };
  const list = section(load, ({ watched, discover }) => [
    h(
      "p",
      { class: "row" },
      h(
        "span",
        { class: "muted grow" },
        discover ? "Other names are found and paired too." : "Only listed names are paired.",
      ),
      action(discover ? "Stop discovering" : "Discover other names", () =>
        edit(discover ? "DELETE" : "POST", { discover: true }),
      ),
    ),
    watched.length
      ? table(
          ["Name", "Group", "Spellings and matches", "Not in", ""],
          watched.slice(0, top).map((own) => row(own, watched)),
        )
      : empty("No name is listed. Add two or more above; they apply to the stored text too."),
    more(watched.length - 1, top),
  ]);
  /** @param {Record<string, string>} values @returns {Promise<void>} */
  const add = async ({ name, aliases, group, exclude }) => {
    await requireFree(name, [name, ...aliases.split("|")]);
    await edit("POST", {
      entities: [{ name, aliases: aliases.split("|"), group, exclude: exclude.split("|") }],
    });
  };
  return [
    heading("Watchlist"),
    writingForm(
      add,
      "Watch",
      field("Name", "name", null, { required: true }),
      field("Aliases, split by |", "aliases", null),
      field("Group", "group", null),
      field("Not in these phrases", "exclude", null),
    ),
    list,
  ];
}
