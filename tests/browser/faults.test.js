// Reloads, broken links, a killed server and a tilt.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Floor } from "./floor.js";
import { Wire } from "./wire.js";

async function screenOf(player) {
  await player.idle();
  const parts = ["#puck", "#history", "#total"].map((part) => player.read(part));
  return Promise.all([player.meters(), player.stacks(), ...parts]);
}

test("a reload or a killed server brings back the same hand, and nothing is bet meanwhile", () =>
  Floor.open(async (floor) => {
    const player = await floor.seat(1, 1, 1);
    await player.bet(10, "Pass Line");
    await player.roll();
    await player.bet(10, "Come", "Place 4");
    await player.roll();
    const before = await screenOf(player);
    assert.deepEqual(before[0], ["$88.00", "$30.00", "$18.00"]);

    await player.page.reload();
    assert.deepEqual(await screenOf(player), before);
    await player.page.goto(floor.address);
    await player.stool(1, "Seat 1, yours").click();
    assert.deepEqual(await screenOf(player), before);

    await floor.kill();
    await player.see("#notice:visible", "Offline");
    await player.press("Double Bets", "Roll");
    assert.equal(await player.read("#message"), "The seat is offline. Try again when it is back.");
    await player.checkAccessibility();
    await floor.start();
    await player.page.locator("#notice").waitFor({ state: "hidden" });
    assert.deepEqual(await screenOf(player), before);
    assert.equal(await player.read("#message"), "Back online.");
    assert.equal(await player.roll(), "Easy four. You win $28.00.");
  }));

test("a bet whose answer is lost is sent again, and made once", () =>
  Floor.open(async (floor) => {
    const wire = new Wire();
    const player = await floor.seat(1, 1, 1, { prepare: wire.prepare });
    const restart = () => floor.kill().then(() => floor.start());
    const mishaps = { Field: () => wire.cut(), Yo: () => player.page.reload(), Horn: restart };
    for (const [spot, mishap] of Object.entries(mishaps)) {
      wire.bets = [];
      const lost = wire.loseAnswer();
      await player.key(`Bet ${spot}`).click();
      await lost;
      await mishap();
      await player.idle();
      assert.ok(wire.bets.length > 1);
      assert.deepEqual(wire.bets.at(-1), wire.bets[0]);
    }
    assert.deepEqual(await player.stacks(), ["Field, $10", "Horn, $10", "Yo, $10"]);
    assert.deepEqual(await player.meters(), ["$70.00", "$30.00", "$0.00"]);
  }));

test("rolls that a closed page missed are in its payouts when it comes back", () =>
  Floor.open(async (floor) => {
    const [away, other] = [await floor.seat(1, 1, 1), await floor.seat(1, 2, 1)];
    await other.bet(10, "Pass Line");
    await away.bet(10, "All Small");
    await away.page.goto("about:blank");
    for (let rolls = 0; rolls < 4; rolls++) await other.roll();
    await other.bet(10, "Pass Line");
    await other.roll();
    await away.page.goBack();
    await away.reachRound(6);
    await away.press("Payouts");
    assert.match(await away.read("#sheet"), /Round 5: 3 \+ 4 = 7.*All Small\$10\.00 lost/);
  }));

test("a seat held on another floor at this address is neither claimed nor forgotten", () =>
  Floor.open(async (floor) => {
    const player = await floor.seat(1, 1, 1);
    await floor.kill();
    await floor.start("another");
    await player.stool(1, "Seat 1, free").waitFor();
    await floor.kill();
    await floor.start();
    await player.stool(1, "Seat 1, yours").click();
    await player.see("#credit", "$100.00");
  }));

// A demo has no way to make its dome fail, so the tilt is written into the server's view.
test("a tilt covers the felt, and the player can still call an attendant", () =>
  Floor.open(async (floor) => {
    const wire = new Wire();
    const player = await floor.seat(1, 1, 1, { prepare: wire.prepare });
    await player.bet(10, "Field");
    wire.alter = (message) => {
      if (message.value?.table) message.value.table.tilt = "dome-1, round 1: the dome is open";
      return message;
    };
    await player.see("#notice:visible", /Tilt.*the dome is open/s);
    await player.press("Double Bets", "Call Attendant");
    assert.equal(await player.read("#attendant"), "Cancel Call");
    assert.equal(await player.read("#roll-why"), "The table is stopped.");
    await player.checkAccessibility();

    wire.alter = (message) => message;
    await player.page.locator("#notice").waitFor({ state: "hidden" });
    assert.deepEqual(await player.stacks(), ["Field, $10"]);
  }));

test("a call that cannot be read gets an error, and the socket carries on", () =>
  Floor.open(async (floor) => {
    const { page } = await floor.visit();
    const answers = await page.evaluate(async () => {
      const { Link } = await import("/page/scripts/link.js");
      const link = new Link({ broke: () => console.error("The link broke.") });
      const calls = [
        { kind: "jackpot" },
        { kind: "tickets", token: "table-1.1.00" },
        { kind: "tables" },
      ];
      return Promise.all(
        calls.map((call) =>
          link.ask(call).then(
            ({ length }) => length,
            ({ message, cause }) => `${message} (${cause})`,
          ),
        ),
      );
    });
    assert.match(answers[0], /^The seat could not do that.*\(unknown variant `jackpot`/);
    assert.match(answers[1], /^This screen cannot do that.*\(this is not a token/);
    assert.equal(answers[2], 2);
  }));
