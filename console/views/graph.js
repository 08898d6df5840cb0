/** A name's neighbourhood of facts, now or on any day. */

import { address, note } from "../address.js";
import { rows } from "../api.js";
import { day, h } from "../dom.js";
import { span } from "../facts.js";
import { field, form, go, nameField } from "../forms.js";
import { layOut } from "../neighbourhood.js";
import { network } from "../network.js";
import { empty, heading, linkButton, muted, section } from "../parts.js";

/** @import { Child } from "../dom.js" */
/** @import { Spot } from "../neighbourhood.js" */
/** @import { Fact, KnownName, View } from "../types.js" */

/** How many facts the centre brings, and each name that is opened: those with the most documents. */
const [AROUND_CENTRE, AROUND_OTHERS] = [32, 10];

const STATUSES = ["asserted", "planned", "denied", "ended"];

/** How many milliseconds the slider must rest before its day is shown. */
const REST = 150;

const DAY = 86_400_000;

/** The facts that Facts lists for that day. @param {string} name @param {number} top @param {?string} at @returns {Promise<Fact[]>} */
function factsOf(name, top, at) {
  return rows("facts", { name, top, at, sort: "documents", sentences: 0 });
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

/** Scrolls to `spot` and the names that it has brought. @param {Element} canvas @param {Spot} spot @returns {void} */
function reveal(canvas, spot) {
  const boxes = [...canvas.querySelectorAll(".node")];
  for (const { name } of [...spot.children, spot]) {
    const box = boxes.find((own) => own.getAttribute("data-key") === name);
    box?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}

/** @type {View} */
export function graph(parameters) {
  const name = parameters.get("name");
  const opened = new Set(parameters.getAll("expand"));
  const asked = parameters.get("at");
  let date = Number.isNaN(Date.parse(asked ?? "")) ? null : asked;
  /** The name that was last opened or closed. @type {?string} */
  let latest = null;
  const dateField = field("As of", "at", date, { type: "date" });

  /** @returns {Promise<[string, Fact[]][]>} */
  const load = async () => {
    const centre = await centreFor(name);
    const names = centre ? [...new Set([centre, ...opened])] : [];
    // A name that was opened may have been merged or ignored since.
    const facts = await Promise.all(
      names.map((own, at) =>
        at ? factsOf(own, AROUND_OTHERS, date).catch(() => []) : factsOf(own, AROUND_CENTRE, date),
      ),
    );
    return names.map((own, at) => [own, facts[at]]);
  };
  /** @param {[string, Fact[]][]} found @returns {Child} */
  const draw = (found) => {
    if (!found[0]?.[1].length) {
      const none = name ? "No fact has this name" : "There are no facts to draw";
      return empty(date ? `${none} as of ${date}. Try a later day.` : `${none} yet.`);
    }
    const [[centre]] = found;
    const facts = new Map(found);
    const layout = layOut(facts, innerWidth < 900 ? [1] : [1, -1]);
    /** @param {string} own @returns {void} */
    const toggle = (own) => {
      if (own === centre) {
        location.hash = address("name", { name: own, at: date });
        return;
      } else if (!opened.delete(own)) {
        opened.add(own);
      }
      latest = own;
      note({ name: centre, expand: [...opened] });
      picture.reload();
    };
    const canvas = h(
      "div",
      { class: "network", tabindex: -1 },
      network(layout, (own) => facts.has(own), date, toggle),
    );
    const spot = latest && layout.spots.get(latest);
    if (spot) {
      requestAnimationFrame(() => reveal(canvas, spot));
    }
    latest = null;
    const legend = STATUSES.map((status) =>
      h("li", {}, h("span", { class: `tag ${status}` }, status)),
    );
    return [
      h("div", { class: "card" }, canvas, h("ul", { class: "legend" }, legend)),
      muted(
        "Choose a name to open or close its neighbours, and a line for its sentences. The best reported facts are drawn.",
      ),
      linkButton(address("facts", { name: centre, at: date }), "All its facts as a table"),
    ];
  };
  const picture = section(load, draw);

  let rest = 0;
  /** @param {?string} chosen @returns {void} */
  const choose = (chosen) => {
    clearTimeout(rest);
    rest = setTimeout(() => {
      if (picture.isConnected) {
        date = chosen;
        dateField.querySelectorAll("input").forEach((input) => (input.value = date ?? ""));
        note({ at: date });
        picture.reload();
      }
    }, REST);
  };
  const days = section(
    () =>
      centreFor(name).then(
        (centre) => (centre ? factsOf(centre, AROUND_CENTRE, null) : []),
        () => [],
      ),
    (facts) => slider(facts, date, choose),
  );
  return [
    heading("Graph"),
    form(go("graph"), "Show", nameField("Name", "name", name, { required: true }), dateField),
    days,
    picture,
  ];
}
