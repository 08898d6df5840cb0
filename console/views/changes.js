/** The live feed of drift findings. */

import { address, amended } from "../address.js";
import { rows } from "../api.js";
import { download } from "../csv.js";
import { h } from "../dom.js";
import { finding, isFinding } from "../findings.js";
import { choice, field, form, go, more, nameField } from "../forms.js";
import { empty, heading, section } from "../parts.js";

/** @import { Child } from "../dom.js" */
/** @import { Drift, View } from "../types.js" */

const PAGE = 25;

const FILTERS = ["name", "with", "group", "kind", "direction", "verdict", "since", "until"];

const KINDS = {
  "": "Any",
  changed: "Changed",
  surge: "Surge",
  appeared: "Appeared",
  withdrawn: "Withdrawn",
};

const COLUMNS = "id a b kind time score before after direction headline url verdict".split(" ");

/** @param {Drift} drift @returns {Record<string, unknown>} */
function record(drift) {
  return { ...drift, headline: drift.headline?.text, url: drift.headline?.url };
}

/** @type {View} */
export function changes(parameters) {
  const filter = Object.fromEntries(FILTERS.map((key) => [key, parameters.get(key)]));
  const { name, with: other, ...rest } = filter;
  const subject = name && other ? { a: name, b: other } : { name: name ?? other };
  const [order, dismissed] = [parameters.get("order"), parameters.get("dismissed")];
  const top = Number(parameters.get("top")) || PAGE;

  /** @param {?number} top @param {?string} dismissed @returns {Promise<Drift[]>} */
  const find = async (top, dismissed) => {
    /** @type {Drift[]} */
    const found = await rows("drift", {
      ...rest,
      ...subject,
      dismissed,
      sort: order && "date",
      top,
    });
    return found.filter(isFinding);
  };
  const load = async () => {
    const found = await find(top, dismissed);
    return { found, areAllDismissed: found.length === 0 && (await find(1, "true")).length > 0 };
  };
  /** @param {{found: Drift[], areAllDismissed: boolean}} answer @returns {Child} */
  const draw = ({ found, areAllDismissed }) => {
    if (found.length > 0) {
      return [...found.map(finding), more(found.length, top)];
    } else if (areAllDismissed) {
      return empty(
        "All these findings are dismissed. ",
        h("a", { href: amended({ dismissed: "true" }) }, "Show them"),
        ".",
      );
    }
    return Object.values(filter).some(Boolean)
      ? empty(
          "No finding passes these filters. ",
          h("a", { href: address("changes") }, "Clear them"),
          ".",
        )
      : empty("Nothing has changed yet. Findings need dated text, and appear here as it arrives.");
  };
  return [
    heading(
      "Changes",
      download("changes", COLUMNS, async () => (await find(null, dismissed)).map(record)),
    ),
    form(
      go("changes"),
      "Filter",
      nameField("Name", "name", name),
      nameField("Paired with", "with", other),
      field("Group", "group", filter.group),
      choice("Kind", "kind", filter.kind, KINDS),
      choice("Direction", "direction", filter.direction, {
        "": "Any",
        worse: "Worse",
        better: "Better",
      }),
      choice("Verdict", "verdict", filter.verdict, {
        "": "Any",
        confirmed: "Confirmed",
        dismissed: "Dismissed",
      }),
      field("From", "since", filter.since, { type: "date" }),
      field("To", "until", filter.until, { type: "date" }),
      choice("Order", "order", order, { "": "Strongest first", latest: "Latest first" }),
      choice("Dismissed", "dismissed", dismissed, { "": "Hidden", true: "Shown" }),
    ),
    h("h2", { class: "minor" }, "Findings, as new evidence comes"),
    section(load, draw),
  ];
}
