// Why the table said no, and what it would accept. The table has decided; this only explains.

/** @import { Call, Game, Reply, View } from "./types.js" */
import { whyNotRoll } from "./console.js";
import { dollars, money, sum } from "./money.js";
import { canDouble, stackOn } from "./moves.js";
import { BONUSES, list, spotName } from "./names.js";
import { leftToBet, limits } from "./terms.js";

const NAMED = 3;
const MEANWHILE = "You can take bets down or cash out.";

/** @type {Record<string, string>} What follows the table's own sentence. */
const ADVICE = {
  handpay: "You can take bets down.",
  paused: MEANWHILE,
  closed: MEANWHILE,
  excluded: MEANWHILE,
  changing_rules: "You can add odds.",
  bets_closed: "Try again then.",
  bill_in_escrow: "Try again once it is in your credit.",
  other_account: "Cash out to change accounts.",
  contract: "It can be neither pulled nor taken down.",
};

/** Refusals that are true only while something holds play up. */
const PASSING = /^(unsent|handpay|paused|closed|changing_rules|bets_closed|tilted|seat_tilted)$/;
/** @type {Set<string>} Their sentences, of those that have been given. */
const passing = new Set();

/**
 * @param {Reply} reply
 * @param {Game} game
 * @param {View} view
 */
export function whyRefused(reply, game, view) {
  const sentence = inFull(reply, game, view);
  if (sentence && PASSING.test(reply.code ?? "")) passing.add(sentence);
  return sentence;
}

/** "This table is paused" must not outlast the pause, on any line that says it. */
export function withdrawRefusals() {
  for (const line of document.querySelectorAll("[role=status]")) {
    if (passing.has(line.textContent ?? "")) line.textContent = "";
  }
  passing.clear();
}

/**
 * @param {Reply} reply
 * @param {Game} game
 * @param {View} view
 * @returns {string | null}
 */
function inFull(reply, game, view) {
  const { refusal, code, call } = reply;
  if (!refusal || !code || !call) return refusal;
  const move = /** @type {Call | undefined} */ (call.action) ?? call;
  const { player } = view;
  switch (code) {
    case "insufficient_credit":
      return shortOfCredit(move, reply, game, view);
    case "nothing_to_do":
      return nothingToDo(move.kind, reply, view) ?? refusal;
    case "no_action":
      return whyNotRoll(view) ?? refusal;
    case "wrong_round":
      return "The dice had already rolled, so nothing changed. Check your bets, and try again.";
    case "not_seated":
      return "You have left the seat.";
    case "loss_limit":
      return `${refusal} You have ${dollars(leftToBet(player))} left to bet.`;
  }
  if (code in ADVICE) return `${refusal} ${ADVICE[code]}`;
  if (typeof move.spot === "string") return aboutSpot(code, move, game, view) ?? refusal;
  const room = dollars(Math.max(0, game.creditLimit - player.credit));
  return code === "bad_amount"
    ? `A seat holds at most ${dollars(game.creditLimit)} of credit, so only ${room} more can go in.`
    : refusal;
}

/**
 * The spots that Repeat or Double left alone, each with its reason.
 * @param {Reply} reply
 */
export function whySkipped({ skipped = [], whySkipped: codes = [] }) {
  const byReason = Map.groupBy(skipped, (spot, at) => briefly(codes[at], spot));
  const parts = [...byReason].map(([reason, spots]) => {
    const names = spots.map(spotName);
    if (names.length > NAMED + 1) names.splice(NAMED, Infinity, `${names.length - NAMED} more`);
    return `${list(names, "and")} (${reason})`;
  });
  return parts.length ? `Skipped ${parts.join("; ")}.` : "";
}

/**
 * @param {string} code
 * @param {string} spot
 */
function briefly(code, spot) {
  if (code === "wrong_phase") return `only ${whenOpen(spot)}`;
  if (code === "no_flat_bet") return "no flat bet to stand behind";
  if (code === "above_maximum") return "over the maximum";
  if (code === "below_minimum") return "under the minimum";
  return /come-\d/.test(spot) ? "only the dice move a bet there" : "not offered now";
}

/** @param {string} spot */
function whenOpen(spot) {
  if (spot in BONUSES) return "while no lamp is lit";
  return spot.endsWith("pass") ? "on a come-out" : "while a point is on";
}

/**
 * @param {string} code
 * @param {Call} move
 * @param {Game} game
 * @param {View} view
 */
