/** Talks to the server that served the page. */

/** @typedef {Record<string, string | number | null | undefined | string[]>} Parameters */

/** A refusal by the server, or no answer from it. */
export class Refusal extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** The latest write's epoch. Reads wait for it, so that what was just done shows. */
let written = 0;

/** Forgets writes past `epoch`, which a restored store lacks. @param {number} epoch @returns {void} */
export function stored(epoch) {
  written = Math.min(written, epoch);
}

/** A query string without the empty values. @param {Parameters} parameters @returns {string} */
export function query(parameters) {
  const entries = Object.entries(parameters).flatMap(([name, values]) =>
    [values ?? []].flat().map((value) => [name, String(value)]),
  );
  const text = new URLSearchParams(entries.filter(([, value]) => value !== "")).toString();
  return text && `?${text}`;
}

/**
 * @template T
 * @param {string} method @param {string} route @param {Parameters} parameters @param {unknown} [body]
 * @returns {Promise<T>}
 */
async function send(method, route, parameters, body) {
  const token = sessionStorage.getItem("token");
  const response = await fetch(`v1/${route}${query(parameters)}`, {
    method,
    signal: route === "status" && !parameters.epoch ? AbortSignal.timeout(15_000) : null,
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    body: body === undefined ? null : JSON.stringify(body),
  }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (!response || !answer) {
    throw new Refusal("unreachable", "relflow does not answer. Is it still running?");
  } else if (!response.ok) {
    throw new Refusal(answer.error.code, answer.error.message);
  }
  return answer;
}

/** @template T @param {string} route @param {Parameters} [parameters] @returns {Promise<T>} */
export function get(route, parameters = {}) {
  return send("GET", route, { epoch: written || null, ...parameters });
}

/** @template T @param {string} route @param {Parameters} [parameters] @returns {Promise<T[]>} */
export async function rows(route, parameters = {}) {
  /** @type {{rows: T[]}} */
  const answer = await get(route, parameters);
  return answer.rows;
}

/**
 * @param {"POST" | "DELETE"} method @param {string} route @param {unknown} [body] @param {Parameters} [parameters]
 * @returns {Promise<void>}
 */
export async function write(method, route, body, parameters = {}) {
  /** @type {{epoch?: number}} */
  const receipt = await send(method, route, parameters, body);
  written = Math.max(written, receipt.epoch ?? 0);
}
