// A seat under the casino's host: what it is waiting for, and what the host has paid.

/** @import { Holdup } from "./states.js" */
/** @import { Host, View } from "./types.js" */
import { money } from "./money.js";

const IF_SLOW = "If this takes more than a minute, call an attendant.";

/**
 * @param {View} view
 * @returns {Host | null}
 */
export function hostOf({ table, player }) {
  return table.seats.find(({ seat }) => seat === player.seat)?.host ?? null;
}

/**
 * None of these stops the dice, so the player can still roll for the bets that are up.
 * @param {View} view
 * @returns {Holdup | null}
 */
export function hostHoldup(view) {
  const [host, owed] = [hostOf(view), view.player.cashingOut];
  /** @type {(title: string, text: string, sign: string) => Holdup} */
  const holdup = (title, text, sign) => ({ look: `host-${sign}`, title, text, sign, noRoll: null });
  if (owed) {
    const text = `Waiting for the casino’s system to pay it. ${IF_SLOW}`;
    return holdup(`Cashing out ${money(owed)}`, text, "Paying");
  }
  if (host?.checkingTicket)
    return holdup("Checking your ticket", `Waiting for the casino’s system. ${IF_SLOW}`, "Ticket");
  if (host?.held)
    return holdup("Transfer under way", `No new bets for a moment. ${IF_SLOW}`, "Transfer");
  if (host?.locked) {
    const text = "The casino has stopped new bets here. Yours still settle, and you can cash out.";
    return holdup("Seat locked", text, "Locked");
  }
  return null;
}

/** @param {{ kind: "hostPaidIn" | "hostPaidOut", amount: number, isTicket: boolean }} payment */
export function paymentSentence({ kind, amount, isTicket }) {
  if (kind === "hostPaidIn")
    return `${money(amount)} added from your ${isTicket ? "ticket" : "casino account"}.`;
  return isTicket
    ? `Take your ticket for ${money(amount)}.`
    : `${money(amount)} sent to your casino account.`;
}
