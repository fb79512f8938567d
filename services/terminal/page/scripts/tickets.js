// The papers that a player can leave with: a voucher, a claim ticket and a handpay slip.

/** @import { Child } from "./dom.js" */
/** @import { Handpay, Held, Stack, Validation, Voucher } from "./types.js" */
import { html, svg } from "./dom.js";
import { dollars, money } from "./money.js";
import { spotName, title } from "./names.js";
import { isDemo } from "./store.js";

/**
 * @param {Voucher} voucher
 * @param {Held} held
 * @param {string} property
 */
export function printVoucher(
  { validation, serial, amount, words, issuedMs, expiresMs, reprints },
  held,
  property,
) {
  const facts = { Voucher: `No. ${serial}`, Issued: moment(issuedMs), Expires: moment(expiresMs) };
  const value = [
    reprints > 0 && html("p", "reprint", `Reprint ${reprints} · only one copy pays`),
    ...code(validation),
    html("p", "amount", money(amount)),
    html("p", "words", words),
  ];
  return paper("Cash-out voucher", property, held, value, facts);
}

/**
 * @param {Validation} validation
 * @param {Stack[]} riding
 * @param {Held} held
 * @param {string} property
 */
export function printClaim(validation, riding, held, property) {
  const bets = riding.map(({ spot, stake }) => `${spotName(spot)} ${dollars(stake)}`).join(" · ");
  const promise = "Redeem it for what these bets win, once the last is decided";
  const value = [...code(validation), html("p", "bets", bets), html("p", "words", promise)];
  return paper("Claim ticket", property, held, value, sessionOf(held));
}

/**
 * @param {Handpay} handpay
 * @param {Held} held
 * @param {string} property
 */
export function printSlip({ number, amount, round }, held, property) {
  const advice = "Give this to an attendant. No machine takes it";
  const value = [html("p", "amount", money(amount)), html("p", "words", advice)];
  const facts = { Handpay: `No. ${number}`, ...sessionOf(held), Round: String(round) };
  return paper("Handpay slip", property, held, value, facts);
}

/**
 * Staff match it to a handpay's, which locked bets can win after their player has gone.
 * @param {Held} held
 * @returns {Record<string, string>}
 */
function sessionOf({ parting }) {
  return parting ? { Session: String(parting.session) } : {};
}

/** @param {Validation} validation */
function code({ barcode, grouped }) {
  const digits = html("p", "number", grouped);
  if (!barcode) return [digits];
  const bars = barcode.bars.map(([x, width]) => svg("rect", { x, width, height: 30 }));
  const viewBox = `0 0 ${barcode.width} 30`;
  return [
    svg("svg", { class: "barcode", viewBox, role: "img", "aria-label": "Barcode" }, ...bars),
    digits,
  ];
}

/**
 * @param {string} kind
 * @param {string} property
 * @param {Held} held
 * @param {Child[]} value
 * @param {Record<string, Child>} facts
 */
function paper(kind, property, { table, seat }, value, facts) {
  const rows = Object.entries({ Seat: `${title(table)}, seat ${seat}`, ...facts }).map(
    ([name, fact]) => html("div", "", html("dt", "", name), html("dd", "", fact)),
  );
  return html(
    "article",
    { class: "ticket", "aria-label": kind },
    html("p", "property", isDemo ? `${property} · demo play money, no cash value` : property),
    html("h3", "", kind),
    ...value,
    html("dl", "", ...rows),
  );
}

/** @param {number} ms */
function moment(ms) {
  const date = new Date(ms);
  const text = date.toLocaleString("en-US", { dateStyle: "medium", timeStyle: "long" });
  return html("time", { datetime: date.toISOString() }, text);
}
