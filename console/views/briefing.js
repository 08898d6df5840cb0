/** The digest for any period. */

import { address } from "../address.js";
import { get, read } from "../api.js";
import { save } from "../csv.js";
import { count, day, h } from "../dom.js";
import { nameLink, pairLink, quote } from "../evidence.js";
import { field, form, go, more, nameField } from "../forms.js";
import { action, empty, heading, linkButton, muted, section } from "../parts.js";

/** @import { Child } from "../dom.js" */
/** @import { Briefing, Story, View } from "../types.js" */

const DAY = 86_400_000;

/** @param {Story} story @param {import("../api.js").Parameters} period @returns {HTMLElement} */
function card({ a, b, headline, details }, period) {
  const lines = details.map(([label, text]) => h("li", {}, h("b", {}, `${label}: `), text));
  return h(
    "article",
    { class: "card" },
    h("h3", {}, b ? pairLink({ a, b }, period) : nameLink(a, period)),
    quote(headline),
    h("ul", { class: "plain muted" }, lines),
  );
}

/** @type {View} */
export function briefing(parameters) {
  const [since, until, name] = ["since", "until", "name"].map((key) => parameters.get(key));
  const top = Number(parameters.get("top")) || 5;
  const asked = { since, until, name, top };
  /** @param {Briefing} answer @returns {Child} */
  const draw = ({ title, summary, sections }) => {
    const parts = sections.flatMap((own) => [
      h("h2", {}, own.title),
      ...own.stories.map((story) => card(story, { since, at: until })),
      own.more > 0 && muted(`And ${count(own.more, "more item")}. `, more(top, top)),
    ]);
    return sections.length
      ? [muted(`${title}: ${summary}`), ...parts]
      : empty("Nothing changed in this period.");
  };
  /** @param {string} format @param {string} ending @returns {HTMLElement} */
  const saving = (format, ending) =>
    action(`Download ${format}`, async () => {
      const response = await read("digest", { ...asked, html: String(ending === "html") });
      save(`briefing.${ending}`, await response.blob());
    });
  /** @param {number} days @returns {HTMLElement} */
  const lastDays = (days) =>
    linkButton(
      address("briefing", { name, since: day(new Date(Date.now() - days * DAY).toISOString()) }),
      `Last ${days} days`,
    );
  return [
    heading("Briefing", saving("HTML", "html"), saving("Markdown", "md")),
    form(
      go("briefing"),
      "Show",
      field("From", "since", since, { type: "date" }),
      field("To", "until", until, { type: "date" }),
      nameField("Name", "name", name),
    ),
    h("p", { class: "row" }, lastDays(7), lastDays(30)),
    section(() => /** @type {Promise<Briefing>} */ (get("briefing", asked)), draw),
  ];
}
