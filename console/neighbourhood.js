/**
 * Lays a name's neighbourhood out as a tree that grows to both sides. Each fact has a line of its
 * own, so no two labels meet.
 */

/** @import { Fact } from "./types.js" */

/**
 * A name with its place. `facts` tie it to its parent, and `side` is -1 on the left and 1 on the right.
 * @typedef {{name: string, facts: Fact[], children: Spot[], parent?: Spot, side: number, depth: number, line: number}} Spot
 */

/** @param {Spot} spot @returns {number} */
function lines(spot) {
  return Math.max(
    spot.facts.length,
    spot.children.reduce((sum, child) => sum + lines(child), 0),
  );
}

/** Gives `spots` their lines, centred on `middle`. @param {Spot[]} spots @param {number} middle @returns {void} */
function stack(spots, middle) {
  let top = middle - spots.reduce((sum, spot) => sum + lines(spot), 0) / 2;
  for (const spot of spots) {
    spot.line = top + lines(spot) / 2;
    top += lines(spot);
    stack(spot.children, spot.line);
  }
}

/**
 * @param {Map<string, Fact[]>} opened The facts of each name that is open, the centre first.
 * @param {number[]} sides Where the centre's neighbours go, in turn.
 * @returns {{spots: Map<string, Spot>, across: Fact[]}} The names, and the facts that are no branch of the tree.
 */
export function layOut(opened, sides) {
  const [centre] = opened.keys();
  /** @type {Spot} */
  const root = { name: centre, facts: [], children: [], side: 0, depth: 0, line: 0 };
  const spots = new Map([[centre, root]]);
  /** @type {Fact[]} */
  const across = [];
  const drawn = new Set();
  // A map's iterator also meets the names that are added meanwhile.
  for (const spot of spots.values()) {
    for (const fact of (opened.get(spot.name) ?? []).filter(({ id }) => !drawn.has(id))) {
      drawn.add(fact.id);
      const name = fact.a === spot.name ? fact.b : fact.a;
      let other = spots.get(name);
      if (!other) {
        const side = spot.side || sides[spot.children.length % sides.length];
        other = {
          name,
          facts: [],
          children: [],
          parent: spot,
          side,
          depth: spot.depth + 1,
          line: 0,
        };
        spots.set(name, other);
        spot.children.push(other);
      }
      (other.parent === spot ? other.facts : across).push(fact);
    }
  }
  sides.forEach((side) =>
    stack(
      root.children.filter((child) => child.side === side),
      0,
    ),
  );
  return { spots, across };
}
