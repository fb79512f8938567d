// What one roll came to for the player.

/** @import { Roll } from "./types.js" */
import { money, sum } from "./money.js";

/** @param {Roll} roll */
export function winningsOf({ results }) {
  return sum(results.map((result) => (result.fate === "won" ? result.win.winnings : 0)));
}

/** @param {Roll} roll */
function lossesOf({ results }) {
  return sum(
    results.map((result) => (result.fate === "lost" ? result.stake + result.commission : 0)),
  );
}

/**
 * In a sentence. A win is never told without the losses beside it.
 * @param {Roll} roll
 */
export function outcome(roll) {
  const [won, lost] = [winningsOf(roll), lossesOf(roll)];
  const parts = [won && `win ${money(won)}`, lost && `lose ${money(lost)}`].filter(Boolean);
  return parts.length ? `You ${parts.join(" and ")}.` : "";
}
