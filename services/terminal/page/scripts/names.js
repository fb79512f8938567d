// What the table calls its spots, its cabinets and its rolls.

/** @import { Game, Roll } from "./types.js" */
import { sum } from "./money.js";

/** @type {Record<string, string>} */
const SPOTS = {
  pass: "Pass Line",
  "pass-odds": "Pass Line Odds",
  two: "Snake Eyes",
  three: "Ace Deuce",
  eleven: "Yo",
  twelve: "Boxcars",
  "c-and-e": "C and E",
  small: "All Small",
  tall: "All Tall",
  all: "Make Em All",
};

/** From 2 up. */
const TOTALS = "two three four five six seven eight nine ten eleven twelve".split(" ");

/** The totals that each bonus bet needs. */
export const BONUSES = {
  small: [2, 3, 4, 5, 6],
  tall: [8, 9, 10, 11, 12],
  all: [2, 3, 4, 5, 6, 8, 9, 10, 11, 12],
};

/**
 * `table-3` is Table 3.
 * @param {string} name
 */
export function title(name) {
  return name.replace(/-/g, " ").replace(/\b\w/g, (letter) => letter.toUpperCase());
}

/** @param {string} spot */
export function spotName(spot) {
  if (spot.startsWith("hop-")) return `Hop ${spot.slice(4)}`;
  return SPOTS[spot] ?? title(spot).replace("Dont", "Don’t");
}

/**
 * `2, 3 or 12`
 * @param {(string | number)[]} items
 * @param {"and" | "or"} joint
 */
export function list(items, joint) {
  const type = joint === "and" ? "conjunction" : "disjunction";
  return new Intl.ListFormat("en-GB", { type }).format(items.map(String));
}

/**
 * The totals that lose a pass bet on its come-out.
 * @param {Game} game
 */
export function crapsIn({ naturals, points }) {
  const isCraps = (/** @type {number} */ total) =>
    !naturals.includes(total) && !points.some(({ number }) => number === total);
  return BONUSES.all.filter(isCraps);
}

/**
 * The stickman's call.
 * @param {Roll} roll
 * @param {number | null} before The point before the roll.
 * @param {Game} game
 */
export function call({ dice, point }, before, game) {
  const total = sum(dice);
  const hardness = dice[0] === dice[1] ? "Hard" : "Easy";
  let name = title(TOTALS[total - 2]);
  if (total === 11) name = "Yo eleven";
  if ([4, 6, 8, 10].includes(total)) name = `${hardness} ${TOTALS[total - 2]}`;

  if (before === null && point !== null) return `${name}. The point is ${point}.`;
  if (before === null) {
    return `${name}, ${game.naturals.includes(total) ? "a front line winner" : "craps"}.`;
  }
  if (total === 7) return "Seven out.";
  return total === before ? `${name}, a winner. The point is made.` : `${name}.`;
}
