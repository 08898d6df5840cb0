/** A table of facts, whose rows open to their sentences and take verdicts. */

import { amended, current, note } from "./address.js";
import { inOrder, settled, write } from "./api.js";
import { count, day, h, percent, put, svg } from "./dom.js";
import { nameLink, pairLink, quote } from "./evidence.js";
import { failure } from "./failures.js";
import { muted, section } from "./parts.js";

/** @import { Child } from "./dom.js" */
/** @import { Section } from "./parts.js" */
/** @import { Fact, FactSentence } from "./types.js" */

/** How many sentences a row opens to. */
export const SENTENCES = 5;

/** The columns, by the order that each sorts in. */
const COLUMNS = {
  a: "First",
  relation: "Relation",
  b: "Second",
  status: "Status",
  date: "Date",
  amount: "Price",
  role: "Post",
  documents: "Documents",
  confidence: "Sure",
};

/** The orders in which the greatest comes first. */
const FALLING = ["date", "amount", "documents", "confidence"];

/** @type {Record<string, {title: string, route: string, verdict: ?string}>} */
const DECISIONS = {
  c: { title: "Confirm", route: "confirm", verdict: "confirmed" },
  r: { title: "Reject", route: "reject", verdict: "rejected" },
  u: { title: "Clear", route: "clear", verdict: null },
};

/** The first and the last time of any of `facts`. @param {Fact[]} facts @returns {number[]} */
export function span(facts) {
  const times = facts.flatMap(({ history }) =>
    history.flatMap(({ time }) => (time ? Date.parse(time) : [])),
  );
  return times.length
    ? [times.reduce((a, b) => Math.min(a, b)), times.reduce((a, b) => Math.max(a, b))]
    : [];
}

/** @param {Fact} fact @returns {string} */
function story({ history }) {
  return history
    .map(({ status, time }) => (time ? `${status} ${day(time)}` : status))
    .join(", then ");
}

/** When it held in the world, or else when its status was told. @param {Fact} fact @returns {string} */
export function dates({ began, ended, history }) {
  const told = history.at(-1)?.time;
  if (began && ended) {
    return began === ended ? began : `${began} to ${ended}`;
  } else if (began || ended) {
    return began ? `since ${began}` : `until ${ended}`;
  }
  return told ? day(told) : "undated";
}

/** Its amount and stake. @param {Fact} fact @returns {string} */
function price({ amount, stake }) {
  return [amount?.text, stake !== null && `${stake}%`].filter(Boolean).join(", ");
}

/** @param {FactSentence} own @param {string} [tag] @returns {?HTMLElement} */
export function quoteFact(own, tag) {
  return quote({ ...own, names: own.names.map((name) => (name ? [name] : [])) }, tag);
}

/** A fact's statuses along the time of its table. @param {Fact} fact @param {number[]} span @returns {SVGElement} */
function lifeline(fact, [first, last]) {
  /** The last tenth is left for what holds now. @param {?string} time @returns {number} */
  const place = (time) => (time ? (90 * (Date.parse(time) - first)) / (last - first || 1) : 0);
  const bars = fact.history.map(({ status, time }, at) => {
    const end = fact.history[at + 1] ? place(fact.history[at + 1].time) : 100;
    return svg("rect", {
      class: status,
      x: `${place(time)}%`,
      width: `${Math.max(1, end - place(time))}%`,
      height: 8,
    });
  });
  return svg(
    "svg",
    { class: "lifeline", height: 8, role: "img", "aria-label": story(fact) },
    svg("title", {}, story(fact)),
    bars,
  );
}

/** @param {string} order @param {string} title @returns {HTMLElement} */
function sortingTitle(order, title) {
  const { parameters } = current();
  const isChosen = order === (parameters.get("sort") ?? "confidence");
  const isReversed = parameters.has("reverse");
  const direction = FALLING.includes(order) === isReversed ? "ascending" : "descending";
  const href = amended({
    sort: order,
    reverse: isChosen && !isReversed ? "true" : null,
    skip: null,
    open: null,
  });
  return h("th", { scope: "col", "aria-sort": isChosen && direction }, h("a", { href }, title));
}

/**
 * @param {Fact} fact @param {number[]} times @param {Set<string>} opened The ids of the rows that are open.
 * @param {() => void} onDecision @returns {HTMLElement}
 */
