// The voucher and the claim ticket that a player leaves with.

/** @import { Child } from "./dom.js" */
/** @import { Seat } from "./seat.js" */
/** @import { Held, Stack, Voucher } from "./types.js" */
import { barcode } from "./barcode.js";
import { button, html } from "./dom.js";
import { dollars, inWords, money } from "./money.js";
import { spotName, title } from "./names.js";
import { openSheet } from "./sheet.js";
import { isDemo, putInPocket } from "./store.js";

/**
 * The browser holds on to the seat until the player has seen these, so a reload shows them again.
 * @param {Seat} seat
 * @param {Stack[]} riding The locked bets that the player left behind.
 */
export async function handOverTickets(seat, riding) {
  const { held } = seat;
  const { vouchers, claimNumber } = await seat.tickets();
  const papers = vouchers.map((voucher) => printVoucher(voucher, held));
  for (const { number, amount } of vouchers)
    putInPocket({ number, label: `Voucher ${money(amount)}` });
  if (claimNumber && riding.length) {
    papers.push(printClaim(claimNumber, riding, held));
    putInPocket({ number: claimNumber, label: `Claim ticket, ${title(held.table)}` });
  }

  const leave = () => seat.giveUp();
  if (papers.length === 0) return leave();
  const advice = isDemo
    ? "This browser keeps a copy under Insert Money, at any seat."
    : "Print these before you press Done. This seat keeps no copy.";
  const note = html("p", "", advice);
  const keys = [button("key lit", () => print(), "Print")];
  const body = () => [...papers, note];
  const sheet = openSheet({
    title: "Thank you for playing",
    look: "tickets",
    body,
    keys,
    closeLabel: "Done",
  });
  sheet.addEventListener("close", leave);
}

/**
 * @param {Voucher} voucher
 * @param {Held} held
 */
function printVoucher({ number, serial, amount, issuedMs, expiresMs }, held) {
  const facts = { Voucher: `No. ${serial}`, Issued: moment(issuedMs), Expires: moment(expiresMs) };
  const value = [html("p", "amount", money(amount)), html("p", "words", inWords(amount))];
  return paper("Cash-out voucher", number, held, value, facts);
}

/**
 * @param {string} number
 * @param {Stack[]} riding
 * @param {Held} held
 */
function printClaim(number, riding, held) {
  const bets = riding.map(({ spot, stake }) => `${spotName(spot)} ${dollars(stake)}`).join(" · ");
  const promise = "Redeem it for what these bets win, once the last is decided";
  return paper(
    "Claim ticket",
    number,
    held,
    [html("p", "bets", bets), html("p", "words", promise)],
    {},
  );
}

/**
 * @param {string} kind
 * @param {string} number
 * @param {Held} held
 * @param {Child[]} value
 * @param {Record<string, Child>} facts
 */
function paper(kind, number, { table, seat }, value, facts) {
  const rows = Object.entries({ Seat: `${title(table)}, seat ${seat}`, ...facts }).map(
    ([name, fact]) => html("div", "", html("dt", "", name), html("dd", "", fact)),
  );
  return html(
    "article",
    { class: "ticket", "aria-label": kind },
    html(
      "p",
      "property",
      isDemo ? "Boxman demo floor · play money, no cash value" : "Boxman floor",
    ),
    html("h3", "", kind),
    barcode(number),
    html("p", "number", number.replace(/\B(?=(\d{4})+$)/g, "-")),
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
