/** Fields, and forms whose values become the address. */

import { query, rows } from "./api.js";
import { h, put } from "./dom.js";

/** @import { Attributes, Child } from "./dom.js" */

/** @param {string} label @param {string} name @param {?string} value @param {Attributes} [more] @returns {HTMLElement} */
export function field(label, name, value, more = {}) {
  return h(
    "label",
    {},
    h("span", {}, label),
    h("input", { name, value, autocomplete: "off", ...more }),
  );
}

let lists = 0;

/** A field that completes names. @param {string} label @param {string} name @param {?string} value @param {Attributes} [more] @returns {HTMLElement} */
export function nameField(label, name, value, more = {}) {
  const list = h("datalist", { id: `names-${++lists}` });
  let typed = "";
  /** @param {Event} event @returns {Promise<void>} */
  const input = async (event) => {
    const prefix = (typed = event.target instanceof HTMLInputElement ? event.target.value : "");
    await new Promise((resolve) => setTimeout(resolve, 100));
    /** @type {{name: string}[]} */
    const found = prefix === typed ? await rows("names", { prefix }).catch(() => []) : [];
    if (prefix === typed) {
      put(
        list,
        found.map((row) => h("option", { value: row.name })),
      );
    }
  };
  const element = field(label, name, value, { list: list.id, input, ...more });
  element.append(list);
  return element;
}

/**
 * @param {string} label @param {string} name @param {?string} value @param {Record<string, string>} choices Titles by value.
 * @returns {HTMLElement}
 */
export function choice(label, name, value, choices) {
  const options = Object.entries(choices).map(([own, title]) =>
    h("option", { value: own, selected: own === value }, title),
  );
  return h("label", {}, h("span", {}, label), h("select", { name }, options));
}

/** @param {(values: FormData, form: HTMLFormElement) => unknown} take @param {string} label @param {...Child} fields @returns {HTMLFormElement} */
export function form(take, label, ...fields) {
  /** @param {Event} event @returns {void} */
  const submit = (event) => {
    event.preventDefault();
    take(new FormData(element), element);
  };
  const element = h("form", { submit }, ...fields, h("button", { class: "primary" }, label));
  return element;
}

/** Leads to `view` with the form's values. @param {string} view @returns {(values: FormData) => void} */
export function go(view) {
  return (values) => {
    const names = [...values.keys()];
    location.hash = `/${view}${query(Object.fromEntries(names.map((name) => [name, values.getAll(name).map(String)])))}`;
  };
}

/** A link to the same view with more rows, if there may be more. @param {number} shown @param {number} top @returns {HTMLElement | false} */
export function more(shown, top) {
  const [path, rest] = location.hash.split("?");
  const parameters = new URLSearchParams(rest);
  parameters.set("top", String(2 * top));
  return shown >= top && h("a", { class: "button", href: `${path}?${parameters}` }, "Show more");
}
