/** The address, which holds all that a view shows, and the place on the page that Back returns to. */

import { query } from "./api.js";

/** @import { Parameters } from "./api.js" */

/** @param {string} view @param {Parameters} [parameters] @returns {string} */
export function address(view, parameters = {}) {
  return `#/${view}${query(parameters)}`;
}

/** @returns {{view: string, parameters: URLSearchParams}} */
export function current() {
  const [view, ...rest] = location.hash.replace(/^#\/?/, "").split("?");
  return { view, parameters: new URLSearchParams(rest.join("?")) };
}

/** @param {URLSearchParams | FormData} values @returns {Record<string, string[]>} */
export function listed(values) {
  return Object.fromEntries(
    [...values.keys()].map((name) => [name, values.getAll(name).map(String)]),
  );
}

/** This address with some other values. @param {Parameters} changes @returns {string} */
export function amended(changes) {
  const { view, parameters } = current();
  return address(view, { ...listed(parameters), ...changes });
}

/** Notes in the address what the view already shows. @param {Parameters} changes @returns {void} */
export function note(changes) {
  history.replaceState(history.state, "", amended(changes));
}

/** Goes to `target`, or shows it anew if the page is there. @param {string} target @returns {void} */
export function visit(target) {
  if (target === location.hash) {
    dispatchEvent(
      new HashChangeEvent("hashchange", { oldURL: location.href, newURL: location.href }),
    );
  } else {
    location.hash = target;
  }
}
