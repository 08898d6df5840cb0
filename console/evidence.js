/** Shows sentences, pairs and findings. */

import { query, write } from "./api.js";
import { day, h } from "./dom.js";
import { action, table } from "./parts.js";

/** @import { Drift, Pair, Sentence } from "./types.js" */

/** How many other pairs of a story are named. */
const MOST_OTHERS = 6;

/** @param {Pair} pair @returns {HTMLElement} */
export function pairLink({ a, b }) {
  return h("a", { href: `#/pair${query({ a, b })}` }, h("bdi", {}, a), " : ", h("bdi", {}, b));
}

/** @param {?string} text @returns {HTMLElement | null} */
export function pattern(text) {
  return text ? h("span", { class: "pattern" }, text) : null;
}

/** The text with the pair's names marked. @param {Sentence} sentence @returns {(Node | string)[]} */
function marked({ text, names }) {
  const spellings = names.flat().sort((one, other) => other.length - one.length);
  const either = spellings.map((name) => name.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("|");
  const letter = "[\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}\\p{N}]";
  const parts = either
    ? text.split(new RegExp(`(?<!${letter})(${either})(?!${letter})`, "u"))
    : [text];
  return parts.map((part, at) =>
    at % 2 ? h("mark", { class: names[0].includes(part) ? "first" : "second" }, part) : part,
  );
}

/** A link to a sentence's page, if that is on the web. @param {Sentence} sentence @returns {Node | string | null} */
function origin({ url, source }) {
  const address = url && URL.canParse(url) ? new URL(url) : null;
  if (address?.protocol !== "http:" && address?.protocol !== "https:") {
    return source ?? url;
  }
  return h("a", { href: address.href, target: "_blank", rel: "noopener noreferrer" }, address.host);
}

/** @param {?Sentence} sentence @returns {HTMLElement | null} */
export function quote(sentence) {
  if (!sentence) {
    return null;
  }
  const { time, until } = sentence;
  const dates = [time && day(time), until && `until ${day(until)}`].filter(Boolean).join(" ");
  const source = origin(sentence);
  const citation = h("cite", {}, dates, dates && source && " · ", source);
  return h("blockquote", { dir: "auto" }, marked(sentence), " ", citation);
}

/**
 * A table of pairs, each with a figure and its evidence.
 * @template {Pair & {pattern: ?string, sentence: ?Sentence}} R
 * @param {R[]} rows @param {string} title @param {(row: R) => string | number} figure
 * @returns {HTMLElement}
 */
export function pairTable(rows, title, figure) {
  const cells = rows.map((row) => [
    pairLink(row),
    figure(row),
    pattern(row.pattern),
    quote(row.sentence),
  ]);
  return table(["Pair", title, "Pattern", "Evidence"], cells);
}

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
    ? others.slice(0, 2).map(quote)
    : h("p", { class: "muted" }, "Nothing was said.");
  return h("div", {}, h("h4", {}, title, " ", pattern(gist)), quotes);
}

/** @param {string[][]} pairs @returns {HTMLElement} */
function sameStory(pairs) {
  const links = pairs.slice(0, MOST_OTHERS).flatMap(([a, b]) => [" · ", pairLink({ a, b })]);
  const more = pairs.length > MOST_OTHERS ? ` · ${pairs.length - MOST_OTHERS} more` : "";
  return h("p", { class: "muted" }, "The same story", links, more);
}

/** @param {Drift} drift @returns {HTMLElement} */
export function finding(drift) {
  const verdict = h(
    "span",
    { class: "tag", role: "status", hidden: !drift.verdict },
    drift.verdict,
  );
  /** @param {string} label @param {string} route @param {?string} done @returns {HTMLElement} */
  const review = (label, route, done) =>
    action(label, async () => {
      await write("POST", `drift/${drift.id}/${route}`);
      verdict.textContent = done;
      verdict.hidden = !done;
      drift.verdict = done;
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
        review("Confirm", "confirm", "confirmed"),
        review("Dismiss", "dismiss", "dismissed"),
        review("Clear", "clear", null),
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
