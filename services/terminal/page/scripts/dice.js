// A die's face, drawn flat.

import { svg } from "./dom.js";

/** For each face, its pips on a grid of three by three. */
const PIPS = [[4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];

/** @param {number} face */
export function dieFace(face) {
  const pips = PIPS[face - 1].map((pip) =>
    svg("circle", { cx: 6 + (pip % 3) * 6, cy: 6 + Math.floor(pip / 3) * 6, r: 2.3 }),
  );
  const attributes = { class: "face", viewBox: "0 0 24 24", "aria-hidden": true };
  return svg("svg", attributes, svg("rect", { width: 24, height: 24, rx: 4 }), ...pips);
}