function rows(fact, times, opened, onDecision) {
  const [sure, trouble] = [h("span", { role: "status" }), h("span")];
  const showVerdict = () =>
    put(
      sure,
      fact.verdict
        ? h("span", { class: `tag ${fact.verdict}` }, fact.by_agent ? "an agent's" : fact.verdict)
        : percent(fact.confidence),
    );
  let unsaved = 0;
  /** Each fact has a lane, so that no verdict waits for another's. @param {string} key @returns {Promise<void>} */
  const decide = async (key) => {
    const { route, verdict } = DECISIONS[key];
    unsaved += 1;
    put(sure, "saving…");
    put(trouble);
    onDecision();
    try {
      await inOrder(() => write("POST", `facts/${fact.id}/${route}`), fact.id);
      Object.assign(fact, { verdict, by_agent: false });
    } catch (error) {
      put(trouble, failure(error));
    }
    unsaved -= 1;
    if (unsaved === 0) {
      showVerdict();
    }
  };
  const buttons = Object.entries(DECISIONS).map(([key, { title }]) =>
    h(
      "button",
      { "aria-keyshortcuts": key, click: () => decide(key) },
      h("kbd", { "aria-hidden": "true" }, key),
      title,
    ),
  );
  const ending = fact.ended_by?.sentence;
  const quotes = [
    ...(ending ? [quoteFact(ending, fact.status)] : []),
    ...fact.sentences.map((own) => quoteFact(own, own.stance)),
  ];
  const evidence = h(
    "tr",
    { class: "evidence" },
    h(
      "td",
      { colspan: 1 + Object.keys(COLUMNS).length },
      quotes,
      fact.via && [
        muted(`Reached by ${fact.via.a} ${fact.via.relation} ${fact.via.b}:`),
        ...fact.via.sentences.slice(0, 1).map((own) => quoteFact(own)),
      ],
      muted(
        story(fact),
        ` (status ${percent(fact.status_confidence)} sure). All on `,
        pairLink(fact),
      ),
      h("p", { class: "row" }, buttons),
    ),
  );
  const opener = h("button", {
    class: "opener",
    "aria-label": `Sentences on ${fact.a} ${fact.relation} ${fact.b}`,
  });
  /** @param {boolean} isOpen @returns {void} */
  const open = (isOpen) => {
    [evidence.hidden, opener.ariaExpanded] = [!isOpen, String(isOpen)];
    opened[isOpen ? "add" : "delete"](fact.id);
  };
  /** @param {Event} event @returns {void} */
  const click = ({ target }) => {
    if (target instanceof Element && !target.closest("a")) {
      // The keys act on the row that has the focus.
      opener.focus({ preventScroll: true });
      open(!!evidence.hidden);
      note({ open: evidence.hidden ? null : fact.id });
    }
  };
  const summary = h(
    "tr",
    { class: "summary", click },
    h("td", {}, opener),
    h("td", {}, nameLink(fact.a)),
    h("td", {}, h("span", { class: "pattern" }, fact.relation)),
    h("td", {}, nameLink(fact.b)),
    h(
      "td",
      {},
      h("span", { class: `tag ${fact.status}` }, fact.status),
      fact.stage && ` ${fact.stage}`,
    ),
    h("td", {}, dates(fact), times.length > 0 && lifeline(fact, times)),
    h("td", {}, price(fact)),
    h("td", {}, fact.role),
    h("td", { "data-title": "Documents" }, fact.documents),
    h("td", { "data-title": "Sure" }, sure, trouble),
  );
  showVerdict();
  open(opened.has(fact.id));
  return h("tbody", { "data-key": fact.id, tabindex: -1 }, summary, evidence);
}

/** Opens the fact in `to`, in place of that in `from`. @param {?Element} from @param {?Element} to @returns {void} */
export function move(from, to) {
  const opener = to?.querySelector(".opener");
  if (opener instanceof HTMLElement) {
    /** @type {?HTMLElement | undefined} */ (
      from?.querySelector(".opener[aria-expanded=true]")
    )?.click();
    opener.focus();
    if (opener.ariaExpanded === "false") {
      opener.click();
    }
    to?.scrollIntoView({ block: "nearest" });
  }
}

/** @param {Event} event @returns {void} */
function press(event) {
  const row = event.target instanceof Element ? event.target.closest("tbody") : null;
  if (!(event instanceof KeyboardEvent) || !row || event.ctrlKey || event.metaKey || event.altKey) {
    return;
  }
  if (Object.hasOwn(DECISIONS, event.key) && !event.repeat) {
    /** @type {HTMLElement} */ (row.querySelector(`[aria-keyshortcuts=${event.key}]`)).click();
  } else if (["j", "ArrowDown"].includes(event.key)) {
    move(row, row.nextElementSibling);
  } else if (["k", "ArrowUp"].includes(event.key)) {
    move(row, row.previousElementSibling);
  } else {
    return;
  }
  event.preventDefault();
  event.stopPropagation();
}

/**
 * A section of facts. After a verdict its rows stay where they are until the reader asks, since
 * each verdict teaches, and the list would otherwise move under their hands.
 * @param {() => Promise<{rows: Fact[], total?: number}>} load
 * @param {(table: Child, total: number, facts: Fact[]) => Child} frame What stands around the table, which is
 *   absent without facts.
 * @param {boolean} [isSortable] @returns {Section}
 */
export function factSection(load, frame, isSortable = false) {
  const opened = new Set(current().parameters.getAll("open"));
  const held = h("p", { class: "muted", hidden: true }, "The list holds still while you decide. ");
  /** @param {{rows: Fact[], total?: number}} answer @returns {Child} */
  const draw = ({ rows: facts, total = 0 }) => {
    held.hidden = true;
    const times = span(facts);
    const titles = Object.entries(COLUMNS).map(([order, title]) =>
      isSortable && order !== "role"
        ? sortingTitle(order, title)
        : h("th", { scope: "col" }, title),
    );
    const table = h(
      "table",
      {
        class: isSortable ? "facts sortable" : "facts",
        "aria-label": count(total, "fact"),
        keydown: press,
      },
      h("thead", {}, h("tr", {}, h("td"), titles)),
      facts.map((fact) => rows(fact, times, opened, () => (held.hidden = false))),
    );
    return [frame(facts.length > 0 && table, total, facts), held].flat();
  };
  const element = section(load, draw, () => !held.hidden);
  held.append(
    h("button", { class: "quiet", click: () => settled().then(element.reload) }, "Update it"),
  );
  return element;
}
