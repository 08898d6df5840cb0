/** Labels suggested pairs from the keyboard. */

import { get, rows, write } from "../api.js";
import { count, h, percent, put } from "../dom.js";
import { pairLink, quote } from "../evidence.js";
import { field, form } from "../forms.js";
import { action, attempt, empty, section, table } from "../parts.js";
import { onStatus } from "../pulse.js";

/** @import { Child } from "../dom.js" */
/** @import { Label, Status, Suggestion, View } from "../types.js" */

/** Suggestions are asked for anew after this many, so that they follow what has been learned. */
const BATCH = 5;

/** What is being labelled. It outlasts the view, so that a look at a pair loses nothing. */
const desk = {
  /** @type {Suggestion[]} */ queue: [],
  /** The latest last. @type {{suggestion: Suggestion, relation: string}[]} */ done: [],
  /** Pairs that have been offered. @type {Set<string>} */ seen: new Set(),
  /** The relations, whose keys stay as they are. @type {Set<string>} */ relations: new Set(),
  /** The held-out accuracy after each refit. @type {Map<number, number>} */ accuracies: new Map(),
};

/** Each request for suggestions waits for the one before. @type {Promise<unknown>} */
let turn = Promise.resolve();

/** @returns {Promise<Suggestion | undefined>} */
function next() {
  const own = turn.then(fill, fill);
  turn = own;
  return own;
}

/** @returns {Promise<Suggestion | undefined>} */
async function fill() {
  if (desk.queue.length === 0) {
    /** @type {Suggestion[]} */
    const found = await rows("suggest", { top: desk.seen.size - desk.done.length + BATCH });
    /** @param {Suggestion} row @returns {string} */
    const key = (row) => JSON.stringify([row.a, row.b].sort());
    desk.queue.push(...found.filter((row) => !desk.seen.has(key(row))).slice(0, BATCH));
    desk.queue.forEach((row) => desk.seen.add(key(row)));
  }
  return desk.queue[0];
}

/** @param {Suggestion} suggestion @param {string} typed @returns {Promise<void>} */
async function label(suggestion, typed) {
  const known = [...desk.relations];
  const relation = known.includes(typed)
    ? typed
    : (known.find((own) => own.toLowerCase() === typed.toLowerCase()) ?? typed);
  await write("POST", "labels", [{ a: suggestion.a, b: suggestion.b, relation }]);
  desk.relations.add(relation);
  desk.done.push({ suggestion, relation });
  desk.queue = desk.queue.filter((other) => other !== suggestion);
}

/** @returns {Promise<void>} */
async function undo() {
  const { suggestion, relation } = desk.done[desk.done.length - 1];
  await write("DELETE", "labels", undefined, { a: suggestion.a, b: suggestion.b, relation });
  desk.done.pop();
  desk.queue.unshift(suggestion);
}

/** @returns {Promise<void>} */
async function swap() {
  const { a, b, sentences } = desk.queue[0];
  const mirrored = sentences.map((sentence) => ({
    ...sentence,
    names: [...sentence.names].reverse(),
  }));
  desk.queue[0] = { a: b, b: a, guess: null, confidence: null, sentences: mirrored };
}

/** @param {Status} status @returns {Child} */
function progress({ accuracy, generation, learned }) {
  if (accuracy === null) {
    return h(
      "p",
      { class: "muted" },
      "Accuracy shows once there are two relations, one of them with two labels.",
    );
  }
  desk.accuracies.set(generation, accuracy);
  const trail = [...desk.accuracies.values()].slice(-8);
  return [
    h("p", { class: "figure" }, percent(accuracy)),
    h("p", {}, `cross-validated accuracy on ${count(learned, "labelled pair")}`),
    trail.length > 1 && h("p", { class: "muted" }, trail.map(percent).join(" → ")),
  ];
}

