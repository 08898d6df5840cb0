/** Shows drift findings, and takes verdicts on them. */

import { rows, write } from "./api.js";
import { day, h } from "./dom.js";
import { pairLink, pattern, quote } from "./evidence.js";
import { more } from "./forms.js";
import { offerUndo } from "./notice.js";
import { action, empty, muted, section } from "./parts.js";

/** @import { Parameters } from "./api.js" */
/** @import { Drift, Sentence } from "./types.js" */

/** The route that gives each verdict. @type {Record<string, string>} */
const ROUTES = { confirmed: "confirm", dismissed: "dismiss", "": "clear" };

/** How many other pairs of a story are named. */
const MOST_OTHERS = 6;

/**
 * One side of a finding. Its `headline` stands above, and is not repeated.
 * @param {string} title @param {?string} gist @param {Sentence[]} sentences
 * @param {?Sentence} headline @returns {HTMLElement}
 */
function side(title, gist, sentences, headline) {
  const others = sentences.filter(
    ({ text, time }) => text !== headline?.text || time !== headline.time,
  );
  const quotes = sentences.length
    ? others.slice(0, 2).map((own) => quote(own))
    : h("p", { class: "muted" }, "Nothing was said.");
  return h("div", {}, h("h4", {}, title, " ", pattern(gist)), quotes);
}

/** @param {string[][]} pairs @returns {HTMLElement} */
function sameStory(pairs) {
  const links = pairs.slice(0, MOST_OTHERS).flatMap(([a, b]) => [" · ", pairLink({ a, b })]);
  const rest = pairs.length > MOST_OTHERS ? ` · ${pairs.length - MOST_OTHERS} more` : "";
  return h("p", { class: "muted" }, "The same story", links, rest);
}

/** @param {Drift} drift @returns {HTMLElement} */
export function finding(drift) {
  const verdict = h(
    "span",
    { class: "tag", role: "status", hidden: !drift.verdict },
    drift.verdict,
  );
  /** @param {?string} chosen @returns {Promise<void>} */
  const give = async (chosen) => {
    await write("POST", `drift/${drift.id}/${ROUTES[chosen ?? ""]}`);
    verdict.textContent = chosen;
    verdict.hidden = !chosen;
    drift.verdict = chosen;
  };
  /** @param {string} label @param {?string} chosen @returns {HTMLElement} */
  const review = (label, chosen) =>
    action(label, async () => {
      const before = drift.verdict;
      await give(chosen);
      if (chosen === "dismissed") {
        offerUndo(`Dismissed the finding on ${drift.a} : ${drift.b}.`, () => give(before));
      }
    });
  const [earliest, latest] = [day(drift.earliest), day(drift.latest)];
  const range = earliest === latest ? "" : `likely ${earliest} to ${latest} · `;
  return h(
    "article",
    { class: "card finding", "data-key": drift.id },
    h(
      "div",
      { class: "row" },
      h("h3", {}, pairLink(drift)),
      h("span", { class: `tag ${drift.kind}` }, drift.kind),
      drift.direction && h("span", { class: "tag" }, drift.direction),
      h("strong", {}, day(drift.time)),
      h("span", { class: "muted grow" }, `${range}score ${drift.score.toFixed(1)}`),
      verdict,
      h(
        "span",
        { class: "row" },
        review("Confirm", "confirmed"),
        review("Dismiss", "dismissed"),
        review("Clear", null),
      ),
    ),
    quote(drift.headline),
    drift.facts.map(({ a, relation, b, status }) =>
      h("p", { class: "muted" }, `Fact: ${a} ${relation} ${b}, ${status}`),
    ),
    drift.also.length > 0 ? sameStory(drift.also) : null,
    h(
      "div",
      { class: "sides" },
      side("Before", drift.before, drift.before_sentences, drift.headline),
      side("After", drift.after, drift.after_sentences, drift.headline),
    ),
  );
}

/** Whether it is a finding, and not word that a pair has too few sentences. @param {Drift} row @returns {boolean} */
export function isFinding(row) {
  return "id" in row;
}

/** @param {Drift[]} found @returns {Drift[]} */
function latestFirst(found) {
  return found.toSorted((one, other) => Date.parse(other.time) - Date.parse(one.time));
}

/**
 * The `top` strongest findings on a name or a pair, the latest first. Dismissed ones stay, so that
 * they can be cleared.
 * @param {Parameters} asked @param {number} top @returns {HTMLElement}
 */
export function findingSection(asked, top) {
  /** @param {Drift[]} all @returns {import("./dom.js").Child} */
  const draw = (all) => {
    const found = latestFirst(all.filter(isFinding));
    return found.length
      ? [muted("The strongest, the latest first."), ...found.map(finding), more(found.length, top)]
      : empty("No change was found.");
  };
  return section(() => rows("drift", { ...asked, top, dismissed: "true" }), draw);
}
