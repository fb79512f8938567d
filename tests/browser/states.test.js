// What staff and the rules do to a seat: handpays, tilts, pauses, closes, new pays and cash-outs.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Floor, SEEDS } from "./floor.js";

const BUBBLE = readFileSync(new URL("../../rules/bubble.toml", import.meta.url), "utf8");
const CLASSIC = { seed: SEEDS.classic };

/** The first roll is a twelve, at 30 to 1. The first player has the dice. */
async function winHandpays(floor, ...seats) {
  const players = [];
  for (const seat of seats) {
    const player = await floor.seat(2, seat, 2);
    await player.bet(100, "Boxcars");
    await player.bet(10, "Place 6");
    players.push(player);
  }
  await players[0].key("Roll").click();
  for (const player of players) await player.reachRound(2);
  return players;
}

test("a handpay holds a seat until staff pay it, key it to credit, or its player leaves with a slip", () =>
  Floor.open(async (floor) => {
    const [keyed, paid, leaver] = await winHandpays(floor, 1, 2, 3);
    await keyed.see("#sheet.handpay", "$3,100.00Handpay No. 1");
    await keyed.checkScreen("handpay");
    await keyed.press("See My Bets");
    await keyed.bet(10, "Field");
    assert.match(await keyed.read("#message"), /has to be paid by an attendant/);
    assert.equal(await keyed.read("#roll-why"), "Wait for your handpay.");
    await keyed.checkScreen("handpay-banner");
    await keyed.onStack("Place 6", "Take Down");
    assert.equal(await keyed.read("#credit"), "$100.00");
    await keyed.press("Help");
    await keyed.see("#sheet", "A win of $2,000 or more");
    await keyed.checkScreen("help");
    await keyed.press("Close");

    await floor.staff.payHandpay(2, 1, true);
    await keyed.see("#message", "Your handpay of $3,100.00 was added to your credit.");
    await keyed.bet(10, "Field");
    assert.deepEqual(
      [await keyed.read("#credit"), await keyed.page.locator("#banner").isVisible()],
      ["$3,190.00", false],
    );

    await paid.page.reload();
    await paid.see("#sheet.handpay", "Handpay No. 2");
    await floor.staff.payHandpay(2, 2, false);
    await paid.see("#message", "was paid in cash.");
    assert.deepEqual(
      [await paid.read("#credit"), await paid.page.locator("#sheet").isVisible()],
      ["$90.00", false],
    );

    await leaver.press("See My Bets", "Cash Out");
    await leaver.key("Print Voucher").click();
    await leaver.see(".ticket", /Handpay slip\$3,100\.00.*HandpayNo\. 3Session3/);
    await leaver.checkScreen("handpay-slip");
    await leaver.page.reload();
    await leaver.see(".ticket", "Handpay slip");
  }, CLASSIC));

test("a seat tilts alone, and a table pauses, plays out its hand and closes", () =>
  Floor.open(async (floor) => {
    const [player, neighbour] = [await floor.seat(1, 1, 1), await floor.seat(1, 2, 1)];
    await floor.staff.tiltSeat(1, 2, "A bill is jammed in the acceptor.");
    await neighbour.see("#notice", /This seat is stopped.*A bill is jammed/s);
    await neighbour.press("Call Attendant");
    await neighbour.checkScreen("seat-tilt");
    await player.bet(10, "Pass Line", "Place 5", "Place 9");
    await player.roll();
    await floor.staff.clearSeat(1, 2);
    await neighbour.page.locator("#notice").waitFor({ state: "hidden" });

    await floor.staff.setStatus(1, "paused");
    await player.see("#banner", "Table paused");
    await player.bet(10, "Field");
    assert.equal(
      await player.read("#message"),
      "This table is paused. You can take bets down or cash out.",
    );
    await player.checkScreen("paused");
    await player.onStack("Place 9", "Take Down");
    assert.equal(await player.read("#credit"), "$80.00");

    await floor.staff.setStatus(1, "closing");
    await player.see("#banner", "Table closing");
    // The place bet comes back at once, and only the line bet is played out.
    await player.see("#message", "$10.00 of bets refunded.");
    await player.see("#credit", "$90.00");
    await player.checkScreen("closing");
    while ((await player.read("#puck")) === "ON") await player.roll();
    await player.see("#message", "You win $10.00.");
    await player.see("#banner", "Table closed");
    assert.deepEqual([await player.read("#credit"), await player.stacks()], ["$110.00", []]);
    await player.checkScreen("closed");
    await (await floor.visit()).see(".card .state", "This table is closed");

    await floor.staff.setStatus(1, "open");
    await player.see("#phase", "Place your bets");
    await player.bet(10, "Field");
    assert.equal(await player.read("#total-bet"), "$10.00");
  }));

test("new pays wait for the hand, and then redraw the felt and the pay tables", () =>
  Floor.open(async (floor) => {
    const player = await floor.seat(1, 1, 1);
    const terms = () => player.key("Bet Boxcars").getAttribute("aria-description");
    await player.bet(10, "Pass Line", "Place 5");
    await player.roll();
    assert.match(await terms(), /30 to 1/);

    await floor.staff.changeRules(1, BUBBLE.replace('twelve = "30:1"', 'twelve = "29:1"'));
    await player.see("#banner", "Pays are changing");
    await player.bet(10, "Field");
    assert.match(await player.read("#message"), /^The pays are about to change/);
    await player.checkScreen("changing");
    while ((await player.page.locator("#history li").count()) < 3) await player.roll();
    const reloaded = player.page.waitForEvent("load");
    await player.key("Roll").click();
    await reloaded;

    await player.see("#message", "You win $10.00. New rules: see Help. $10.00 of bets refunded.");
    assert.match(await terms(), /29 to 1/);
    assert.equal(await player.read("#credit"), "$110.00");
    await player.checkScreen("changed");
    await player.press("Help", "Pay tables");
    await player.see("#sheet tr", /Boxcars29 to 1/);
  }));

test("a seat that staff cash out says so, and where the money went", () =>
  Floor.open(async (floor) => {
    const [byVoucher, byHand] = [await floor.seat(1, 1, 1), await floor.seat(1, 2, 2)];
    await floor.staff.cashOutFor(1, 1, false);
    await byVoucher.see(
      "#sheet",
      /An attendant has cashed this seat out.*Cash-out voucher.*\$100\.00/,
    );
    await floor.staff.cashOutFor(1, 2, true);
    await byHand.see("#sheet", "An attendant has cashed this seat out.$200.00Paid in cash.");
    await byHand.checkScreen("cashed-out");
    await byHand.key("Done").click();
    await byHand.stool(1, "Seat 2, free").waitFor();
  }));
