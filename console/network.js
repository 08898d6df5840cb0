/** Draws a neighbourhood. */

import { address } from "./address.js";
import { svg } from "./dom.js";

/** @import { Spot } from "./neighbourhood.js" */
/** @import { Fact } from "./types.js" */

/** The width of a name, the room between two, and the height of a line. */
const [NAME, GAP, LINE] = [150, 190, 34];

/** How much of the room is a curve. The rest is level, and carries the relation. */
const BEND = 70;

const LONGEST_NAME = 20;

/** @param {Spot} spot @returns {number[]} */
function centre({ side, depth, line }) {
  return [side * depth * (NAME + GAP), line * LINE];
}

/** @param {Fact} fact @param {?string} at @param {string} path @param {SVGElement | null} label @returns {SVGElement} */
function edge({ a, relation, b, id, status }, at, path, label) {
  const told = `${a} ${relation} ${b}, ${status}`;
  return svg(
    "a",
    {
      class: `edge ${status}`,
      href: address("pair", { a, b, at, open: id }),
      "aria-label": told,
      "data-key": id,
    },
    svg("title", {}, told),
    svg("path", { d: path }),
    label,
  );
}

/** The edge of one of the facts that tie `spot` to its `parent`. @param {Spot} parent @param {Spot} spot @param {Fact} fact @param {?string} at @returns {SVGElement} */
function branch(parent, spot, fact, at) {
  const [[fromX, fromY], [toX, toY], { side }] = [centre(parent), centre(spot), spot];
  const y = toY + (spot.facts.indexOf(fact) - (spot.facts.length - 1) / 2) * 0.6 * LINE;
  const [start, end] = [fromX + (side * NAME) / 2, toX - (side * NAME) / 2];
  const [middle, level] = [start + (side * BEND) / 2, start + side * BEND];
  const pointsRight = (fact.b === spot.name) === side > 0;
  const text = pointsRight ? `${fact.relation} →` : `← ${fact.relation}`;
  const label = svg("text", { x: (level + end) / 2 - side * 6, y: y - 4 }, text);
  const path = `M${start} ${fromY}C${middle} ${fromY} ${middle} ${y} ${level} ${y}H${end - side * 12}L${end} ${toY}`;
  return edge(fact, at, path, label);
}

/** @param {Spot} spot @param {boolean} isOpen @param {(name: string) => void} toggle @returns {SVGElement} */
function box(spot, isOpen, toggle) {
  const [{ name }, [x, y]] = [spot, centre(spot)];
  /** @param {Event} event @returns {void} */
  const keydown = (event) => {
    if (event instanceof KeyboardEvent && ["Enter", " "].includes(event.key)) {
      event.preventDefault();
      toggle(name);
    }
  };
  const letters = [...name];
  return svg(
    "g",
    {
      class: "node",
      role: "button",
      tabindex: 0,
      "aria-label": name,
      "aria-expanded": String(isOpen),
      "data-key": name,
      click: () => toggle(name),
      keydown,
    },
    svg("title", {}, name),
    svg("rect", { x: x - NAME / 2, y: y - 13, width: NAME, height: 26, rx: 13 }),
    svg(
      "text",
      { x, y: y + 4 },
      letters.length > LONGEST_NAME ? `${letters.slice(0, LONGEST_NAME - 1).join("")}…` : name,
    ),
  );
}

/**
 * @param {{spots: Map<string, Spot>, across: Fact[]}} layout @param {(name: string) => boolean} isOpen
 * @param {?string} date @param {(name: string) => void} toggle @returns {SVGElement}
 */
export function network({ spots, across }, isOpen, date, toggle) {
  const all = [...spots.values()];
  const bows = across.map((fact) => {
    const [[x1, y1], [x2, y2]] = [fact.a, fact.b].map((name) => centre(spots.get(name) ?? all[0]));
    const bow = x1 === x2 ? x1 + Math.sign(x1) * NAME * 1.4 : (x1 + x2) / 2;
    return edge(fact, date, `M${x1} ${y1}Q${bow} ${(y1 + y2) / 2} ${x2} ${y2}`, null);
  });
  const branches = all.flatMap((spot) =>
    spot.facts.map((fact) => branch(spot.parent ?? spot, spot, fact, date)),
  );
  const boxes = all.map((spot) => box(spot, isOpen(spot.name), toggle));

  const [xs, ys] = [0, 1].map((axis) => all.map((spot) => centre(spot)[axis]));
  const margin = 1.5 * LINE;
  const [left, top] = [Math.min(...xs) - NAME / 2 - margin, Math.min(...ys) - margin];
  const [width, height] = [
    Math.max(...xs) + NAME / 2 + margin - left,
    Math.max(...ys) + margin - top,
  ];
  const viewBox = `${left} ${top} ${width} ${height}`;
  return svg(
    "svg",
    { width, height, viewBox, role: "group", "aria-label": `Facts around ${all[0].name}` },
    bows,
    branches,
    boxes,
  );
}
