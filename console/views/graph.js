/** A name's neighbourhood of facts, now or on any day. */

import { address, note } from "../address.js";
import { rows } from "../api.js";
import { day, h, put } from "../dom.js";
import { span } from "../facts.js";
import { form, go, nameField } from "../forms.js";
import { layOut } from "../neighbourhood.js";
import { network } from "../network.js";
import { empty, heading, linkButton, muted, section } from "../parts.js";
import { keepingFocus } from "../place.js";

/** @import { Child } from "../dom.js" */
/** @import { Fact, KnownName, View } from "../types.js" */

/** How many facts the centre brings, and each name that is opened: those with the most documents. */
const [AROUND_CENTRE, AROUND_OTHERS] = [32, 10];

const STATUSES = ["asserted", "planned", "denied", "ended"];

const DAY = 86_400_000;

/** @param {string} name @param {number} top @returns {Promise<Fact[]>} */
function factsOf(name, top) {
  return rows("facts", {
    name,
    top,
    sort: "documents",
    sentences: 0,
    status: [...STATUSES, "withdrawn"],
  });
}

/** The name as facts spell it, or one worth starting from. @param {?string} name @returns {Promise<string | undefined>} */
async function centreFor(name) {
  /** @type {(KnownName | Fact)[]} */
  const [first] = await (name
    ? rows("names", { name })
    : rows("facts", { top: 1, sort: "documents", sentences: 0 }));
  return first && ("a" in first ? first.a : first.name);
}

/**
 * A slider over the days of `facts`, whose last step is now.
 * @param {Fact[]} facts @param {?string} date @param {(date: ?string) => void} choose @returns {HTMLElement | false}
 */
function slider(facts, date, choose) {
  const [first, last] = span(facts).map((time) => Math.floor(time / DAY));
  const value = date ? Date.parse(date) / DAY : last + 1;
  const range = h("input", {
    type: "range",
    name: "at",
    min: first,
    max: last + 1,
    value,
    "aria-valuetext": date ?? "now",
  });
  const shown = h("b", { "aria-hidden": "true" }, date ?? "now");
  range.addEventListener("input", () => {
    const chosen =
      range.valueAsNumber > last ? null : day(new Date(range.valueAsNumber * DAY).toISOString());
    shown.textContent = range.ariaValueText = chosen ?? "now";
    choose(chosen);
  });
  return (
    first !== undefined && h("label", { class: "slider" }, h("span", {}, "As of ", shown), range)
  );
}

/** @type {View} */
export function graph(parameters) {
  const name = parameters.get("name");
  const opened = new Set(parameters.getAll("expand"));
  const asked = parameters.get("at");
  let date = Number.isNaN(Date.parse(asked ?? "")) ? null : asked;
  const canvas = h("div", { class: "network", tabindex: -1 });

  /** @returns {Promise<[string, Fact[]][]>} */
  const load = async () => {
    const centre = await centreFor(name);
    const names = centre ? [...new Set([centre, ...opened])] : [];
    // A name that was opened may have been merged or ignored since.
    const facts = await Promise.all(
      names.map((own, at) =>
        at ? factsOf(own, AROUND_OTHERS).catch(() => []) : factsOf(own, AROUND_CENTRE),
      ),
    );
    return names.map((own, at) => [own, facts[at]]);
  };
  /** @param {[string, Fact[]][]} found @returns {Child} */
  const draw = (found) => {
    if (!found[0]?.[1].length) {
      return empty(name ? "No fact has this name." : "There are no facts to draw yet.");
    }
    const [[centre]] = found;
    const facts = new Map(found);
    const layout = layOut(facts, innerWidth < 900 ? [1] : [1, -1]);
    /** @param {string} own @returns {void} */
    const toggle = (own) => {
      if (own === centre) {
        location.hash = address("name", { name: own });
        return;
      } else if (!opened.delete(own)) {
        opened.add(own);
      }
      note({ name: centre, expand: [...opened] });
      picture.reload();
    };
    const paint = () =>
      keepingFocus(canvas, () =>
        put(
          canvas,
          network(layout, (own) => facts.has(own), date, toggle),
        ),
      );
    paint();
    /** @param {?string} chosen @returns {void} */
    const choose = (chosen) => {
      date = chosen;
      paint();
    };
    const dates = slider([...facts.values()].flat(), date, choose);
    // Browsers limit how often an address may change, so it waits for the slider to rest.
    if (dates) {
      dates.addEventListener("change", () => note({ at: date }));
    }
    requestAnimationFrame(() =>
      canvas.querySelector(":focus")?.scrollIntoView({ block: "nearest", inline: "center" }),
    );
    const legend = STATUSES.map((status) =>
      h("li", {}, h("span", { class: `tag ${status}` }, status)),
    );
    return [
      h("div", { class: "card" }, dates, canvas, h("ul", { class: "legend" }, legend)),
      muted(
        "Choose a name to open or close its neighbours, and a line for its sentences. The best reported facts are drawn.",
      ),
      linkButton(address("facts", { name: centre }), "All its facts as a table"),
    ];
  };
  const picture = section(load, draw);
  return [
    heading("Graph"),
    form(go("graph"), "Show", nameField("Name", "name", name, { required: true })),
    picture,
  ];
}
