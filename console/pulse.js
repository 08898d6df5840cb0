/** Keeps asking for the status, and tells the views. */

import { get, stored } from "./api.js";

/** @import { Status } from "./types.js" */

const PAUSE = 2000;

/** @type {Set<(status: Status) => void>} */
const listeners = new Set();

/** Recent statuses with their times, the latest last. @type {{at: number, status: Status}[]} */
export const history = [];

/**
 * Calls `listener` with the latest status and each later one, until `signal` is aborted.
 * @param {AbortSignal} signal @param {(status: Status) => void} listener @returns {void}
 */
export function onStatus(signal, listener) {
  listeners.add(listener);
  signal.addEventListener("abort", () => listeners.delete(listener));
  history.slice(-1).forEach(({ status }) => listener(status));
}

/**
 * Calls `reload` when the evidence or the model has changed, unless an earlier call is still running.
 * @param {AbortSignal} signal @param {() => Promise<void>} reload @returns {void}
 */
export function onChange(signal, reload) {
  let [shown, isBusy] = ["", false];
  onStatus(signal, async (status) => {
    const state = `${status.epoch} ${status.generation}`;
    if (shown && shown !== state && !isBusy) {
      [shown, isBusy] = [state, true];
      await reload();
      isBusy = false;
    }
    shown ||= state;
  });
}

/** @param {(error: unknown) => void} report Gets each failure, and `null` for each success. @returns {Promise<void>} */
export async function beat(report) {
  try {
    if (!document.hidden || history.length === 0) {
      /** @type {Status} */
      const status = await get("status", { epoch: null });
      if (status.epoch < (history.at(-1)?.status.epoch ?? 0)) {
        stored(status.epoch);
      }
      history.push({ at: Date.now(), status });
      history.splice(0, history.length - 30);
      listeners.forEach((listener) => listener(status));
      report(null);
    }
  } catch (error) {
    report(error);
  }
  setTimeout(() => beat(report), PAUSE);
}
