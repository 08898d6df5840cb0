/** Shows the view that the address names. */

import { Refusal } from "./api.js";
import { count, h, put } from "./dom.js";
import { field, form } from "./forms.js";
import { empty, explain } from "./parts.js";
import { beat, onStatus } from "./pulse.js";
import { changes } from "./views/changes.js";
import { pair } from "./views/pair.js";
import { relations } from "./views/relations.js";
import { search } from "./views/search.js";
import { status } from "./views/status.js";
import { teach } from "./views/teach.js";
import { watchlist } from "./views/watchlist.js";

/** @import { View } from "./types.js" */

/** @type {Map<string, View>} */
const VIEWS = new Map(
  Object.entries({ changes, pair, search, relations, teach, watchlist, status }),
);

const [main, outage, pulse, theme, skip] = ["main", "#outage", "#pulse", "#theme", "#skip"].map(
  (selector) => /** @type {HTMLElement} */ (document.querySelector(selector)),
);

let visit = new AbortController();
let isLocked = false;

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
    h("p", {}, advice, " It is the value of RELFLOW_TOKEN where relflow runs."),
    form(
      unlock,
      "Sign in",
      field("Token", "token", null, { type: "password", required: true, pattern: "[ -~]+" }),
    ),
  ];
}

/** @returns {void} */
function show() {
  const [path, ...rest] = location.hash.replace(/^#\/?/, "").split("?");
  const name = path || "changes";
  visit.abort();
  visit = new AbortController();
  const view = isLocked ? locked : (VIEWS.get(name) ?? unknown);
  put(main, view(new URLSearchParams(rest.join("?")), visit.signal));
  document.title = `${main.querySelector("h1")?.textContent} · relflow`;
  for (const link of document.querySelectorAll("header nav a")) {
    link.ariaCurrent = link.getAttribute("href") === `#/${name}` ? "page" : null;
  }
}

/** @param {?string} scheme @returns {void} */
function dress(scheme) {
  const isDark = scheme ? scheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  document.documentElement.style.colorScheme = scheme ?? "";
  theme.textContent = isDark ? "Light" : "Dark";
}

theme.addEventListener("click", () => {
  localStorage.setItem("scheme", theme.textContent.toLowerCase());
  dress(localStorage.getItem("scheme"));
});
skip.addEventListener("click", () => main.focus());
addEventListener("hashchange", ({ oldURL, newURL }) => {
  // When only more rows are asked for, the page keeps its height, and so its scroll position.
  const [before, after] = [oldURL, newURL].map((url) => url.replace(/[?&]top=\d+/, ""));
  main.style.minHeight = before === after ? `${main.offsetHeight}px` : "";
  show();
  main.focus({ preventScroll: true });
  if (before !== after) {
    scrollTo(0, 0);
  }
});
onStatus(new AbortController().signal, (now) => {
  pulse.textContent = `${count(now.documents, "document")} · ${count(now.pairs, "pair")}`;
});
dress(localStorage.getItem("scheme"));
show();
beat((error) => {
  const needsToken = error instanceof Refusal && error.code === "unauthorized";
  outage.hidden = !error || needsToken;
  outage.textContent = error ? explain(error) : "";
  if (needsToken && !isLocked) {
    isLocked = true;
    show();
  }
});
