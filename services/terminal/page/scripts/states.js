// What holds play up without stopping the seat: a handpay, a pause, a close or new pays.

/** @import { Handpay, Notice, View } from "./types.js" */
import { byId, html, write } from "./dom.js";
import { hostHoldup, paymentSentence } from "./host.js";
import { money, sum } from "./money.js";
import { list } from "./names.js";
import { closeSheet, openSheet } from "./sheet.js";

/**
 * @typedef {object} Holdup
 * @property {string} look
 * @property {string} title
 * @property {string} text
 * @property {string} sign For under the dome.
 * @property {string | null} noRoll Why the player cannot roll, if they cannot.
 */

const PLAYING_OUT = "No new bets but odds. Those under way play out, and the rest come back.";
const STATES = {
  paused: {
    title: "Table paused",
    text: "No bets or rolls for now. You can take bets down or cash out.",
    sign: "Paused",
    noRoll: "The table is paused.",
  },
  closed: {
    title: "Table closed",
    text: "Play has ended at this table. Please cash out.",
    sign: "Closed",
    noRoll: "The table is closed.",
  },
  closing: { title: "Table closing", text: PLAYING_OUT, sign: "Last rolls", noRoll: null },
  changing: { title: "Pays are changing", text: PLAYING_OUT, sign: "Odds only", noRoll: null },
};

const WIN = {
  title: "Winner",
  why: "An attendant has to pay a win this large, in cash or to your credit. The amount includes the winning stakes.",
  meanwhile: "Until then you cannot bet, but you can take bets down.",
  closeLabel: "See My Bets",
};
const CASH_OUT = {
  title: "Please wait for an attendant",
  why: "No ticket could be printed for your cash-out, so an attendant will pay it in cash.",
  meanwhile: "The money is on record.",
  closeLabel: "Close",
};

/** @param {Handpay[]} handpays */
function describe(handpays) {
  const numbers = handpays.map(({ number }) => number);
  return [money(sum(handpays.map(({ amount }) => amount))), `No. ${list(numbers, "and")}`];
}

/** @param {Handpay[]} handpays */
function isCashOut(handpays) {
  return handpays.every((handpay) => handpay.isCashOut);
}

/**
 * @param {View} view
 * @returns {Holdup | null}
 */
export function holdupOf(view) {
  const { table, handpays } = view;
  if (handpays.length) {
    return {
      look: "handpay",
      title: `Handpay ${describe(handpays).join(" · ")}`,
      text: isCashOut(handpays)
        ? "No ticket could be printed, so an attendant will pay you."
        : "An attendant has to pay this win. Meanwhile you can take bets down.",
      sign: "Handpay",
      noRoll: "Wait for your handpay.",
    };
  }
  const waiting = hostHoldup(view);
  if (waiting) return waiting;
  if (table.outage) {
    const advice = table.betsClosed
      ? "Bets stay up for the roll."
      : "You can take bets down or cash out.";
    return { look: "outage", ...STATES.paused, text: `${table.outage} ${advice}` };
  }
  const look = table.status === "open" ? table.changingPays && "changing" : table.status;
  return look ? { look, ...STATES[look] } : null;
}

/**
 * It stands over the board, so that the felt stays in reach.
 * @param {Holdup | null} holdup
 */
export function showBanner(holdup) {
  byId("banner").hidden = !holdup;
  byId("banner").dataset.look = holdup?.look ?? "";
  write("banner-title", holdup?.title ?? "");
  write("banner-text", holdup?.text ?? "");
}

/**
 * Opens the handpay screen for a new one, and puts it away when all are paid.
 * @param {Handpay[]} handpays
 * @param {Handpay[]} before
 */
export function showHandpays(handpays, before) {
  if (handpays.length === 0) return closeSheet("handpay");
  if (describe(handpays).join() === describe(before).join()) return;
  const [amount, numbers] = describe(handpays);
  const { title, why, meanwhile, closeLabel } = isCashOut(handpays) ? CASH_OUT : WIN;
  const body = () => [
    html("p", "amount", amount),
    html("h3", "", `Handpay ${numbers}`),
    html("p", "", why),
    html("p", "note", `${meanwhile} If you leave first, you get a slip to claim it with.`),
  ];
  openSheet({ title, look: "handpay", body, closeLabel, isUnasked: true });
}

/**
 * @param {Notice} notice
 * @param {boolean} hasPeripherals Without them, the page put the bill in and has said so.
 */
export function sentenceFor(notice, hasPeripherals) {
  switch (notice.kind) {
    case "bill":
      return hasPeripherals ? `${money(notice.amount)} added to your credit.` : "";
    case "handpayPaid":
      return `Your handpay of ${money(notice.amount)} was ${notice.toCredit ? "added to your credit" : "paid in cash"}.`;
    case "hostPaidIn":
    case "hostPaidOut":
      return paymentSentence(notice);
    case "ticketReturned":
      return `Your ticket was not taken. ${notice.why ?? "Try it again, or ask at the cashier."}`;
    case "refunded":
      return `${money(notice.amount)} of bets refunded.`;
    case "rulesChanged":
      return "New rules: see Help.";
    case "left":
      return "";
  }
}
