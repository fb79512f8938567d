// The board at top right: the come-out switches, the latest rolls, and who is at the table.

/** @import { Chair, Game, Pair, View } from "./types.js" */
import { dieFace } from "./dice.js";
import { byId, fill, html, write } from "./dom.js";
import { sum } from "./money.js";

export const SWITCHES = /** @type {const} */ (["numbers", "comeOdds"]);
const ROLLS_SHOWN = 16;

/**
 * @param {View} view
 * @param {Game} game
 */
export function showBoard({ table, player }, game) {
  for (const name of SWITCHES) byId(name).ariaChecked = String(player.switches[name]);

  const latest = table.history.slice(-ROLLS_SHOWN).reverse().map(pastRoll);
  redraw("history", latest.length ? latest : [html("li", "none", "No rolls yet")]);
  redraw(
    "seats",
    table.seats.map((chair) => light(chair, player.seat, table.shooter)),
  );

  const others = table.seats.filter(({ taken }) => taken).length - 1;
  let who = others ? "No shooter" : "Self-paced";
  if (game.hasShooter && table.shooter) {
    who =
      table.shooter === player.seat ? "You have the dice" : `Seat ${table.shooter} has the dice`;
  }
  write("shooter", who);
}

/**
 * Leaves an unchanged list alone, so that a screen reader keeps its place in it.
 * @param {string} id
 * @param {HTMLElement[]} items
 */
function redraw(id, items) {
  const { children } = byId(id);
  const isSame =
    items.length === children.length && items.every((item, at) => item.isEqualNode(children[at]));
  if (!isSame) fill(byId(id), ...items);
}

/** @param {Pair} dice */
function pastRoll(dice) {
  const total = sum(dice);
  const attributes = {
    class: total === 7 ? "seven" : "",
    "aria-label": `${total}: ${dice.join(" and ")}`,
  };
  return html(
    "li",
    attributes,
    html("b", "", String(total)),
    html("span", "pair", ...dice.map(dieFace)),
  );
}

/**
 * @param {Chair} chair
 * @param {number} own
 * @param {number | null} shooter
 */
function light({ seat, taken, pressed, calling, tilt, lockedUp }, own, shooter) {
  const states = {
    free: !taken,
    taken,
    yours: seat === own,
    ready: pressed,
    shooting: seat === shooter,
    calling,
    stopped: tilt !== null,
    handpay: lockedUp,
  };
  const looks = Object.entries(states).flatMap(([state, holds]) => (holds ? [state] : []));
  const label = `Seat ${seat}: ${looks.join(", ")}`;
  return html("li", { class: looks.join(" "), "aria-label": label, title: label }, String(seat));
}
