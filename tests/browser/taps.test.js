// Double taps. The page's clock is stopped, so a second tap is always inside the double tap's time.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Floor } from "./floor.js";
import { stopClock } from "./player.js";

const SCREEN = { prepare: stopClock, hasTouch: true };

async function centreOf(control) {
  const { x, y, width, height } = await control.boundingBox();
  return [x + width / 2, y + height / 2];
}

/** Taps twice on one place, the second time once `landed` says that the first has had its effect. */
async function doubleTap(player, control, landed = () => player.idle()) {
  const { touchscreen } = player.page;
  const place = Array.isArray(control) ? control : await centreOf(control);
  await touchscreen.tap(...place);
  await landed();
  await touchscreen.tap(...place);
  await rest(player);
}

async function rest(player) {
  await player.wait(600);
  if (await player.page.locator("#cabinet").isVisible()) await player.idle();
}

test("the second tap of a double tap reaches neither the felt nor another key", () =>
  Floor.open(async (floor) => {
    const player = await floor.visit(SCREEN);
    const { page } = player;
    const dialogs = () => page.locator("dialog[open]").count();
    await doubleTap(player, player.stool(1, "Seat 1,"));
    assert.equal(await player.read("#message"), "Welcome. Insert money to play.");

    await doubleTap(player, player.key("Insert Money"));
    await player.press("$100 bill");
    await doubleTap(player, player.key("Done"));
    assert.deepEqual([await player.stacks(), await dialogs()], [[], 0]);

    // Both are chips, though the first puts a stack under the finger.
    await doubleTap(player, player.key("Bet Place 6"));
    assert.deepEqual([await player.stacks(), await dialogs()], [["Place 6, $20, auto off"], 0]);

    await doubleTap(player, player.stack("Place 6"));
    await doubleTap(player, player.key("Close"));
    const besideMenu = await centreOf(player.key("Bet Boxcars"));
    await player.stack("Place 6").tap();
    await doubleTap(player, besideMenu);
    assert.deepEqual([await player.stacks(), await dialogs()], [["Place 6, $20, auto off"], 0]);
    await player.stack("Place 6").tap();
    await doubleTap(player, player.key("Take Down"));
    assert.deepEqual([await player.stacks(), await player.read("#credit")], [[], "$100.00"]);

    await player.bet(10, "Pass Line", "Place 5");
    await player.press("Help");
    await doubleTap(player, player.key("Close"));
    await doubleTap(player, player.key("Double Bets"));
    await doubleTap(player, player.key("Call Attendant"));
    await doubleTap(player, page.getByRole("switch", { name: /Come odds/ }));
    await doubleTap(player, player.key("Roll"), () => player.reachRound(2));
    assert.deepEqual(await player.stacks(), ["Pass Line, $10, locked", "Place 5, $20"]);
    assert.equal(await player.read("#attendant"), "Cancel Call");
    assert.equal(await page.getByRole("switch", { checked: true }).count(), 1);
    assert.equal(await page.locator("#history b").count(), 1);

    // The same with a mouse, and on a keyboard, where the focus goes back to the spot.
    await player.press("Statistics");
    await player.key("Close").dblclick();
    await rest(player);
    await player.stack("Place 5").focus();
    for (const key of ["Enter", "Enter", "Tab", "Tab", "Enter", "Enter", "r", "r"]) {
      await page.keyboard.press(key);
      await player.idle();
    }
    await player.reachRound(3);
    assert.deepEqual(await player.meters(), ["$90.00", "$10.00", "$0.00"]);
    assert.equal(await page.locator("#history b").count(), 2);
  }));

test("a double tap neither puts a ticket away nor redeems the next one", () =>
  Floor.open(async (floor) => {
    const player = await floor.visit(SCREEN);
    const { page } = player;
    for (const bill of ["$20 bill", "$50 bill"]) {
      await player.sit(1, 1);
      await player.press("Insert Money", bill, "Done", "Cash Out");
      await doubleTap(player, player.key("Print Voucher"), () => player.see(".ticket", "Voucher"));
      await doubleTap(player, player.key("Print"));
      assert.equal(await page.locator(".ticket .reprint").count(), 0);
      await doubleTap(player, player.key("Done"), () => player.stool(1, "Seat 1, free").waitFor());
      assert.equal(await page.locator("#lobby").isVisible(), true);
    }

    await player.sit(1, 1);
    await player.press("Insert Money");
    await doubleTap(player, player.key("Voucher $20.00"));
    assert.deepEqual(
      [await player.read("#credit"), await player.read("#sheet [role=status]")],
      ["$20.00", "$20.00 added to your credit."],
    );
  }));
