// The console under the felt: the meters, and what each key can do just now.

/** @import { Player, View } from "./types.js" */
import { byId, write } from "./dom.js";
import { money, sum } from "./money.js";
import { BONUSES } from "./names.js";
import { holdupOf } from "./states.js";

/** @param {Player} player */
export function hasNothing({ credit, stacks }) {
  return credit === 0 && stacks.length === 0;
}

/** @param {View} view */
export function chairOf({ table, player }) {
  return table.seats.find(({ seat }) => seat === player.seat);
}

/**
 * @param {Player} player
 * @param {number} lastWin
 */
export function showMeters({ credit, stacks }, lastWin) {
  write("credit", money(credit));
  write("total-bet", money(sum(stacks.map(({ stake, commission }) => stake + commission))));
  write("last-win", money(lastWin));
  for (const meter of ["credit", "total-bet", "last-win"].map(byId)) {
    meter.style.setProperty("--digits", String(meter.textContent?.length));
  }
}

/**
 * Why this player cannot press Roll, if they cannot.
 * @param {View} view
 */
export function whyNotRoll(view) {
  const { stacks } = view.player;
  const chair = chairOf(view);
  const holdup = holdupOf(view);
  if (holdup?.noRoll) return holdup.noRoll;
  if (chair?.pressed) return "Waiting for the other players.";
  if (chair?.hasAction) return null;
  if (holdup) return "No new bets for now.";
  if (hasNothing(view.player)) return "Insert money to play.";
  if (stacks.length === 0) return "Make a bet first.";
  const isAllBonus = stacks.every(({ spot }) => spot in BONUSES);
  return isAllBonus ? "Bonus bets alone cannot roll." : "Turn a bet on, or make another.";
}

/**
 * A key that cannot work is dimmed but can still be pressed, and then says why.
 * @param {View} view
 * @param {string | null} obstacle Why no bet can be made at all.
 */
export function showKeys(view, obstacle) {
  const { player } = view;
  const why = obstacle ?? whyNotRoll(view);
  const usable = {
    roll: !why,
    undo: player.canUndo,
    clear: player.stacks.some(({ locked }) => !locked),
    repeat: player.credit > 0 && !holdupOf(view),
    double: player.stacks.length > 0 && !holdupOf(view),
    "cash-out": true,
  };
  for (const [id, isUsable] of Object.entries(usable)) {
    byId(id).ariaDisabled = String(!isUsable || obstacle !== null);
  }
  write("roll-why", why ?? "");

  const isCalling = Boolean(chairOf(view)?.calling);
  write("cash-out", hasNothing(player) ? "Leave Seat" : "Cash Out");
  write("attendant", isCalling ? "Cancel Call" : "Call Attendant");
  byId("attendant").classList.toggle("lit", isCalling);
  byId("insert").classList.toggle("lit", hasNothing(player) && !holdupOf(view));
}

/**
 * The tilt that stops this player: the table's, or their own seat's.
 * @param {View | undefined} view
 */
export function tiltOf(view) {
  const [table, seat] = [view?.table.tilt ?? null, (view && chairOf(view)?.tilt) ?? null];
  if (table !== null) return { of: "table", reason: table };
  return seat === null ? null : { of: "seat", reason: seat };
}

/**
 * Covers the felt while the seat is offline or tilted.
 * @param {boolean} isOnline
 * @param {ReturnType<typeof tiltOf>} tilt
 */
export function showNotice(isOnline, tilt = null) {
  const isShown = !isOnline || tilt !== null;
  byId("notice").hidden = !isShown;
  byId("felt").inert = isShown;
  if (!isShown) return;
  const [title, text] = isOnline
    ? [
        tilt?.of === "seat" ? "Seat tilt" : "Tilt",
        `This ${tilt?.of} is stopped until an attendant clears it.`,
      ]
    : ["Offline", "This seat takes no bets until it has reconnected."];
  write("notice-title", title);
  write("notice-text", `${text} Your credit and your bets are on record.`);
  write("notice-detail", (isOnline && tilt?.reason) || "");
}

/**
 * Puts a sentence on the message line, which a screen reader reads out.
 * @param {string} text
 * @param {"plain" | "win" | "refusal"} tone
 */
export function say(text, tone = "plain") {
  byId("message").className = tone;
  byId("message").textContent = text;
}
