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

const KINDS = {
  "": "Any",
  changed: "Changed",
  surge: "Surge",
  appeared: "Appeared",
  withdrawn: "Withdrawn",
};

/** @type {View} */
export function changes(parameters, signal) {
  const [name, group, kind, since, until, dismissed] = [
    "name",
    "group",
    "kind",
    "since",
    "until",
    "dismissed",
  ].map((key) => parameters.get(key));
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
        download("changes", ["a", "b", "kind", "time", "score", "before", "after"], cells),
      ),
      ...found.slice(0, shown).map(finding),
      h("button", { click: extend, hidden: shown >= found.length }, "Show more"),
    ];
  };
  const feed = section(async () => {
    found = await rows("drift", { name, group, kind, since, until, dismissed });
    if (parameters.get("order") === "latest") {
      found.sort((one, other) => other.time.localeCompare(one.time));
    }
    if (found.length > 0) {
      return list();
    }
    return name || group || kind || since || until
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
