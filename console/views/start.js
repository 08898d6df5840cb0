/** From an empty store to the first facts. */

import { address } from "../address.js";
import { get, rows, write } from "../api.js";
import { count, h, put } from "../dom.js";
import { failure, plainCause } from "../failures.js";
import { feedList } from "../feeds.js";
import { choice, field, writingForm } from "../forms.js";
import { askFirst, offerUndo } from "../notice.js";
import { action, attempt, heading, muted, section } from "../parts.js";
import { isUpdating, latestStatus, onStatus } from "../pulse.js";

/** @import { Receipt } from "../api.js" */
/** @import { Child } from "../dom.js" */
/** @import { Relation, Starter, Status, View } from "../types.js" */

/** @typedef {(what: string, store: () => Promise<Receipt>) => Promise<void>} Add Stores text, and says what came of it. */

const DATE_ORDERS = { "": "Not sure", "day-first": "1 February", "month-first": "2 January" };
const ROW_NUMBERS = {
  "": "Not sure",
  "per-file": "New documents",
  shared: "Edits of earlier rows",
};

/** @param {string} title @param {...Child} content @returns {HTMLElement} */
function card(title, ...content) {
  return h("div", { class: "card" }, h("h3", {}, title), ...content);
}

/** @param {Add} add @returns {HTMLElement} */
function pasting(add) {
  const area = h("textarea", { name: "text", rows: 4, required: true });
  // The tab keeps what is pasted, since signing in loads the page anew.
  area.value = sessionStorage.getItem("draft") ?? "";
  area.addEventListener("input", () => sessionStorage.setItem("draft", area.value));
  const text = h("label", { class: "wide" }, h("span", {}, "Text"), area);
  /** @param {Record<string, string>} values @returns {Promise<void>} */
  const take = ({ text, time }) =>
    add("The text", () => write("POST", "documents", {}, [{ text, time }])).then(() =>
      sessionStorage.removeItem("draft"),
    );
  return card(
    "Paste text",
    writingForm(
      take,
      "Add the text",
      text,
      field("Its date, if not today", "time", null, { type: "date" }),
    ),
  );
}

/** @param {Add} add @param {HTMLElement} log @param {AbortSignal} signal @returns {HTMLElement} */
function dropping(add, log, signal) {
  const layout = h(
    "form",
    { submit: (event) => event.preventDefault() },
    field("Column with the text", "text", null, { placeholder: "text" }),
    field("Column with the date", "time", null, { placeholder: "time" }),
    choice("01/02 means", "dates", null, DATE_ORDERS),
    choice("Ids that count from 1 again are", "ids", null, ROW_NUMBERS),
  );
  /** @param {File} file @returns {Promise<Receipt>} */
  const upload = (file) => {
    const { dates, ids, ...columns } = Object.fromEntries(new FormData(layout));
    const named = Object.entries(columns).filter(([, column]) => String(column).trim());
    const field = named.map(([name, column]) => `${name}=${String(column).trim()}`);
    const reading = { field, dates: String(dates), ids: String(ids) };
    return write("POST", "files", { name: file.name, ...reading }, file);
  };
  /** @param {?FileList | undefined} files @returns {Promise<void>} */
  const take = async (files) => {
    for (const file of [...(files ?? [])]) {
      const refuse = (/** @type {unknown} */ error) =>
        log
          .appendChild(h("li", {}, h("bdi", {}, file.name), ": ", failure(error)))
          .scrollIntoView({ block: "nearest" });
      await add(file.name, () => upload(file)).catch(refuse);
    }
  };
  const input = h("input", { type: "file", multiple: true });
  input.addEventListener("change", () => take(input.files).then(() => (input.value = "")));
  // The whole page takes a drop, since the browser would otherwise leave it for the file.
  addEventListener("dragover", (event) => event.preventDefault(), { signal });
  /** @param {DragEvent} event @returns {void} */
  const drop = (event) => {
    if (event.dataTransfer?.files.length) {
      event.preventDefault();
      take(event.dataTransfer.files);
    }
  };
  addEventListener("drop", drop, { signal });
  return card(
    "Drop files",
    muted(
      "PDF, Word, mail, text, pages, tables, news downloads, or archives of these, each up to 64 MB. Drop them anywhere here.",
    ),
    h("label", { class: "wide" }, h("span", {}, "Or choose files"), input),
    h("details", {}, h("summary", {}, "Other columns, dates or ids"), layout),
  );
}

