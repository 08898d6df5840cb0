/** Downloads of tables. */

import { h } from "./dom.js";

/** @typedef {string | number | null | undefined} Cell */

/** A cell that no spreadsheet runs as a formula. @param {Cell} value @returns {string} */
function cell(value) {
  if (typeof value !== "string") {
    return String(value ?? "");
  }
  const text = /^\s*[=+\-@＝＋－＠]|^[\t\r\n]/.test(value) ? `'${value}` : value;
  return `"${text.replaceAll('"', '""')}"`;
}

/** @param {string} name @param {string[]} header @param {Cell[][]} rows @returns {HTMLElement} */
export function download(name, header, rows) {
  const click = () => {
    const lines = [header, ...rows].map((row) => `${row.map(cell).join(",")}\r\n`);
    // Without the byte-order mark, Excel would not read it as UTF-8.
    const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
    h("a", { href, download: `${name}.csv` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  return h("button", { click }, "Download CSV");
}
