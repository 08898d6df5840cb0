/** Builds elements. Text only ever becomes text nodes, so nothing that is shown can be markup. */

/** @typedef {Node | string | number | null | undefined | false} Leaf */
/** @typedef {Leaf | Leaf[]} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: Event) => unknown)>} Attributes */

/**
 * @template {Element} E
 * @param {E} element @param {Attributes} attributes A function is a listener. @param {Child[]} children
 * @returns {E}
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element.addEventListener(name, value);
    } else if (value !== null && value !== undefined && value !== false) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  return put(element, ...children);
}

/** Replaces the content of `element`. @template {Element} E @param {E} element @param {...Child} children @returns {E} */
export function put(element, ...children) {
  const shown = children.flat().filter((child) => child || child === 0);
  element.replaceChildren(...shown.map((child) => (child instanceof Node ? child : String(child))));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag @param {Attributes} [attributes] @param {...Child} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {...Child} children @returns {SVGElement} */
export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {number} number @param {string} noun @returns {string} */
export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {number} share @returns {string} */
export function percent(share) {
  return `${Math.round(100 * share)}%`;
}

/** The date of an ISO 8601 time. @param {string} time @returns {string} */
export function day(time) {
  return time.split("T")[0];
}

/** @type {[string, number][]} */
const UNITS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
];

/** @param {?string} time @returns {string} */
export function ago(time) {
  if (!time) {
    return "never";
  }
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  const unit = UNITS.find(([, length]) => seconds >= length);
  return unit ? `${count(Math.floor(seconds / unit[1]), unit[0])} ago` : "just now";
}