/** @param {(work: () => Promise<unknown>) => unknown} run @param {Suggestion} [pair] @returns {Child} */
function question(run, pair) {
  /** @param {?string} key @param {string} title @param {() => Promise<unknown>} work @returns {HTMLElement} */
  const button = (key, title, work) =>
    h(
      "button",
      { "aria-keyshortcuts": key, click: () => run(work) },
      key && h("kbd", {}, key),
      title,
    );
  const last = desk.done.at(-1);
  const back =
    last && button("u", `Undo ${last.suggestion.a} : ${last.suggestion.b}, ${last.relation}`, undo);
  if (!pair) {
    return [
      empty(
        "No pair is left to suggest. More text, or more names on the watchlist, will bring some.",
      ),
      back,
    ];
  }
  const guess = pair.guess && `Perhaps ${pair.guess} (${percent(pair.confidence ?? 0)}).`;
  const choices = [...desk.relations].map((relation, at) =>
    button(at < 9 ? String(at + 1) : null, relation, () => label(pair, relation)),
  );
  return h(
    "article",
    { class: "card" },
    h(
      "h2",
      { "aria-live": "polite" },
      h("mark", { class: "first" }, pair.a),
      " : ",
      h("mark", { class: "second" }, pair.b),
    ),
    h("p", { class: "muted" }, "How does the first relate to the second? ", guess),
    pair.sentences.map(quote),
    h("p", { class: "row" }, choices),
    form(
      (values) => run(() => label(pair, String(values.get("relation")).trim())),
      "Label",
      field("A new relation (n)", "relation", null, { required: true, "aria-keyshortcuts": "n" }),
    ),
    h(
      "p",
      { class: "row" },
      button("s", "Skip", async () => desk.queue.shift()),
      button("x", "Swap the names", swap),
      back,
    ),
  );
}

/** @type {View} */
export function teach(_, signal) {
  /** @returns {Promise<Label[]>} */
  const stored = async () => {
    const { labels } = await /** @type {Promise<{labels: Label[]}>} */ (get("labels"));
    labels
      .map((own) => own.relation)
      .sort()
      .forEach((relation) => desk.relations.add(relation));
    return labels;
  };
  /** @param {() => Promise<unknown>} work @returns {Promise<void>} */
  const run = (work) =>
    attempt(asking, async () => {
      await work();
      await asking.reload();
      known.reload();
    });
  const asking = section(async () => question(run, (await Promise.all([next(), stored()]))[0]));
  const removed = h("p", { role: "status" });
  const known = section(async () => {
    /** @param {Label} own @returns {Promise<void>} */
    const remove = async (own) => {
      const { a, b, relation, from, until } = own;
      await write("DELETE", "labels", undefined, { a, b, relation, from, until });
      desk.done = desk.done.filter(({ suggestion }) => suggestion.a !== a || suggestion.b !== b);
      await Promise.all([known.reload(), asking.reload()]);
      const restore = action("Put it back", async () => {
        await write("POST", "labels", [own]);
        await known.reload();
        put(removed);
      });
      put(removed, "Removed ", h("bdi", {}, `${a} : ${b}, ${relation}`), ". ", restore);
      restore.focus();
    };
    const cells = (await stored()).map((own) => [
      pairLink(own),
      [own.relation, own.from && ` from ${own.from}`, own.until && ` until ${own.until}`],
      action("Remove", () => remove(own)),
    ]);
    return cells.length
      ? table(["Pair", "Relation", ""], cells)
      : empty("Nothing is labelled yet. Five pairs of each relation are a good start.");
  });
  /** @param {KeyboardEvent} event @returns {void} */
  const press = (event) => {
    if (event.target instanceof HTMLInputElement) {
      if (event.key === "Escape") {
        event.target.blur();
      }
    } else if (!event.ctrlKey && !event.metaKey && !event.altKey && !event.repeat) {
      const control = asking.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
      if (control instanceof HTMLElement) {
        event.preventDefault();
        control[control instanceof HTMLInputElement ? "focus" : "click"]();
      }
    }
  };
  addEventListener("keydown", press, { signal });
  const accuracy = h("aside", { class: "card", "aria-label": "Accuracy" });
  onStatus(signal, (status) => put(accuracy, progress(status)));
  return [
    h("h1", {}, "Teach"),
    h("div", { class: "desk" }, asking, accuracy),
    h("h2", {}, "Labels"),
    removed,
    known,
  ];
}
