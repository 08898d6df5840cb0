/** Which number key stands for which relation. The browser keeps them, so a reload moves none. */

const KEYS = 9;

/** @returns {(?string)[]} */
function stored() {
  return JSON.parse(localStorage.getItem("keys") ?? "[]");
}

/**
 * Frees the keys of relations that have gone, and gives free ones to those that are new.
 * @param {string[]} relations @returns {(?string)[]} The relation of each key, from 1.
 */
export function assignKeys(relations) {
  const kept = stored().map((own) => (own && relations.includes(own) ? own : null));
  const waiting = relations.filter((own) => !kept.includes(own));
  const keys = Array.from({ length: KEYS }, (_, at) => kept[at] ?? waiting.shift() ?? null);
  localStorage.setItem("keys", JSON.stringify(keys));
  return keys;
}

/** Lets a relation keep its key under a new name. @param {string} from @param {string} to @returns {void} */
export function renameKey(from, to) {
  localStorage.setItem("keys", JSON.stringify(stored().map((own) => (own === from ? to : own))));
}

/** Gives `relation` this `key`. The one that had it gets the relation's old key. @param {string} relation @param {number} key @returns {void} */
export function chooseKey(relation, key) {
  const keys = stored().map((own, _, all) => (own === relation ? all[key - 1] : own));
  keys[key - 1] = relation;
  localStorage.setItem("keys", JSON.stringify(keys));
}