/** @param {Add} add @returns {HTMLElement} */
function following(add) {
  const list = feedList();
  /** @param {Record<string, string>} values @returns {Promise<void>} */
  const take = ({ url, contact }) =>
    add(url, () => write("POST", "feeds", { url, contact })).then(list.reload);
  const url = field("Its address", "url", null, { type: "url", required: true });
  return card(
    "Follow a feed",
    writingForm(take, "Follow", url, field("Your e-mail, which the site is told", "contact", null)),
    list,
  );
}

/** The sample is invented, so only an empty store is offered it. @returns {HTMLElement} */
function sampling() {
  /** @param {{total?: number}[]} counts All documents, and the sample's. @returns {Child} */
  const draw = ([all, own]) => {
    const remove = () => write("DELETE", "sample").then(part.reload);
    const click = () =>
      askFirst("Erase the sample's documents, names and labels?", "Erase", remove);
    const load = action("Load the sample", () => write("POST", "sample").then(part.reload));
    const about = muted(
      "Dated sentences on well-known companies and people, with labels. It is model-written.",
    );
    return own.total
      ? card("The sample", about, h("button", { click }, "Remove the sample"))
      : !all.total && card("The sample", about, load);
  };
  const part = section(
    () =>
      /** @type {Promise<{total?: number}[]>} */ (
        Promise.all([null, "demo"].map((source) => get("documents", { source, top: 1 })))
      ),
    draw,
  );
  return part;
}

/** @returns {HTMLElement} */
function starters() {
  /** @param {[Starter[], Record<string, string>]} answer All, and the relation that each one in use is read as. @returns {Child} */
  const draw = ([all, used]) => {
    /** @param {string} set @returns {HTMLElement} */
    const group = (set) => {
      const own = all.filter((starter) => starter.set === set);
      const boxes = own.map(({ relation, example }) =>
        field(relation, relation, "yes", {
          type: "checkbox",
          title: example,
          checked: relation in used,
        }),
      );
      const click = () =>
        boxes.forEach((box) =>
          box.querySelectorAll("input").forEach((input) => (input.checked = true)),
        );
      return h(
        "fieldset",
        {},
        h(
          "legend",
          {},
          set,
          " ",
          h("button", { type: "button", class: "quiet", click }, `All of ${set}`),
        ),
        boxes,
      );
    };
    /** @param {Record<string, string>} chosen @returns {Promise<void>} */
    const take = async (chosen) => {
      const name = Object.keys(chosen).filter((own) => !(own in used));
      const relation = [
        ...new Set(
          Object.keys(used)
            .filter((own) => !(own in chosen))
            .map((own) => used[own]),
        ),
      ];
      if (Object.keys(chosen).length + relation.length === 0) {
        throw new Error("Choose at least one relation.");
      }
      if (name.length > 0) {
        await write("POST", "starters", { name });
      }
      if (relation.length > 0) {
        await write("DELETE", "relations", { relation });
        offerUndo(`Removed ${relation.join(", ")}, with any lessons.`, () =>
          write("DELETE", "relations", { relation, undo: "true" }).then(list.reload),
        );
      }
      await list.reload();
    };
    return writingForm(take, "Look for these", [...new Set(all.map((own) => own.set))].map(group));
  };
  /** @returns {Promise<[Starter[], Record<string, string>]>} */
  const load = async () => {
    /** @type {[Starter[], Relation[]]} */
    const [all, taught] = await Promise.all([rows("starters"), rows("relations")]);
    const uses = taught.flatMap(({ relation, starters }) =>
      starters.map((starter) => [starter, relation]),
    );
    return [all, Object.fromEntries(uses)];
  };
  const list = section(load, draw);
  return h("div", { class: "card" }, list);
}

