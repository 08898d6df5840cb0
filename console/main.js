/** Shows the view that the address names. */

import { address, current } from "./address.js";
import { Refusal } from "./api.js";
import { count, h, put } from "./dom.js";
import { explain } from "./failures.js";
import { field, form } from "./forms.js";
import { empty } from "./parts.js";
import { turnPage } from "./place.js";
import { beat, isUpdating, latestStatus } from "./pulse.js";
import { briefing } from "./views/briefing.js";
import { changes } from "./views/changes.js";
import { clusters } from "./views/clusters.js";
import { documents, oneDocument } from "./views/documents.js";
import { facts } from "./views/facts.js";
import { graph } from "./views/graph.js";
import { name } from "./views/name.js";
import { pair } from "./views/pair.js";
import { relations } from "./views/relations.js";
import { search } from "./views/search.js";
import { start } from "./views/start.js";
import { status } from "./views/status.js";
import { teach } from "./views/teach.js";
import { watchlist } from "./views/watchlist.js";

/** @import { View } from "./types.js" */

/** @type {Map<string, View>} */
const VIEWS = new Map(
  Object.entries({
    start,
    facts,
    graph,
    name,
    pair,
    changes,
    briefing,
    search,
    documents,
    document: oneDocument,
    relations,
    clusters,
    teach,
    watchlist,
    status,
  }),
);

const [main, outage, pulse, theme, skip] = ["main", "#outage", "#pulse", "#theme", "#skip"].map(
  (selector) => /** @type {HTMLElement} */ (document.querySelector(selector)),
);

let stay = new AbortController();
let [isLocked, isShown] = [false, false];

/** @type {View} */
const unknown = () => [h("h1", {}, "No such view"), empty("Choose one of those above.")];

/** @type {View} */
function locked() {
  /** @param {FormData} values @returns {void} */
  const unlock = (values) => {
    sessionStorage.setItem("token", String(values.get("token")).trim());
    location.reload();
  };
  const advice = sessionStorage.getItem("token")
    ? "That token was refused."
    : "This server needs a token.";
  return [
    h("h1", {}, "Sign in"),
    h("p", {}, advice, " Whoever runs relflow has set it."),
    form(
      unlock,
      "Sign in",
      field("Token", "token", null, { type: "password", required: true, pattern: "[ -~]+" }),
    ),
  ];
}

/** @returns {void} */
function show() {
  if (!current().view && !isLocked) {
    const isEmpty = latestStatus()?.documents === 0;
    history.replaceState(history.state, "", address(isEmpty ? "start" : "facts"));
  }
  const { view, parameters } = current();
  stay.abort();
  stay = new AbortController();
  const build = isLocked ? locked : (VIEWS.get(view) ?? unknown);
  put(main, build(parameters, stay.signal));
  document.title = `${main.querySelector("h1")?.textContent} · relflow`;
  for (const link of document.querySelectorAll("header nav a")) {
    link.ariaCurrent = link.getAttribute("href") === address(view) ? "page" : null;
  }
}

/** @param {?string} scheme @returns {void} */
function dress(scheme) {
  const isDark = scheme ? scheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  document.documentElement.style.colorScheme = scheme ?? "";
  theme.textContent = isDark ? "Light" : "Dark";
}

/** The second click of a double one would meet whatever the first has put in its place. @param {MouseEvent} event @returns {void} */
function ignoreSecondClick(event) {
  if (
    event.detail > 1 &&
    event.target instanceof Element &&
    event.target.closest("button, [role=button]")
  ) {
    event.preventDefault();
    event.stopPropagation();
  }
}

/** @param {import("./types.js").Status} now @returns {string} */
function timeLeft({ backlog }) {
  const seconds = backlog?.seconds_left;
  if (!seconds) {
    return "";
  }
  const left = seconds < 90 ? count(seconds, "second") : count(Math.round(seconds / 60), "minute");
  return `, about ${left} left`;
}

/** @param {unknown} error How the latest question for the status has failed, if it has. @returns {void} */
function report(error) {
  const needsToken = error instanceof Refusal && error.code === "unauthorized";
  if (!error && !outage.hidden) {
    main.querySelectorAll(".failure").forEach((message) => message.remove());
  }
  outage.hidden = !error || needsToken;
  if (outage.hidden || !outage.textContent) {
    put(outage, !outage.hidden && explain(error));
  }
  const now = latestStatus();
  pulse.textContent = now
    ? `${count(now.documents, "document")}${isUpdating() ? `, updating${timeLeft(now)}…` : ""}`
    : "";
  if (!isShown || (needsToken !== isLocked && outage.hidden)) {
    [isShown, isLocked] = [true, needsToken];
    turnPage(main, false, show);
  }
}

theme.addEventListener("click", () => {
  localStorage.setItem("scheme", theme.textContent.toLowerCase());
  dress(localStorage.getItem("scheme"));
});
skip.addEventListener("click", () => main.focus());
addEventListener("click", ignoreSecondClick, { capture: true });
addEventListener("hashchange", ({ oldURL, newURL }) => {
  const [before, after] = [oldURL, newURL].map((url) => url.replace(/[?&]top=\d+/, ""));
  turnPage(main, before === after, show);
});
dress(localStorage.getItem("scheme"));
beat(report);
