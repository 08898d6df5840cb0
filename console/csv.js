/** Downloads. */

import { settled } from "./api.js";
import { h } from "./dom.js";
import { action } from "./parts.js";

/** @typedef {string | number | null | undefined} Cell */

/** A cell that no spreadsheet runs as a formula. @param {unknown} value @returns {string} */
function cell(value) {
  if (typeof value !== "string") {
    return String(value ?? "");
  }
  const text = /^\s*[=+\-@＝＋－＠]|^[\t\r\n]/.test(value) ? `'${value}` : value;
  return `"${text.replaceAll('"', '""')}"`;
}

/** @param {string} name @param {Blob} content @returns {void} */
export function save(name, content) {
  const href = URL.createObjectURL(content);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * A button that saves the `columns` of what `records` gives, once all that is being saved is stored.
 * @template R @param {string} name @param {(keyof R & string)[]} columns @param {() => Promise<R[]>} records
 * @returns {HTMLElement}
 */
export function download(name, columns, records) {
  return action("Download CSV", async () => {
    const all = await settled().then(records);
    const rows = [columns, ...all.map((record) => columns.map((column) => record[column]))];
    const lines = rows.map((row) => `${row.map(cell).join(",")}\r\n`);
    // Without the byte-order mark, Excel would not read it as UTF-8.
    save(`${name}.csv`, new Blob(["\ufeff", lines.join("")], { type: "text/csv" }));
  });
}