function aboutSpot(code, move, game, view) {
  const spot = String(move.spot);
  const [name, offer] = [spotName(spot), game.offers[spot]];
  switch (code) {
    case "wrong_phase":
      return `${name} goes up only ${whenOpen(spot)}. ${instead(spot, game)}`.trim();
    case "no_flat_bet":
      return `${name} need a ${spotName(offer.flat ?? "")} bet to stand behind.`;
    case "below_minimum":
      return `${name} takes ${limits(offer)}.`;
    case "bad_amount":
      return `Bets go up and down in steps of ${dollars(game.unit)}.`;
    case "no_such_bet":
      return `You have no bet on ${name}.`;
    case "above_maximum": {
      if (move.kind === "take") return `${name} would be too small for its odds. Pull them first.`;
      const most = mostOn(spot, game, view);
      const room = most - (stackOn(view.player, spot)?.stake ?? 0);
      const advice = room > 0 ? `Up to ${dollars(room)} more will fit.` : "You are there already.";
      return `The most on ${name} is ${dollars(most)}${most < offer.max ? ", for that flat bet" : ""}. ${advice}`;
    }
  }
  return null;
}

/**
 * @param {string} spot
 * @param {Game} game
 */
function instead(spot, game) {
  if (spot in BONUSES) return "The next 7 puts them out.";
  const other = spot.replace(/(pass|come)$/, (word) => (word === "pass" ? "come" : "pass"));
  return other !== spot && other in game.offers ? `${spotName(other)} is open now.` : "";
}

/**
 * Odds taken are capped by their stake, and odds laid by what they would win.
 * @param {string} spot
 * @param {Game} game
 * @param {View} view
 */
function mostOn(spot, { offers, points, unit }, { table, player }) {
  const { max, flat } = offers[spot];
  const own = Number(spot.match(/\d+$/)?.[0] ?? table.point);
  const point = points.find(({ number }) => number === own);
  if (!flat || !point) return max;
  const [wins, per] = spot.startsWith("dont") ? point.odds : [1, 1];
  const cap = ((stackOn(player, flat)?.stake ?? 0) * point.multiple * wins) / per;
  return Math.min(max, Math.floor(cap / unit) * unit);
}

/**
 * @param {Call} move
 * @param {Reply} reply
 * @param {Game} game
 * @param {View} view
 */
function shortOfCredit(move, { skipped = [] }, game, { player }) {
  const has = `your credit is ${money(player.credit)}`;
  if (move.kind === "repeat") {
    return `Repeat Bets puts up all or none, and ${has}. Insert money, or bet them one by one.`;
  }
  /** @type {(spots: string[], stake: number) => string} */
  const cost = (spots, stake) =>
    dollars(stake) +
    (spots.some((spot) => game.offers[spot].commission?.whenPlaced) ? " plus commission" : "");
  if (move.kind === "double") {
    const doubled = player.stacks.filter(({ spot }) => canDouble(spot) && !skipped.includes(spot));
    const spots = doubled.map(({ spot }) => spot);
    const stake = sum(doubled.map(({ stake }) => stake));
    return `Doubling takes ${cost(spots, stake)}, and ${has}. Insert money, or press one stack.`;
  }
  const [spot, amount] = [String(move.spot), Number(move.amount)];
  const least = stackOn(player, spot) ? game.unit : game.offers[spot].min;
  const advice = amount > least && player.credit >= least ? ", or choose a smaller chip" : "";
  return `That bet takes ${cost([spot], amount)}, and ${has}. Insert money${advice}.`;
}

/**
 * @param {string} kind
 * @param {Reply} reply
 * @param {View} view
 */
function nothingToDo(kind, reply, { player: { stacks } }) {
  if (reply.skipped?.length) return `Nothing could go up. ${whySkipped(reply)}`;
  switch (kind) {
    case "repeat":
      return stacks.length
        ? "Nothing to repeat: no bet of your last roll is missing."
        : "Nothing to repeat yet. Repeat Bets puts up the bets of your last roll.";
    case "double":
      return stacks.length
        ? "Line bets, their odds and travelled come bets are not doubled. Make another bet first."
        : "There are no bets to double. Make a bet first.";
    case "clear":
      return stacks.length
        ? "All your bets are locked until the dice decide them."
        : "There are no bets to clear.";
    case "undo":
      return "Nothing to undo. Undo steps back through the bets made since the last roll.";
    case "attendant":
      return "The call had already changed. The key shows how it stands.";
  }
  return null;
}
