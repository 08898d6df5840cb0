/** How the engine and its sources are doing. */

import { address } from "../address.js";
import { rows, write } from "../api.js";
import { ago, count, h, put } from "../dom.js";
import { plainCause } from "../failures.js";
import { feedList } from "../feeds.js";
import { action, empty, heading, muted, section, table } from "../parts.js";
import { keepingFocus } from "../place.js";
import { isUpdating, latestStatus, onStatus, recent } from "../pulse.js";

/** @import { Child } from "../dom.js" */
/** @import { Health, Rejected, Status, View } from "../types.js" */

const MOST_REJECTED = 100;

/** Document versions a minute, while this page has been watching. @returns {string} */
function throughput() {
  const [first, last] = [recent[0], recent[recent.length - 1]];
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
    [
      h("span", { class: own.error ? "error" : "tag appeared" }, own.error ?? "working"),
      own.refusal && h("p", { class: "error" }, `Set aside: ${own.refusal}`),
      own.cost && muted(own.cost),
    ],
    own.stored,
    own.rejected,
    ago(own.succeeded),
  ]);
  return cells.length
    ? table(["Source or task", "State", "Stored", "Rejected", "Last success"], cells)
    : empty("No source is followed. ", h("a", { href: address("start") }, "Add a feed"), ".");
}

/** @param {Rejected[]} found @returns {Child} */
function rejections(found) {
  const total = Math.max(found.length, latestStatus()?.rejected ?? 0);
  const cells = found
    .toReversed()
    .map((own) => [
      own.place,
      own.time?.replace("T", " ").replace("Z", " UTC"),
      own.line || null,
      plainCause(own.cause),
      h("code", {}, own.record.slice(0, 300)),
    ]);
  const told = `${count(total, "record")} in all${total > found.length ? `; these are the latest ${found.length}` : ""}.`;
  return cells.length
    ? [muted(told), table(["Place", "Time", "Line", "Cause", "Record"], cells)]
    : empty("No record has been rejected.");
}

/** @type {View} */
export function status() {
  const state = h("div", { tabindex: -1 });
  const rejected = section(() => rows("rejected", { top: MOST_REJECTED }), rejections);
  let known = latestStatus()?.rejected;
  /** @param {Status | undefined} now @returns {void} */
  const show = (now) => {
    // Drawing anew would clear a selection.
    if (now && getSelection()?.isCollapsed !== false) {
      const warnings = now.warnings.map((warning) => h("p", { class: "error" }, warning));
      keepingFocus(state, () =>
        put(
          state,
          warnings,
          isUpdating() && muted("Updating: these counts do not show the latest change yet."),
          figures(now),
          h("h2", {}, "Sources"),
          sources(now.sources),
        ),
      );
    }
    // A rejection alone makes no epoch.
    if (now?.rejected !== known) {
      known = now?.rejected;
      rejected.reload();
    }
  };
  show(latestStatus());
  onStatus(state, show);
  return [
    heading(
      "Status",
      action("Refit now", () => write("POST", "refit")),
    ),
    state,
    feedList(),
    h("h2", {}, "Rejected records"),
    rejected,
  ];
}
