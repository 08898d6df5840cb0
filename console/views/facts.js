/** The table of facts. */

import { address, amended, visit } from "../address.js";
import { get, rows, settled } from "../api.js";
import { download } from "../csv.js";
import { count, h } from "../dom.js";
import { SENTENCES, factSection, move } from "../facts.js";
import { choice, field, form, go, hidden, nameField } from "../forms.js";
import { empty, heading, linkButton } from "../parts.js";
import { latestStatus } from "../pulse.js";

/** @import { Parameters } from "../api.js" */
/** @import { Fact, Relation, View } from "../types.js" */

const PAGE = 50;

const FILTERS = [
  "relation",
  "name",
  "via",
  "status",
  "verdict",
  "since",
  "at",
  "on",
  "role",
  "min_confidence",
];

const STATUSES = {
  "": "Any",
  asserted: "Asserted",
  planned: "Planned",
  denied: "Denied",
  ended: "Ended",
  withdrawn: "Withdrawn",
};

const COLUMNS = `a relation b status confidence from until documents verdict id sentence url
  status_confidence stage began ended amount currency stake role history`.split(/\s+/);

/** @param {Parameters} asked @returns {Promise<Record<string, import("../csv.js").Cell>[]>} */
async function records(asked) {
  /** @type {Fact[]} */
  const all = await rows("facts", { ...asked, sentences: 1 });
  return all.map((fact) => {
    const { a, relation, b, status, confidence, from, until, documents, verdict, id } = fact;
    const { status_confidence, stage, began, ended, amount, stake, role } = fact;
    const best = fact.ended_by?.sentence ?? fact.sentences[0];
    const steps = fact.history.map((step) => [step.status, step.time].join(" ").trim());
    return {
      ...{ a, relation, b, status, confidence, from, until, documents, verdict, id },
      ...{ sentence: best?.text, url: best?.url, status_confidence, stage, began, ended },
      ...{
        amount: amount?.value,
        currency: amount?.currency,
        stake,
        role,
        history: steps.join("|"),
      },
    };
  });
}

/**
 * @param {string} label @param {string} name @param {?string} chosen @param {string} none
 * @param {Promise<Relation[]>} relations @returns {HTMLElement}
 */
function relationChoice(label, name, chosen, none, relations) {
  const element = choice(label, name, chosen, { "": none });
  /** @param {Relation[]} all @returns {void} */
  const fill = (all) => {
    const others = all.map((own) => own.relation).filter((own) => own !== chosen);
    element
      .querySelector("select")
      ?.append(...others.map((own) => h("option", { value: own }, own)));
  };
  // If this fails, so does the table, which says why.
  relations.then(fill, () => {});
  return element;
}

/** @param {boolean} isFiltered @returns {HTMLElement} */
function whyNone(isFiltered) {
  const now = latestStatus();
  /** @param {string} view @param {string} text @returns {HTMLElement} */
  const link = (view, text) => h("a", { href: address(view) }, text);
  if (!now?.documents || now.labels + now.phrases + now.starters === 0) {
    return empty("Facts need text, and relations to look for. ", link("start", "Start here"), ".");
  } else if (isFiltered) {
    return empty("No fact passes these filters. ", link("facts", "Clear them"), ".");
  }
  return empty(
    "No fact has been found yet. ",
    link("start", "Add text"),
    ", or ",
    link("teach", "teach"),
    " a few examples.",
  );
}

/** @type {View} */
export function facts(parameters, signal) {
  const filter = Object.fromEntries(FILTERS.map((key) => [key, parameters.get(key)]));
  const asked = { ...filter, sort: parameters.get("sort"), reverse: parameters.get("reverse") };
  const skip = Number(parameters.get("skip")) || 0;
  /** @type {Promise<Relation[]>} */
  const relations = rows("relations");
  /** A verdict may take a row off the list, and the next page then starts earlier. @param {Fact[]} shown @returns {HTMLElement} */
  const next = (shown) => {
    const link = linkButton(amended({ skip: skip + PAGE, open: null }), "Next");
    /** @param {Fact} fact @returns {boolean} */
    const stays = ({ verdict }) =>
      filter.verdict ? verdict === filter.verdict : verdict !== "rejected";
    link.addEventListener("click", async (event) => {
      event.preventDefault();
      await settled();
      visit(amended({ skip: skip + shown.filter(stays).length || null, open: null }));
    });
    return link;
  };
  /** @param {number} total @param {Fact[]} shown @returns {HTMLElement} */
  const pages = (total, shown) =>
    h(
      "p",
      { class: "row" },
      h(
        "span",
        { class: "muted grow" },
        total > PAGE && `${skip + 1} to ${Math.min(skip + PAGE, total)} of `,
        count(total, "fact"),
      ),
      h("span", { class: "muted keys" }, "Keys: j and k move, c confirms, r rejects"),
      skip > 0 &&
        linkButton(amended({ skip: Math.max(0, skip - PAGE) || null, open: null }), "Previous"),
      skip + PAGE < total && next(shown),
    );
  const list = factSection(
    () => get("facts", { ...asked, skip, top: PAGE, sentences: SENTENCES }),
    (table, total, shown) =>
      table
        ? [pages(total, shown), table, total > PAGE && pages(total, shown)].flat()
        : whyNone(skip > 0 || Object.values(filter).some(Boolean)),
    true,
  );
  /** @param {KeyboardEvent} event @returns {void} */
  const enterTable = (event) => {
    if (
      event.key === "j" &&
      !event.ctrlKey &&
      !event.metaKey &&
      !document.activeElement?.closest("form")
    ) {
      move(null, list.querySelector("tbody"));
    }
  };
  addEventListener("keydown", enterTable, { signal });
  return [
    heading(
      "Facts",
      download("facts", COLUMNS, () => records(asked)),
    ),
    form(
      go("facts"),
      "Filter",
      relationChoice("Relation", "relation", filter.relation, "Any", relations),
      nameField("Name", "name", filter.name),
      relationChoice("One step on, by", "via", filter.via, "Itself", relations),
      choice("Status", "status", filter.status, STATUSES),
      choice("Verdict", "verdict", filter.verdict, {
        "": "Not rejected",
        confirmed: "Confirmed",
        rejected: "Rejected",
      }),
      choice("How sure", "min_confidence", filter.min_confidence, {
        "": "Likely",
        0.8: "80% or more",
        "0.0": "Doubtful too",
      }),
      field("Changed since", "since", filter.since, { type: "date" }),
      field("As of", "at", filter.at, { type: "date" }),
      field("Held on", "on", filter.on, { type: "date" }),
      field("Role", "role", filter.role),
      hidden("sort", asked.sort),
      hidden("reverse", asked.reverse),
    ),
    list,
  ];
}
