/**
 * The pairs that wait for a label, and those that have had one. It outlasts the view, so that a
 * look at another page loses nothing.
 *
 * Each step shows at once, and is stored in order behind that, so no key waits for the server.
 */

import { Refusal, inOrder, rows } from "../api.js";
import { labelsOf, relabel } from "../labels.js";
import { latestStatus } from "../pulse.js";

/** @import { Label, Suggestion } from "../types.js" */

/** This many are asked for at once, which lets the next ones follow what has been learned. */
const BATCH = 6;

/** More are asked for when only this many are left. */
const LOW = 5;

/** @typedef {{suggestion: Suggestion, labels: Label[], isStored: boolean, epoch: number}} Step */

export const desk = {
  /** @type {Suggestion[]} */ queue: [],
  /** The latest last. @type {Step[]} */ done: [],
  /** Pairs that have been offered. @type {Set<string>} */ seen: new Set(),
  isAsking: false,
  /** The relation that the questions aim at, if any. @type {?string} */ aim: null,
  /** How often the store had erased documents when the queue was filled. */ erasures: 0,
  /** Is told of each change, and of its failure if it is one. @type {(error?: unknown) => void} */
  tell: () => {},
};

/** @param {Suggestion} row @returns {string} */
function key({ a, b }) {
  return JSON.stringify([a, b].sort());
}

/** Drops the waiting pairs if they have another `aim`, or may quote what has been erased. @param {?string} aim @returns {void} */
export function aimAt(aim) {
  const erasures = latestStatus()?.erasures ?? 0;
  if (aim !== desk.aim || erasures !== desk.erasures) {
    desk.queue.splice(0).forEach((row) => desk.seen.delete(key(row)));
    // An undo would show its sentence again.
    desk.done = erasures === desk.erasures ? desk.done : [];
    Object.assign(desk, { aim, erasures });
  }
}

/** Asks for more pairs if few are left. @returns {Promise<void>} */
export async function refill() {
  if (desk.isAsking || desk.queue.length > LOW) {
    return;
  }
  desk.isAsking = true;
  try {
    // Nobody waits for the latest labels to be counted, so the server offers those again, and the
    // skipped ones too.
    const counted = desk.done.filter((step) => step.epoch <= (latestStatus()?.epoch ?? 0));
    const relation = desk.aim;
    const top = desk.seen.size - counted.length + BATCH;
    /** @type {Suggestion[]} */
    const found = await rows("suggest", { top, relation, epoch: null });
    if (relation !== desk.aim) {
      desk.isAsking = false;
      return await refill();
    }
    for (const row of found.filter((own) => !desk.seen.has(key(own))).slice(0, BATCH)) {
      desk.seen.add(key(row));
      desk.queue.push(row);
    }
  } finally {
    desk.isAsking = false;
  }
}

/** @returns {void} */
export function skip() {
  desk.queue.shift();
  refill().then(() => desk.tell(), desk.tell);
  desk.tell();
}

/** @param {unknown} error @returns {boolean} */
function isConflict(error) {
  return error instanceof Refusal && error.reason === "labels_changed";
}

/** Gives the first pair these `relations`, and goes on to the next. @param {string[]} relations @returns {void} */
export function label(relations) {
  const [suggestion] = desk.queue;
  const labels = relations.map((relation) => ({ a: suggestion.a, b: suggestion.b, relation }));
  const step = { suggestion, labels, isStored: false, epoch: Infinity };
  desk.done.push(step);
  skip();
  inOrder(async () => {
    try {
      const receipt = await relabel(suggestion, [], labels);
      step.epoch = receipt.epoch ?? 0;
      step.isStored = true;
      desk.tell();
    } catch (error) {
      desk.done = desk.done.filter((own) => own !== step);
      // It comes again after the pair that is being read, unless somebody else has labelled it.
      if (!isConflict(error) && !desk.queue.includes(suggestion)) {
        desk.queue.splice(1, 0, suggestion);
      }
      const cause = error instanceof Error ? error.message : error;
      desk.tell(
        new Error(`Your label for ${suggestion.a} : ${suggestion.b} was not stored: ${cause}`),
      );
    }
  });
}

/** Takes back the latest label, and asks for its pair again. @returns {void} */
export function undo() {
  const step = desk.done.pop();
  if (!step) {
    return;
  }
  desk.queue.unshift(step.suggestion);
  desk.tell();
  inOrder(async () => {
    try {
      // A label that was not stored, or has been removed since, leaves nothing to take back.
      if (step.isStored && (await labelsOf(step.suggestion)).length > 0) {
        await relabel(step.suggestion, step.labels, []);
      }
      desk.tell();
    } catch (error) {
      desk.queue = desk.queue.filter((own) => own !== step.suggestion);
      if (!isConflict(error)) {
        desk.done.push(step);
      }
      desk.tell(error);
    }
  });
}

/** @returns {void} */
export function swap() {
  const { a, b, sentences } = desk.queue[0];
  const mirrored = sentences.map((own) => ({ ...own, names: own.names.toReversed() }));
  desk.queue[0] = { a: b, b: a, guess: null, confidence: null, sentences: mirrored };
  desk.tell();
}
