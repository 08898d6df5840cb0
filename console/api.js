/** Talks to the server that served the page. */

/** @typedef {Record<string, string | number | null | undefined | string[]>} Parameters */

/** A refusal by the server, or no answer from it. */
export class Refusal extends Error {
  /** @param {{code: string, reason?: string, message: string}} report */
  constructor({ code, reason, message }) {
    super(message);
    this.code = code;
    this.reason = reason;
  }
}

const UNREACHABLE = {
  code: "unreachable",
  message: "relflow does not answer. Is it still running?",
};

/** Browsers keep only about 64 kB of requests alive. */
const SMALL_BODY = 2000;

/** The latest write's epoch. Reads wait for it, so that what was just done shows. */
export let written = 0;

/** How many writes this page has made. Some, such as a verdict on a finding, make no epoch. */
export let writes = 0;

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
 * @param {string} method @param {string} route @param {Parameters} parameters @param {unknown} [body]
 * @returns {Promise<Response>}
 */
async function send(method, route, parameters, body) {
  const token = sessionStorage.getItem("token");
  const json = body instanceof Blob ? null : (JSON.stringify(body) ?? null);
  const response = await fetch(`v1/${route}${query(parameters)}`, {
    method,
    signal: route === "status" && !parameters.epoch ? AbortSignal.timeout(15_000) : null,
    // A small write outlives the page, so a reload loses none that has been sent.
    keepalive: method !== "GET" && !(body instanceof Blob) && (json?.length ?? 0) < SMALL_BODY,
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    body: body instanceof Blob ? body : json,
  }).catch(() => null);
  if (response?.ok) {
    return response;
  }
  // A proxy that has lost the server answers with a page of its own.
  const answer = await response?.json().catch(() => null);
  throw new Refusal(answer?.error?.message ? answer.error : UNREACHABLE);
}

/** @template T @param {Response} response @returns {Promise<T>} */
function parsed(response) {
  return response.json().catch(() => Promise.reject(new Refusal(UNREACHABLE)));
}

/** @param {string} route @param {Parameters} parameters @returns {Promise<Response>} */
export function read(route, parameters) {
  return send("GET", route, { epoch: written || null, ...parameters });
}

/** @template T @param {string} route @param {Parameters} [parameters] @returns {Promise<T>} */
export async function get(route, parameters = {}) {
  return parsed(await read(route, parameters));
}

/** @template T @param {string} route @param {Parameters} [parameters] @returns {Promise<T[]>} */
export async function rows(route, parameters = {}) {
  /** @type {{rows: T[]}} */
  const answer = await get(route, parameters);
  return answer.rows;
}

/**
 * @typedef {{epoch?: number, changed?: number, replaced?: number, notes?: string[],
 *   rejected?: {line: number, cause: string}[]}} Receipt
 * @param {"POST" | "DELETE"} method @param {string} route @param {Parameters} [parameters] @param {unknown} [body]
 * @returns {Promise<Receipt>}
 */
export async function write(method, route, parameters = {}, body = undefined) {
  /** @type {Receipt} */
  const receipt = await parsed(await send(method, route, parameters, body));
  written = Math.max(written, receipt.epoch ?? 0);
  writes += 1;
  return receipt;
}

/** The last work of each lane that has any. @type {Map<string, Promise<unknown>>} */
const lanes = new Map();

/** How much work has not begun. */
let waiting = 0;

/**
 * Runs `work` once all earlier work of its `lane` has ended, however that went.
 * @template T @param {() => Promise<T>} work @param {string} [lane] @returns {Promise<T>}
 */
export function inOrder(work, lane = "") {
  const begin = () => {
    waiting -= 1;
    return work();
  };
  waiting += 1;
  const own = lanes.get(lane)?.then(begin, begin) ?? begin();
  lanes.set(lane, own);
  const end = () => lanes.get(lane) === own && lanes.delete(lane);
  own.then(end, end);
  return own;
}

/** Waits for all work so far. @returns {Promise<unknown>} */
export function settled() {
  return Promise.allSettled(lanes.values());
}

addEventListener("beforeunload", (event) => waiting > 0 && event.preventDefault());
