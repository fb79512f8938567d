// Money in, by bill or voucher, and the question before a cash-out.

/** @import { Seat } from "./seat.js" */
/** @import { Call, View } from "./types.js" */
import { say } from "./console.js";
import { button, grid, html } from "./dom.js";
import { dollars, money, sum } from "./money.js";
import { spotName } from "./names.js";
import { openSheet } from "./sheet.js";
import { sound } from "./sound.js";
import { isDemo, pocket, takeFromPocket } from "./store.js";

const BILLS = [500, 1000, 2000, 5000, 10000];

/** @param {Seat} seat */
export function openAcceptor(seat) {
  const status = html("p", { role: "status" });

  /** @param {Call} call */
  const insert = async (call) => {
    status.textContent = "";
    const reply = await seat.command(() => call);
    const credited = `${money(reply.amount ?? Number(call.amount ?? 0))} added to your credit.`;
    status.className = reply.refusal ? "refusal" : "win";
    status.textContent = reply.refusal ?? credited;
    sound(reply.refusal ? "refusal" : "win");
    if (!reply.refusal) say(credited);
    return reply;
  };
  /** @param {string} typed */
  const redeem = async (typed) => {
    const number = typed.replace(/[\s-]/g, "");
    const { spent } = await insert({ kind: "voucher", number, attempt: Date.now() });
    if (spent) discard(number);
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
      button("", () => redeem(number), label),
      button(
        { "aria-label": `Throw away ${label}` },
        () => confirm(`Throw away ${label}?`) && discard(number),
        "×",
      ),
    ),
  );
  const tickets = html("div", "stubs", ...kept);
  const field = html("input", {
    id: "number",
    inputmode: "numeric",
    autocomplete: "off",
    maxlength: 40,
  });
  const label = html("label", { for: "number" }, "Validation number");
  const form = html("form", "", label, field, html("button", "key", "Redeem"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    void redeem(field.value);
  });

  const body = () => [
    ...(isDemo ? [html("h3", "", "Simulated bill acceptor"), html("div", "bills", ...bills)] : []),
    html("h3", "", "Voucher or claim ticket"),
    tickets,
    form,
    status,
  ];
  openSheet({ title: "Insert money", look: "acceptor", body, closeLabel: "Done" });
}

/**
 * @param {() => View} view
 * @param {(round: number) => Promise<string | null>} cashOut Gives any refusal.
 */
export function confirmCashOut(view, cashOut) {
  const status = html("p", { class: "refusal", role: "status" });
  const body = () => {
    const { credit, stacks } = view().player;
    const locked = stacks.filter((stack) => stack.locked);
    const freed = sum(stacks.map((stack) => (stack.locked ? 0 : stack.stake + stack.commission)));
    const rows = locked.map(({ spot, stake }) => [spotName(spot), money(stake)]);
    const riding = [
      html("h3", "", "These bets are locked"),
      grid(["Bet", "Stake"], rows),
      html("p", "", "They stay up and are still yours. A claim ticket collects whatever they win."),
    ];
    return [
      html("p", "amount", money(credit + freed)),
      html(
        "p",
        "",
        freed ? `Your credit, with ${money(freed)} of bets that come down.` : "Your credit.",
      ),
      ...(locked.length ? riding : []),
      status,
    ];
  };
  const confirm = async () => {
    key.disabled = true;
    status.textContent = await cashOut(view().table.round);
    key.disabled = !status.textContent;
  };
  const key = button("key lit", confirm, "Print Voucher");
  openSheet({
    title: "Cash out",
    look: "cash-out",
    body,
    followsDice: true,
    keys: [key],
    closeLabel: "Keep Playing",
  });
}
