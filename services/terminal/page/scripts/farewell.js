// The last screen of a session: where the money went, and the papers that the player leaves with.

/** @import { Child } from "./dom.js" */
/** @import { Seat } from "./seat.js" */
/** @import { Push, Tickets } from "./types.js" */
import { accountName } from "./account.js";
import { ONCE, button, fill, html } from "./dom.js";
import { sentenceOf } from "./link.js";
import { money } from "./money.js";
import { title } from "./names.js";
import { openSheet } from "./sheet.js";
import { isDemo, putInPocket } from "./store.js";
import { printClaim, printSlip, printVoucher } from "./tickets.js";

const BY_STAFF = "An attendant has cashed this seat out.";
const UNPRINTED = "You have not printed these. Press Print, or Done again to leave without them.";
const NO_CLAIM = "Ask an attendant for whatever your locked bets win.";
const TICKETS_MS = 900;

/**
 * The browser holds on to the seat until the player has seen this, so a reload shows it again.
 * @param {Seat} seat
 * @param {Push} push The first in which the player has left.
 */
export async function bidFarewell(seat, { player, handpays, hasPeripherals }) {
  const { held } = seat;
  seat.keep({ hasPrinter: held.hasPrinter || hasPeripherals });
  const riding = held.parting?.account || held.parting?.noClaim ? [] : (player?.stacks ?? []);
  const tickets = await fetchTickets(seat);
  if (!tickets) return;

  const print = (/** @type {Tickets} */ { vouchers, claim, property }) => [
    ...vouchers.map((voucher) => printVoucher(voucher, held, property)),
    ...(claim && riding.length ? [printClaim(claim, riding, held, property)] : []),
    ...handpays.map((handpay) => printSlip(handpay, held, property)),
  ];
  const [papers, receipt] = [html("div", "papers", ...print(tickets)), paidWithoutPaper(seat)];
  const hasPapers = papers.childElementCount > 0;
  if (!hasPapers && receipt.length === 0 && !held.parting?.noClaim) return seat.giveUp();

  // A number on the screen is money for whoever sees it, and after a cash-out by staff that may be anyone.
  const isOnScreen = hasPapers && !held.hasPrinter && (isDemo || held.isLeaving);
  if (isOnScreen) keepCopies(tickets, riding.length > 0, held.table);
  const advice = html(
    "p",
    { class: "note", "aria-live": "polite" },
    isDemo
      ? "This browser keeps a copy of each ticket under Insert Money, at any seat."
      : "Print these before you press Done. This seat keeps no copy.",
  );
  const printPapers = async () => {
    printKey.disabled = true;
    try {
      if (held.hasPrinted) fill(papers, ...print(await seat.tickets(randomId())));
      seat.keep({ hasPrinted: true });
      if (advice.textContent === UNPRINTED) advice.textContent = "";
      window.print();
    } catch (error) {
      advice.textContent = sentenceOf(error);
    }
    printKey.disabled = false;
  };
  const printKey = button({ class: "key lit", ...ONCE }, printPapers, "Print");
  const done = () => {
    const isOnlyCopy = isOnScreen && !isDemo && !held.hasPrinted;
    if (!isOnlyCopy || advice.textContent === UNPRINTED) return seat.giveUp();
    advice.className = "refusal";
    advice.textContent = UNPRINTED;
  };
  const isByHost = Boolean(held.parting?.hostTicket || held.parting?.hostTransfer);
  const parts = [
    !held.isLeaving && !isByHost && html("p", "", BY_STAFF),
    held.parting?.noClaim && html("p", "", NO_CLAIM),
    ...receipt,
    ...(isOnScreen ? [papers, advice] : []),
    ...(hasPapers && !isOnScreen ? elsewhere(seat, tickets, riding.length > 0, handpays) : []),
  ];
  show(parts, done, isOnScreen ? [printKey] : []);
}

/**
 * Only Done puts it away: Escape or a stray tap would throw the tickets away with it.
 * @param {Child[]} parts
 * @param {(() => void) | null} done With null, there is no way out yet.
 * @param {HTMLElement[]} keys
 */
function show(parts, done, keys = []) {
  openSheet({
    title: "Thank you for playing",
    look: "tickets",
    body: () => parts,
    keys,
    closeLabel: done && "Done",
    onlyWayOut: done ?? (() => {}),
    isUnasked: true,
  });
}

/**
 * Says so on the screen if they are slow to come, or cannot be had.
 * @param {Seat} seat
 */
async function fetchTickets(seat) {
  const waiting = "Your money is on record. Please wait for your tickets.";
  const wait = () => seat.link === "elsewhere" || show([html("p", "", waiting)], null);
  const timer = setTimeout(wait, TICKETS_MS);
  try {
    return await seat.tickets();
  } catch (error) {
    show([html("p", "", `Your money is on record. ${sentenceOf(error)}`)], () => seat.giveUp());
    return null;
  } finally {
    clearTimeout(timer);
  }
}

/** @param {Seat} seat */
function paidWithoutPaper({ held: { parting } }) {
  /** @type {(cents: number, how: string) => HTMLElement[]} */
  const paid = (cents, how) => [html("p", "amount", money(cents)), html("p", "", how)];
  if (parting?.hostTicket) return paid(parting.hostTicket, "Take your ticket from the printer.");
  if (parting?.hostTransfer) return paid(parting.hostTransfer, "Sent to your casino account.");
  if (parting?.byHand) return paid(parting.byHand, "Paid in cash.");
  if (!parting?.account || !(parting.amount || parting.riding)) return [];
  const later = parting.riding ? " Whatever your locked bets win will follow it." : "";
  return paid(parting.amount, `Sent to your ${accountName(parting.account)}.${later}`);
}

/**
 * Names the papers that are not shown, so that staff can find them.
 * @param {Seat} seat
 * @param {Tickets} tickets
 * @param {boolean} hasClaim
 * @param {Push["handpays"]} handpays
 */
function elsewhere({ held }, { vouchers }, hasClaim, handpays) {
  const names = [
    ...vouchers.map(({ serial, amount }) => `Voucher No. ${serial} for ${money(amount)}`),
    ...(hasClaim ? ["Claim ticket for the locked bets"] : []),
    ...handpays.map(({ number, amount }) => `Slip for handpay No. ${number} of ${money(amount)}`),
  ];
  const [heading, advice] = held.hasPrinter
    ? [
        "Take your tickets from the printer",
        "If one is missing or torn, show this to an attendant.",
      ]
    : ["Ask at the cashier", "The money is on record, and the cashier can print its voucher."];
  return [
    html("h3", "", heading),
    html("ul", "due", ...names.map((name) => html("li", "", name))),
    html("p", "note", advice),
  ];
}

/**
 * @param {Tickets} tickets
 * @param {boolean} hasClaim
 * @param {string} table
 */
function keepCopies({ vouchers, claim }, hasClaim, table) {
  for (const { validation, amount } of vouchers)
    putInPocket({ number: validation.number, label: `Voucher ${money(amount)}` });
  if (claim && hasClaim)
    putInPocket({ number: claim.number, label: `Claim ticket, ${title(table)}` });
}

function randomId() {
  return Math.floor(Math.random() * Number.MAX_SAFE_INTEGER);
}
