/** Fields, and forms that lead to an address or write. */

import { address, amended, listed, visit } from "./address.js";
import { rows } from "./api.js";
import { h, put } from "./dom.js";
import { attempt, linkButton } from "./parts.js";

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

/** @param {string} name @param {?string} value @returns {HTMLElement} */
export function hidden(name, value) {
  return h("input", { type: "hidden", name, value });
}

let lists = 0;

/** Has a `field` offer what `complete` gives for its text. @param {HTMLElement} field @param {(typed: string) => Promise<string[]>} complete @returns {HTMLElement} */
export function completing(field, complete) {
  const input = /** @type {HTMLInputElement} */ (field.querySelector("input"));
  const list = field.appendChild(h("datalist", { id: `completions-${++lists}` }));
  input.setAttribute("list", list.id);
  input.addEventListener("input", async () => {
    const typed = input.value;
    await new Promise((resolve) => setTimeout(resolve, 100));
    const found = typed === input.value ? await complete(typed).catch(() => []) : [];
    if (typed === input.value) {
      put(
        list,
        found.map((value) => h("option", { value })),
      );
    }
  });
  return field;
}

/** A field that completes names. @param {string} label @param {string} name @param {?string} value @param {Attributes} [more] @returns {HTMLElement} */
export function nameField(label, name, value, more = {}) {
  return completing(field(label, name, value, more), async (prefix) => {
    /** @type {{name: string}[]} */
    const found = await rows("names", { prefix });
    return found.map((row) => row.name);
  });
}

/**
 * @param {string} label @param {string} name @param {?string} value @param {Record<string, string>} choices Titles by value.
 * @returns {HTMLElement}
 */
export function choice(label, name, value, choices) {
  const chosen = value ?? "";
  // An address may hold a value that is not on offer, and the form must not drop it.
  const all =
    chosen && !Object.hasOwn(choices, chosen) ? { ...choices, [chosen]: chosen } : choices;
  const options = Object.entries(all).map(([own, title]) =>
    h("option", { value: own, selected: own === chosen }, title),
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

/**
 * A form that runs `work` once at a time, and is emptied when that succeeds.
 * @param {(values: Record<string, string>) => Promise<unknown>} work @param {string} label @param {...Child} fields
 * @returns {HTMLFormElement}
 */
export function writingForm(work, label, ...fields) {
  /** @param {HTMLFormElement} element @returns {Record<string, string>} */
  const valuesOf = (element) =>
    Object.fromEntries([...new FormData(element)].map(([name, value]) => [name, String(value)]));
  /** @param {FormData} _ @param {HTMLFormElement} element @returns {Promise<void>} */
  const take = (_, element) =>
    attempt(element, async () => {
      const values = valuesOf(element);
      await work(values);
      // What has been typed meanwhile stays.
      if (JSON.stringify(valuesOf(element)) === JSON.stringify(values)) {
        element.reset();
      }
    });
  return form(take, label, ...fields);
}

/** Leads to `view` with the form's values. @param {string} view @returns {(values: FormData) => void} */
export function go(view) {
  return (values) => visit(address(view, listed(values)));
}

/** A link to the same view with more rows, if there may be more. @param {number} shown @param {number} top @returns {HTMLElement | false} */
export function more(shown, top) {
  return shown >= top && linkButton(amended({ top: 2 * top }), "Show more");
}
