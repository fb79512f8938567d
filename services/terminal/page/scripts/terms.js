// The terms of a bet, from the rule file in force and the player's own limit.

/** @import { Game, Offer, Player } from "./types.js" */
import { dollars, odds, sum } from "./money.js";
import { list } from "./names.js";

/** @param {Offer} offer */
export function limits({ min, max }) {
  return `${dollars(min)} to ${dollars(max)}`;
}

/**
 * What a spot pays, with its commission.
 * @param {string} spot
 * @param {Game} game
 */
export function price(spot, game) {
  const { pays, flat, commission } = game.offers[spot];
  if (spot === "field") return fieldPrices(game);
  if (flat) return "true odds";
  if (!pays) return "as its winning part";
  if (!commission) return odds(pays);
  return `${odds(pays)}, commission ${commission.rate} of the ${commission.ofWin ? "win" : "stake"}`;
}

/**
 * @param {string} spot
 * @param {Game} game
 */
export function terms(spot, game) {
  const pays = spot === "field" ? "as printed" : price(spot, game);
  const cap = game.offers[spot].flat ? ` · up to ${oddsLimit(game)} the flat bet` : "";
  return `pays ${pays} · ${limits(game.offers[spot])}${cap}`;
}

/** @param {Game} game */
function fieldPrices({ field }) {
  const byPrice = Map.groupBy(field, ({ pays }) => odds(pays));
  const prices = [...byPrice].map(([pays, wins]) => {
    const totals = wins.map(({ total }) => total);
    return `${pays} on ${list(totals, "or")}`;
  });
  return prices.join("; ");
}

/**
 * `10×`, or `3-4-5×`.
 * @param {Game} game
 */
export function oddsLimit({ points }) {
  return `${[...new Set(points.map(({ multiple }) => multiple))].join("-")}×`;
}

/**
 * Under a loss limit. Every bet that is up counts against it, as if it had lost.
 * @param {Player} player
 */
export function leftToBet({ patron, stacks }) {
  const atRisk = sum(stacks.map(({ stake, commission }) => stake + commission));
  return Math.max(0, (patron?.lossLimit ?? 0) - (patron?.lost ?? 0) - atRisk);
}
