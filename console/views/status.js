/** How the engine and its sources are doing. */

import { get, rows, write } from "../api.js";
import { count, h } from "../dom.js";
import { action, empty, section, table } from "../parts.js";
import { history, onStatus } from "../pulse.js";

/** @import { Health, Rejected, Status, View } from "../types.js" */

const MOST_REJECTED = 100;

/** @param {?string} time @returns {string} */
function ago(time) {
  const seconds = time ? Math.max(0, (Date.now() - Date.parse(time)) / 1000) : NaN;
  /** @type {[string, number][]} */
  const units = [
    ["day", 86_400],
    ["hour", 3600],
    ["minute", 60],
  ];
  const unit = units.find(([, length]) => seconds >= length);
  return unit
    ? `${count(Math.floor(seconds / unit[1]), unit[0])} ago`
    : time
      ? "just now"
      : "never";
}

/** Document versions a minute, while this page has been watching. @returns {string} */
function throughput() {
  const [first, last] = [history[0], history[history.length - 1]];
  const rate =
    first !== last &&
    (last.status.versions - first.status.versions) / ((last.at - first.at) / 60_000);
  return rate === false ? "…" : Math.round(rate).toLocaleString("en");
}

/** @param {Status} now @returns {HTMLElement} */
function figures(now) {
  /** @type {[string, string | number][]} */
  const all = [
    ["Documents", now.documents],
    ["Snippets", now.snippets],
    ["Pairs", now.pairs],
    ["Patterns", now.patterns],
    ["Clusters", now.clusters],
    ["Labels", now.labels],
    ["Lag: writes not yet shown", now.lag],
    ["Documents a minute", throughput()],
    ["Last refit", ago(now.refitted)],
    ["Snippets changed since", now.changed_since_refit],
  ];
  return h(
    "dl",
    { class: "figures" },
    all.map(([title, value]) =>
      h(
        "div",
        { class: "card" },
        h("dt", {}, title),
        h("dd", { class: "figure" }, value.toLocaleString("en")),
      ),
    ),
  );
}

/** @param {Health[]} all @returns {HTMLElement} */
function sources(all) {
  const cells = all.map((own) => [
    own.name,
    h("span", { class: own.error ? "error" : "tag appeared" }, own.error ?? "working"),
    own.stored,
    own.rejected,
    ago(own.succeeded),
  ]);
  return cells.length
    ? table(["Source or task", "State", "Stored", "Rejected", "Last success"], cells)
    : empty(
        "This engine has no source. A definition gives it some: see ",
        h("code", {}, "relflow init"),
        ".",
      );
}

/** @type {View} */
export function status(_, signal) {
  const state = section(async () => {
    /** @type {Status} */
    const now = history.at(-1)?.status ?? (await get("status"));
    const warnings = now.warnings.map((warning) => h("p", { class: "error" }, warning));
    return [...warnings, figures(now), h("h2", {}, "Sources"), sources(now.sources)];
  });
  const rejected = section(async () => {
    /** @type {Rejected[]} */
    const found = await rows("rejected", { top: MOST_REJECTED });
    const cells = found
      .reverse()
      .map((own) => [
        own.place,
        own.line || null,
        own.cause,
        h("code", {}, own.record.slice(0, 300)),
      ]);
    const note =
      found.length === MOST_REJECTED &&
      h("p", { class: "muted" }, "The latest ones; relflow rejected lists all.");
    return cells.length
      ? [note, table(["Place", "Line", "Cause", "Record"], cells)]
      : empty("No record has been rejected.");
  });
  let known = history.at(-1)?.status.rejected;
  onStatus(signal, (now) => {
    // Drawing anew would clear a selection.
    if (getSelection()?.isCollapsed) {
      state.reload();
    }
    if (now.rejected !== known) {
      known = now.rejected;
      rejected.reload();
    }
  });
  return [
    h(
      "div",
      { class: "row" },
      h("h1", { class: "grow" }, "Status"),
      action("Refit now", () => write("POST", "refit")),
    ),
    state,
    h("h2", {}, "Rejected records"),
    rejected,
  ];
}
