// A page that has fallen behind: a stalled link, a second tab, an upgrade, a sheet left open.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Floor } from "./floor.js";
import { stopClock } from "./player.js";
import { Wire } from "./wire.js";

test("a stalled link says so within a second of a tap, and only that tap happens later", () =>
  Floor.open(async (floor) => {
    const wire = new Wire();
    const prepare = (page) => stopClock(page).then(() => wire.prepare(page));
    const player = await floor.visit({ prepare });
    const notice = () => player.page.locator("#notice:visible h2").allTextContents();

    // In the lobby, a second tap takes no second seat.
    await player.stool(1, "Seat 1, free").waitFor();
    wire.stall();
    for (const seat of [1, 8]) await player.stool(1, `Seat ${seat},`).click();
    await player.wait(1000);
    assert.equal(await player.read("#lobby-message"), "Waiting for the table…");
    wire.flow();
    await player.idle();
    assert.deepEqual(await player.page.locator("#seats .taken").allTextContents(), ["1"]);
    await player.insertBills(1);

    // Taps that are only quick all count, and just the first is raised to the minimum.
    await player.press("$1 chip");
    wire.stall();
    for (const key of ["Bet Place 4", "Bet Place 4"]) await player.key(key).click();
    wire.flow();
    await player.idle();
    assert.deepEqual(await player.stacks(), ["Place 4, $11, auto off"]);
    await player.press("Clear Bets", "$10 chip");

    wire.stall();
    for (const key of ["Bet Field", "Bet Yo", "Roll"]) await player.key(key).click({ force: true });
    assert.deepEqual(await notice(), []);
    await player.wait(1000);
    assert.deepEqual(await notice(), ["Waiting"]);
    await player.key("Double Bets").click({ force: true });
    assert.match(await player.read("#message"), /^The seat is waiting\./);
    await player.page.clock.resume();
    await player.checkScreen("waiting");
    wire.flow();
    await player.idle();
    assert.deepEqual([await notice(), await player.stacks()], [[], ["Field, $10"]]);
    assert.match(await player.read("#message"), /your later taps were not sent/);
    assert.equal(await player.page.locator("#history b").count(), 0);

    // With no tap at all, and behind a sheet.
    await player.press("Insert Money");
    wire.stall();
    await player.see("#sheet .link", /Waiting|Offline/);
    await player.key("$20 bill").click();
    await player.see("#sheet [role=status]", "nothing was sent");
    await player.checkScreen("waiting-sheet");
    wire.flow();
    await player.page.locator('[data-link="online"]').waitFor();
    assert.deepEqual(
      [await player.read("#sheet [role=status]"), await player.read("#credit")],
      ["", "$90.00"],
    );
  }));

test("a second tab takes the seat over, and the first can take it back", () =>
  Floor.open(async (floor) => {
    const first = await floor.seat(1, 1, 1);
    await first.bet(10, "Field");
    const second = await floor.duplicate(first);
    await first.see("#sheet", "being played in another tab");
    await first.page.keyboard.press("Escape");
    await first.page.keyboard.press("r");
    await first.checkScreen("other-tab");
    await second.idle();
    await second.bet(10, "Yo");

    await first.key("Play Here").click();
    await second.see("#sheet", "being played in another tab");
    await first.see("#total-bet", "$20.00");
    await first.press("Cash Out");
    await first.key("Print Voucher").click();
    await first.see(".ticket", "$100.00");
    await first.key("Done").click();
    await first.stool(1, "Seat 1, free").waitFor();
    await second.key("Play Here").click();
    await second.stool(1, "Seat 1, free").waitFor();
  }));

test("a command that another screen got in ahead of is refused in plain words", () =>
  Floor.open(async (floor) => {
    const wire = new Wire();
    const prepare = (page) => stopClock(page).then(() => wire.prepare(page));
    const player = await floor.seat(1, 1, 1, { prepare });
    const storageState = await player.page.context().storageState();
    const other = await floor.visit({ storageState });
    await other.sit(1, 1);

    wire.stall();
    await player.key("Bet Field").click();
    await other.bet(10, "Yo");
    wire.flow();
    await player.see("#message", /^Another screen used this seat at the same moment/);
    await player.see("#total-bet", "$10.00");
    await player.bet(10, "Field");
    assert.deepEqual(await player.stacks(), ["Field, $10", "Yo, $10"]);
  }));

test("a page loads again when its server has another edition of it", () =>
  Floor.open(async (floor) => {
    const wire = new Wire();
    const player = await floor.seat(1, 1, 1, { prepare: wire.prepare });
    const reloaded = player.page.waitForEvent("load");
    wire.alter = (message) => {
      wire.alter = (later) => later;
      return { ...message, value: { ...message.value, edition: "next" } };
    };
    await reloaded;
    await player.see("#credit", "$100.00");
  }));

test("the question before a cash-out follows the money, and a refusal ends with its cause", () =>
  Floor.open(async (floor) => {
    const player = await floor.seat(1, 1, 1);
    await player.bet(25, "Place 5");
    await floor.staff.setStatus(1, "paused");
    await player.see("#banner", "Table paused");
    await player.bet(10, "Field");
    assert.match(await player.read("#message"), /^This table is paused/);
    await floor.staff.setStatus(1, "open");
    await player.page.locator("#banner").waitFor({ state: "hidden" });
    assert.equal(await player.read("#message"), "");

    await player.press("Cash Out");
    await player.see("#sheet", "Your credit, with $25.00 of bets that come down.");
    await floor.staff.setStatus(1, "closing");
    await player.see("#sheet", "$100.00Your credit.");
  }));
