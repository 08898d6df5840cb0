/** The live feed of drift findings. */

import { rows } from "../api.js";
import { download } from "../csv.js";
import { count, h } from "../dom.js";
import { finding } from "../evidence.js";
import { choice, field, form, go, nameField } from "../forms.js";
import { empty, section } from "../parts.js";
import { onChange } from "../pulse.js";

/** @import { Drift, View } from "../types.js" */

const PAGE = 25;

const FILTERS = ["name", "group", "kind", "direction", "verdict", "since", "until", "dismissed"];

const COLUMNS = [
  "a",
  "b",
  "kind",
  "time",
  "score",
  "before",
  "after",
  "direction",
  "headline",
  "verdict",
];

const KINDS = {
  "": "Any",
  changed: "Changed",
  surge: "Surge",
  appeared: "Appeared",
  withdrawn: "Withdrawn",
};

/** @type {View} */
export function changes(parameters, signal) {
  const filter = Object.fromEntries(FILTERS.map((key) => [key, parameters.get(key)]));
  const { name, group, kind, direction, verdict, since, until, dismissed } = filter;
  let shown = PAGE;
  /** @type {Drift[]} */
  let found = [];
  const list = () => {
    const cells = found.map((row) => [
      row.a,
      row.b,
      row.kind,
      row.time,
      row.score,
      row.before,
      row.after,
      row.direction,
      row.headline?.text ?? null,
      row.verdict,
    ]);
    /** @param {Event} event @returns {void} */
    const extend = (event) => {
      const next = found.slice(shown, (shown += PAGE)).map(finding);
      const button = /** @type {HTMLElement} */ (event.target);
      button.before(...next);
      next[0].querySelector("a")?.focus();
      button.hidden = shown >= found.length;
    };
    return [
      h(
        "div",
        { class: "row" },
        h(
          "p",
          { class: "muted grow" },
          `${count(found.length, "finding")}. The list follows new evidence.`,
        ),
        download("changes", COLUMNS, cells),
      ),
      ...found.slice(0, shown).map(finding),
      h("button", { click: extend, hidden: shown >= found.length }, "Show more"),
    ];
  };
  const feed = section(async () => {
    found = await rows("drift", filter);
    if (parameters.get("order") === "latest") {
      found.sort((one, other) => other.time.localeCompare(one.time));
    }
    if (found.length > 0) {
      return list();
    }
    return name || group || kind || direction || verdict || since || until
      ? empty("No finding passes these filters. ", h("a", { href: "#/changes" }, "Clear them"), ".")
      : empty(
          "Nothing has changed yet. Findings need dated text about names on the ",
          h("a", { href: "#/watchlist" }, "watchlist"),
          ", and appear here as it arrives.",
        );
  });
  onChange(signal, feed.reload);
  return [
    h("h1", {}, "Changes"),
    form(
      go("changes"),
      "Filter",
      nameField("Name", "name", name),
      field("Group", "group", group),
      choice("Kind", "kind", kind, KINDS),
      choice("Direction", "direction", direction, { "": "Any", worse: "Worse", better: "Better" }),
      choice("Verdict", "verdict", verdict, {
        "": "Any",
        confirmed: "Confirmed",
        dismissed: "Dismissed",
      }),
      field("From", "since", since, { type: "date" }),
      field("To", "until", until, { type: "date" }),
      choice("Order", "order", parameters.get("order"), {
        "": "Strongest first",
        latest: "Latest first",
      }),
      choice("Dismissed", "dismissed", dismissed, { "": "Hidden", true: "Shown" }),
    ),
    feed,
  ];
}