/** @param {Status} now @param {number} facts @returns {Child} */
function stage(now, facts) {
  const failing = now.sources.find((source) => source.error);
  const isAtWork = isUpdating();
  let next = "No fact was found yet. Add more text or relations, or teach some examples.";
  if (now.documents === 0) {
    next = "Waiting for text.";
  } else if (now.labels + now.phrases + now.starters === 0) {
    next = "Now choose relations to look for.";
  } else if (isAtWork) {
    next = "Reading and learning…";
  }
  return [
    isAtWork && h("progress", { "aria-label": "At work" }),
    h(
      "span",
      { class: "grow" },
      `${count(now.documents, "document")}. `,
      (facts === 0 || isAtWork) && next,
    ),
    failing && h("span", { class: "error" }, failing.error),
    facts > 0 &&
      h(
        "a",
        { class: "button primary", href: address("facts") },
        `See the ${count(facts, "fact")}`,
      ),
  ];
}

/** @returns {HTMLElement} */
function progress() {
  const line = h("div", { class: "card row progress", role: "status" });
  let [facts, shown] = [0, ""];
  const show = () => {
    const now = latestStatus();
    const next = h("div", {}, now && stage(now, facts));
    if (next.textContent !== shown) {
      shown = next.textContent;
      put(line, [...next.childNodes]);
    }
  };
  const counter = section(
    () => /** @type {Promise<{total?: number}>} */ (get("facts", { top: 1, sentences: 0 })),
    ({ total = 0 }) => {
      facts = total;
      show();
      return line;
    },
  );
  counter.classList.add("sticky");
  onStatus(counter, show);
  return counter;
}

/** @type {View} */
export function start(_, signal) {
  const now = latestStatus();
  const discover = field(
    "Find the names in the text, besides those on the watchlist",
    "discover",
    "yes",
    {
      type: "checkbox",
      checked: !now || now.discover || now.watched + now.documents === 0,
    },
  );
  discover.addEventListener("change", () => {
    const method = discover.querySelector("input")?.checked ? "POST" : "DELETE";
    attempt(discover, () => write(method, "watchlist", {}, { discover: true }));
  });
  const log = h("ul", { class: "plain", "aria-live": "polite" });
  /** @type {Add} */
  const add = async (what, store) => {
    const line = log.appendChild(h("li", {}, h("bdi", {}, what), ": storing…"));
    try {
      if (discover.querySelector("input")?.checked) {
        await write("POST", "watchlist", {}, { discover: true });
      }
      const { changed, replaced = 0, rejected = [], notes = [] } = await store();
      const stored = changed === undefined ? "followed." : `${count(changed, "document")} stored.`;
      const edits = replaced > 0 && ` ${count(replaced, "earlier text")} replaced.`;
      const lost =
        rejected.length > 0 &&
        ` ${count(rejected.length, "record")} could not be read; the first, as ${plainCause(rejected[0].cause)}.`;
      put(
        line,
        h("bdi", {}, what),
        `: ${stored}`,
        edits,
        lost,
        notes.map((note) => muted(note)),
      );
      line.scrollIntoView({ block: "nearest" });
    } catch (error) {
      line.remove();
      throw error;
    }
  };
  return [
    heading(now?.documents ? "Add text" : "Start"),
    progress(),
    h("h2", {}, "1. Bring text"),
    h(
      "div",
      { class: "columns tight" },
      pasting(add),
      dropping(add, log, signal),
      following(add),
      sampling(),
    ),
    discover,
    log,
    h("h2", {}, "2. Choose relations to look for"),
    muted(
      "These work with no examples. ",
      h("a", { href: address("teach") }, "Teach"),
      " adds your own.",
    ),
    starters(),
  ];
}
