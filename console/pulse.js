/** Keeps asking for the status, and tells what is on the page. */

import { get, stored, writes, written } from "./api.js";

/** @import { Status } from "./types.js" */

const PAUSE = 1000;

/** This many statuses are kept. */
const KEPT = 60;

/** @type {Set<{owner: Node, listener: (status: Status) => void}>} */
const subscriptions = new Set();

/** Recent statuses with their times, the latest last. @type {{at: number, status: Status}[]} */
export const recent = [];

/** How often the server has not answered. */
let outages = 0;

/** @returns {Status | undefined} */
export function latestStatus() {
  return recent.at(-1)?.status;
}

/** Whether counts and facts have yet to show something that is stored. @returns {boolean} */
export function isUpdating() {
  const now = latestStatus();
  return !!now && (now.lag > 0 || now.epoch < written || (now.learning && now.documents > 0));
}

/** Differs whenever an answer may. @returns {string} */
export function state() {
  return `${latestStatus()?.epoch} ${latestStatus()?.generation} ${writes} ${outages}`;
}

/**
 * Calls `listener` with each new status, for as long as `owner` is on the page.
 * @param {Node} owner @param {(status: Status) => void} listener @returns {void}
 */
export function onStatus(owner, listener) {
  subscriptions.add({ owner, listener });
}

/** @returns {Promise<void>} */
async function ask() {
  /** @type {Status} */
  const status = await get("status", { epoch: null });
  if (status.epoch < (latestStatus()?.epoch ?? 0)) {
    stored(status.epoch);
  }
  recent.push({ at: Date.now(), status });
  recent.splice(0, recent.length - KEPT);
  for (const subscription of subscriptions) {
    if (subscription.owner.isConnected) {
      subscription.listener(status);
    } else {
      subscriptions.delete(subscription);
    }
  }
}

/** @param {(error: unknown) => void} report Gets each failure, and `null` for each success. @returns {Promise<void>} */
export async function beat(report) {
  try {
    if (!document.hidden || recent.length === 0) {
      await ask();
      report(null);
    }
  } catch (error) {
    outages += 1;
    report(error);
  }
  setTimeout(() => beat(report), PAUSE);
}
