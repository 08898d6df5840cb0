/** The stored documents: a list of them, and one with its names and facts. */

import { address, amended, visit } from "../address.js";
import { get, write } from "../api.js";
import { count, day, h } from "../dom.js";
import { origin } from "../evidence.js";
import { factSection } from "../facts.js";
import { field, form, go, nameField } from "../forms.js";
import { askFirst } from "../notice.js";
import { empty, heading, linkButton, muted, section, table } from "../parts.js";

/** @import { Child } from "../dom.js" */
/** @import { ListedDocument, ReadDocument, View } from "../types.js" */

const PAGE = 50;

/**
 * A button that erases documents, once the reader has said so twice.
 * @param {string} label @param {string} what @param {import("../api.js").Parameters} which @returns {HTMLElement}
 */
function eraser(label, what, which) {
  const erase = () =>
    write("POST", "documents/remove", which).then(() => visit(address("documents")));
  const click = () => askFirst(`Erase ${what}? This cannot be undone.`, "Erase", erase);
  return h("button", { click }, label);
}

/** @param {ListedDocument} own @returns {Child[]} */
function cells({ id, time, title, source, start }) {
  return [
    h("a", { href: address("document", { id }) }, h("bdi", {}, title ?? (start || id))),
    time ? day(time) : "undated",
    source && h("a", { href: address("documents", { source }) }, h("bdi", {}, source)),
  ];
}

/** @type {View} */
export function documents(parameters) {
  const [name, source, since, until] = ["name", "source", "since", "until"].map((key) =>
    parameters.get(key),
  );
  const skip = Number(parameters.get("skip")) || 0;
  /** @param {{rows: ListedDocument[], total?: number}} answer @returns {Child} */
  const draw = ({ rows, total = 0 }) => {
    if (rows.length === 0) {
      return empty("No document is found. ", h("a", { href: address("start") }, "Add text"), ".");
    }
    const pages = h(
      "p",
      { class: "row" },
      h(
        "span",
        { class: "muted grow" },
        total > PAGE && `${skip + 1} to ${skip + rows.length} of `,
        count(total, "document"),
      ),
      skip > 0 && linkButton(amended({ skip: Math.max(0, skip - PAGE) || null }), "Previous"),
      skip + PAGE < total && linkButton(amended({ skip: skip + PAGE }), "Next"),
    );
    return [pages, table(["Title", "Date", "Source"], rows.map(cells))];
  };
  return [
    heading(
      "Documents",
      source &&
        eraser("Remove this source", `every document from ${source}, of any date`, { source }),
    ),
    form(
      go("documents"),
      "Filter",
      nameField("Name", "name", name),
      field("Source", "source", source),
      field("From", "since", since, { type: "date" }),
      field("To", "until", until, { type: "date" }),
    ),
    section(() => get("documents", { name, source, since, until, skip, top: PAGE }), draw),
  ];
}

/** The text of a field, with each name a link. @param {ReadDocument} read @param {"title" | "text"} field @returns {Child} */
function marked(read, field) {
  const letters = [...(read[field] ?? "")];
  let at = 0;
  const parts = read.mentions
    .filter((mention) => mention.field === field)
    .flatMap(({ start, end, text, name, type }) => {
      const before = letters.slice(at, start).join("");
      at = end;
      const mark = h("mark", { class: type === "person" ? "second" : "first" }, text);
      return [
        before,
        h("a", { href: address("name", { name }), title: `${name} (${type})` }, mark),
      ];
    });
  return [...parts, letters.slice(at).join("")];
}

/** @type {View} */
export function oneDocument(parameters) {
  const id = parameters.get("id");
  /** @returns {Promise<ReadDocument>} */
  const load = () => get("documents/show", { id });
  /** @param {ReadDocument} read @returns {Child} */
  const draw = (read) =>
    h(
      "article",
      { class: "card prose", dir: "auto" },
      read.title && h("h2", {}, marked(read, "title")),
      muted(
        read.time ? day(read.time) : "Undated",
        (read.url ?? read.source) && " · ",
        origin(read),
      ),
      h("p", {}, marked(read, "text")),
    );
  return [
    heading("Document", eraser("Remove", "this document and its history", { id })),
    section(load, draw),
    h("h2", {}, "Its facts"),
    factSection(
      () => load().then(({ facts }) => ({ rows: facts, total: facts.length })),
      (table) => table || muted("It states no fact that is listed."),
    ),
  ];
}
