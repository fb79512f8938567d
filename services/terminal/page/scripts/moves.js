// What a tap on the felt or in a stack's menu asks of the table.

/** @import { Call, Game, Player, View } from "./types.js" */

/**
 * @param {Player} player
 * @param {string} spot
 */
export function stackOn({ stacks }, spot) {
  return stacks.find((stack) => stack.spot === spot);
}

/**
 * A first chip under the minimum is raised to it.
 * @param {Game} game
 * @param {Player} player
 * @param {string} spot
 * @param {number} chip
 * @returns {Call}
 */
export function bet(game, player, spot, chip) {
  const amount = stackOn(player, spot) ? chip : Math.max(chip, game.offers[spot].min);
  return { kind: "bet", spot, amount };
}

/**
 * Takes one chip off, or the whole stack if less than the minimum would stay.
 * @param {Game} game
 * @param {Player} player
 * @param {string} spot
 * @param {number} chip
 * @returns {Call}
 */
export function pull(game, player, spot, chip) {
  const left = (stackOn(player, spot)?.stake ?? 0) - chip;
  return { kind: "take", spot, amount: left < game.offers[spot].min ? null : chip };
}

/**
 * Double Bets leaves the line, its odds and come bets that have travelled.
 * @param {string} spot
 */
export function canDouble(spot) {
  return !/^(dont-)?(pass|pass-odds|come-\d+)$/.test(spot);
}

/**
 * The odds that more chips on this flat bet go to, now that it has its point.
 * @param {Game} game
 * @param {View} view
 * @param {string} spot
 */
export function oddsBehind(game, { table, player }, spot) {
  const { odds } = game.offers[spot];
  const hasPoint = table.point !== null || !spot.endsWith("pass");
  return odds && odds in game.offers && hasPoint && stackOn(player, spot) ? odds : null;
}
