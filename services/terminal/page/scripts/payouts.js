// What each recent roll did to the player's bets, with the arithmetic of every win.

/** @import { Seat } from "./seat.js" */
/** @import { Result, Roll, View, Win } from "./types.js" */
import { dieFace } from "./dice.js";
import { grid, html } from "./dom.js";
import { exactly, money, odds, signed, sum } from "./money.js";
import { spotName } from "./names.js";
import { netOf, outcome, paidOf } from "./outcome.js";
import { receiptKey } from "./receipt.js";
import { openSheet } from "./sheet.js";

/**
 * @param {Seat} seat
 * @param {() => View} view
 */
export function openPayouts(seat, view) {
  const body = () => {
    const landed = seat.held.rolls.filter(({ round }) => round < view().table.round);
    if (landed.length === 0) return [html("p", "", "No roll has decided a bet of yours yet.")];
    return landed.reverse().map((roll) => account(roll, seat));
  };
  openSheet({ title: "Payouts", look: "payouts", body, followsTable: true });
}

/**
 * @param {Roll} roll
 * @param {Seat} seat
 */
function account(roll, seat) {
  const { round, dice, results, handpay } = roll;
  const heading = html(
    "h3",
    "",
    html("span", "pair", ...dice.map(dieFace)),
    `Round ${round}: ${dice[0]} + ${dice[1]} = ${sum(dice)}`,
    html("small", "", outcome(roll)),
  );
  const columns = [
    { heading: "Won or lost", of: netOf },
    { heading: "To credit", of: (/** @type {Result} */ own) => (own.inHandpay ? 0 : paidOf(own)) },
    {
      heading: `To handpay ${handpay?.number}`,
      of: (/** @type {Result} */ own) => (own.inHandpay ? paidOf(own) : 0),
    },
  ].slice(0, handpay ? 3 : 2);
  const figures = (/** @type {Result[]} */ some) =>
    columns.map(({ of }) => signed(sum(some.map(of))));
  const table = grid(
    ["Bet", "What happened", ...columns.map((column) => column.heading)],
    results.map((result) => [spotName(result.spot), explain(result), ...figures([result])]),
    [["In all", "", ...figures(results)]],
  );
  return html("section", "", heading, table, receiptKey(roll, seat));
}

/** @param {Result} result */
function explain(result) {
  if (result.fate === "travelled") return `Travelled to ${spotName(result.to)}.`;
  const [stake, commission] = [money(result.stake), money(result.commission)];
  if (result.fate !== "won") {
    const paid = result.commission ? `, with the ${commission} commission paid when placing` : "";
    return `${stake} ${result.fate}${paid}.`;
  }
  const { staysUp } = result.win;
  const cost = staysUp
    ? `Less ${commission} commission, paid again as it stays up`
    : `Less the ${commission} commission paid when placing`;
  return [
    `${arithmetic(result.stake, result.win)}.`,
    result.commission && `${cost}: ${signed(netOf(result))}.`,
    staysUp && !result.commission && "The bet stays up.",
    !staysUp && `The ${stake} stake ${result.inHandpay ? "is in the handpay" : "comes back"}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/**
 * The steps from a stake to its winnings. The last figure is the table's own, never the page's.
 * @param {number} stake
 * @param {Win} win
 */
function arithmetic(stake, { odds: price, share: [part, whole], commission, rounding, winnings }) {
  const isSplit = part !== whole;
  const gross = exactly(stake * part * price[0], whole * price[1]);
  const steps = [
    `${isSplit ? `${part}/${whole} of ` : ""}${money(stake)} at ${odds(price)} is ${gross}`,
  ];
  if (isSplit) steps.push(`less the ${exactly(stake * (whole - part), whole)} that lost`);
  if (commission[0]) steps.push(`less ${exactly(...commission)} commission`);
  if (rounding[0]) steps.push(`rounded ${rounding[0] > 0 ? "down" : "up"}`);
  return steps.length > 1 ? `${steps.join(", ")}: ${money(winnings)}` : steps[0];
}
