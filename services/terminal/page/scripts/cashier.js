// Money in, by bill, voucher or account, and the question before a cash-out.

/** @import { Seat } from "./seat.js" */
/** @import { Call, Explain, View } from "./types.js" */
import { accountName, openAccount } from "./account.js";
import { hasNothing, say } from "./console.js";
import { ONCE, button, grid, html } from "./dom.js";
import { hostOf } from "./host.js";
import { digitField, keypad } from "./keypad.js";
import { dollars, money, sum } from "./money.js";
import { spotName } from "./names.js";
import { closeSheet, openSheet } from "./sheet.js";
import { sound } from "./sound.js";
import { isDemo, pocket, takeFromPocket } from "./store.js";

const DIGITS = 18;
const BILLS = [500, 1000, 2000, 5000, 10000];

/**
 * @param {Seat} seat
 * @param {() => View} view
 * @param {Explain} explain
 */
export function openAcceptor(seat, view, explain) {
  const status = html("p", { role: "status" });

  /** @param {Call} call */
  const insert = async (call) => {
    status.textContent = "";
    const reply = await seat.command(() => call);
    if (reply.offered) {
      closeSheet("acceptor");
      return reply;
    }
    const credited = `${money(reply.amount ?? Number(call.amount ?? 0))} added to your credit.`;
    const refusal = explain(reply);
    status.className = refusal ? "refusal" : "win";
    status.textContent = refusal ?? [reply.story, credited].filter(Boolean).join(" ");
    sound(refusal ? "refusal" : "win");
    if (!refusal) say(credited);
    else if (!status.checkVisibility()) say(refusal, "refusal");
    return reply;
  };
  /** @param {string} typed */
  const redeem = async (typed) => {
    const number = typed.replace(/[\s-]/g, "");
    const { spent, call } = await insert({ kind: "voucher", number, attempt: Date.now() });
    if (spent) return discard(number);
    // The next number, scanned or typed, takes the place of a whole one that was turned down.
    if (call && typed === field.value && number.length >= DIGITS) field.select();
  };
  /** @param {string} number */
  const discard = (number) => {
    takeFromPocket(number);
    tickets.querySelector(`[data-number="${number}"]`)?.remove();
    field.value = "";
    field.focus();
  };

  const bills = BILLS.map((amount) => {
    const attributes = { class: "bill", "aria-label": `${dollars(amount)} bill` };
    return button(
      attributes,
      () => insert({ kind: "bill", amount }),
      html("b", "", dollars(amount)),
    );
  });
  const kept = pocket().map(({ number, label }) =>
    html(
      "div",
      { class: "stub", "data-number": number },
      button(ONCE, () => redeem(number), label),
      button(
        { "aria-label": `Throw away ${label}` },
        () => confirm(`Throw away ${label}?`) && discard(number),
        "×",
      ),
    ),
  );
  const tickets = html("div", "stubs", ...kept);
  const { input: field, row } = digitField("Validation number", { maxlength: 40 });
  const form = html("form", "", row, html("button", { class: "key", ...ONCE }, "Redeem"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    void redeem(field.value);
  });

  const host = hostOf(view());
  const typing = host?.tickets
    ? [html("h3", "", "Simulated ticket slot"), form, keypad(field)]
    : [html("h3", "", "Voucher or claim ticket"), tickets, form, keypad(field)];
  const slot = [
    html("h3", "", "Tickets"),
    html("p", "", "Put them in the slot, as you would a bill."),
  ];
  const body = () => [
    host?.billsOff && html("p", "refusal", "This seat is not taking bills or tickets just now."),
    ...(isDemo ? [html("h3", "", "Simulated bill acceptor"), html("div", "bills", ...bills)] : []),
    ...(!isDemo && view().hasPeripherals
      ? [html("h3", "", "Bills"), html("p", "", "Put them in this seat’s bill acceptor.")]
      : []),
    ...(host?.tickets && !isDemo ? slot : typing),
    host?.wallet && html("p", "note", "To use your casino account, put in your card."),
    status,
  ];
  const account = button("key", () => openAccount(seat, view, explain), "Player Account");
  const keys = host?.wallet && !view().player.patron ? [] : [account];
  openSheet({ title: "Insert money", look: "acceptor", body, keys, closeLabel: "Done" });
}

/**
 * @param {() => View} view
 * @param {(round: number) => Promise<string | null>} cashOut Gives any refusal.
 */
export function confirmCashOut(view, cashOut) {
  const status = html("p", { class: "refusal", role: "status" });
  const body = () => {
    const { credit, stacks, patron } = view().player;
    const host = patron ? null : hostOf(view());
    const collects = patron
      ? "Whatever they win goes to your account."
      : host?.tickets
        ? "Stay until the dice decide them, and then cash out again."
        : "A claim ticket collects whatever they win.";
    const locked = stacks.filter((stack) => stack.locked);
    const freed = sum(stacks.map((stack) => (stack.locked ? 0 : stack.stake + stack.commission)));
    const rows = locked.map(({ spot, stake }) => [spotName(spot), money(stake)]);
    const own = credit + freed > 0 ? "Print Voucher" : "Print Claim Ticket";
    const ticket = host?.tickets || host?.wallet ? "Cash Out" : own;
    key.textContent = hasNothing(view().player)
      ? "Leave Seat"
      : patron
        ? "Send to Account"
        : ticket;
    const riding = [
      html("h3", "", "These bets are locked"),
      grid(["Bet", "Stake"], rows),
      html("p", "", `They stay up and are still yours. ${collects}`),
    ];
    return [
      html("p", "amount", money(credit + freed)),
      html(
        "p",
        "",
        freed ? `Your credit, with ${money(freed)} of bets that come down.` : "Your credit.",
      ),
      patron && html("p", "", `It goes to your ${accountName(patron.account)}.`),
      ...(locked.length ? riding : []),
      view().handpays.length > 0 &&
        html("p", "", "Your handpay is still to be paid. You get a slip to claim it with."),
      status,
    ];
  };
  const confirm = async () => {
    key.disabled = true;
    status.textContent = await cashOut(view().table.round);
    key.disabled = !status.textContent;
    // The player stays seated while the host pays.
    if (!status.textContent && hostOf(view())) closeSheet("cash-out");
  };
  const key = button({ class: "key lit", ...ONCE }, confirm);
  openSheet({
    title: "Cash out",
    look: "cash-out",
    body,
    followsTable: true,
    keys: [key],
    closeLabel: "Keep Playing",
  });
}
