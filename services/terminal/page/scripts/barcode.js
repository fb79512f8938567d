// Interleaved 2 of 5: of each two digits, the first is in five bars and the second in their gaps.

import { svg } from "./dom.js";

/** For each digit, its five widths. */
const WIDTHS = "11331 31113 13113 33111 11313 31311 13311 11133 31131 13131".split(" ");
const [START, STOP, QUIET] = ["1111", "311", 10];

/** @param {string} digits An even number of them. */
export function barcode(digits) {
  const pairs = (digits.match(/\d\d/g) ?? []).map((pair) => {
    const [bars, gaps] = [...pair].map((digit) => WIDTHS[Number(digit)]);
    return [...bars].map((bar, at) => bar + gaps[at]).join("");
  });
  let x = QUIET;
  const bars = [...(START + pairs.join("") + STOP)].map(Number).map((width, at) => {
    x += width;
    return at % 2 === 0 && svg("rect", { x: x - width, width, height: 30 });
  });
  const viewBox = `0 0 ${x + QUIET} 30`;
  return svg("svg", { class: "barcode", viewBox, role: "img", "aria-label": "Barcode" }, ...bars);
}
