// Cashing out, the papers that it prints, and putting them in again.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Floor } from "./floor.js";

/** Reads interleaved 2 of 5 by its weights, which is not how the page writes it. */
async function scan(ticket) {
  const edges = await ticket
    .locator(".barcode rect")
    .evaluateAll((bars) =>
      bars.flatMap(({ x, width }) => [x.baseVal.value, x.baseVal.value + width.baseVal.value]),
    );
  const wide = edges.slice(1).map((edge, at) => Number(edge - edges[at] > 1));
  assert.deepEqual(
    [wide.splice(0, 4), wide.splice(-3)],
    [
      [0, 0, 0, 0],
      [1, 0, 0],
    ],
  );
  const digit = (first) =>
    [1, 2, 4, 7, 0].reduce((sum, weight, at) => sum + weight * wide[first + 2 * at], 0) % 11;
  return Array.from(
    { length: wide.length / 10 },
    (_, at) => `${digit(10 * at)}${digit(10 * at + 1)}`,
  ).join("");
}

async function redeem(player, number) {
  await player.page.getByLabel("Validation number").fill(number);
  await player.press("Redeem");
  return player.read("#sheet [role=status]");
}

test("Cash Out lists the locked bets, and prints a voucher and a claim ticket that each pay once", () =>
  Floor.open(async (floor) => {
    const leaver = await floor.seat(1, 1, 2);
    const { page } = leaver;
    await leaver.bet(10, "Pass Line");
    await leaver.roll();
    await leaver.bet(25, "Place 8");
    await leaver.press("Cash Out", "Keep Playing", "Cash Out");
    assert.match(await leaver.read("#sheet"), /\$190\.00.*locked.*Pass Line\$10\.00/);
    await leaver.checkAccessibility();
    // With no bet of a seated player's up, the table would roll on its timer.
    const stayer = await floor.seat(1, 2, 1);
    await stayer.bet(10, "Place 9");
    await leaver.key("Print Voucher").click();

    const [voucher, claim] = ["Cash-out voucher", "Claim ticket"].map((name) =>
      page.getByRole("article", { name }),
    );
    const printed = await voucher.textContent();
    assert.match(
      printed,
      /Boxman Casino · demo.*\$190\.00one hundred ninety dollars and zero cents/,
    );
    assert.match(printed, /Table 1, seat 1VoucherNo\. 1Issued.*Expires/);
    const [issued, expires] = await voucher
      .locator("time")
      .evaluateAll((all) => all.map((time) => Date.parse(time.dateTime)));
    assert.equal((expires - issued) / 86_400_000, 180);
    assert.match(await claim.textContent(), /Pass Line \$10/);
    const numbers = [await scan(voucher), await scan(claim)];
    const inDigits = await page.locator(".ticket .number").allTextContents();
    assert.deepEqual(
      inDigits.map((number) => number.replaceAll("-", "")),
      numbers,
    );
    await leaver.checkAccessibility();

    for (const key of ["Escape", "Escape", "Escape"]) await page.keyboard.press(key);
    await page.mouse.click(2, 2);
    assert.ok(await voucher.isVisible());
    await page.reload();
    assert.equal(await voucher.textContent(), printed);
    const printing = await page.evaluateHandle(() => {
      const asked = new Promise((resolve) => addEventListener("beforeprint", () => resolve(true)));
      return { asked };
    });
    await leaver.key("Print").click();
    assert.ok(await printing.evaluate(({ asked }) => asked));
    await page.emulateMedia({ media: "print" });
    assert.deepEqual(
      [await voucher.isVisible(), await page.locator("#felt").isVisible()],
      [true, false],
    );
    await page.emulateMedia({ media: "screen" });
    assert.equal(await voucher.textContent(), printed);
    await leaver.key("Print").click();
    await leaver.see(".ticket .reprint", "Reprint 1");
    await leaver.checkScreen("reprint");
    await leaver.key("Done").click();

    await stayer.press("Insert Money");
    assert.equal(await redeem(stayer, "12"), "A validation number has 18 digits.");
    assert.match(await redeem(stayer, numbers[1]), /^That claim ticket's bets are still riding/);
    assert.equal(await redeem(stayer, inDigits[0]), "$190.00 added to your credit.");
    assert.equal(await redeem(stayer, numbers[0]), "That voucher has already been paid.");
    await stayer.press("Done");
    assert.equal(await stayer.read("#credit"), "$280.00");
    while ((await stayer.read("#puck")) === "ON") await stayer.roll();

    await leaver.sit(2, 1);
    await leaver.press("Insert Money", "Claim ticket, Table 1");
    await leaver.see("#sheet [role=status]", "bets won, and came to $20.00.");
    await leaver.checkAccessibility();
    page.once("dialog", (question) => question.accept());
    await leaver.press("Throw away Voucher $190.00", "Done", "Insert Money");
    assert.equal(await page.locator(".stub").count(), 0);
    await leaver.see("#credit", "$20.00");
  }));

test("a player with nothing leaves the seat free", () =>
  Floor.open(async (floor) => {
    const player = await floor.seat(1, 4, 0);
    await player.key("Leave Seat").click();
    await player.stool(1, "Seat 4, free").waitFor();
    await player.checkAccessibility();
  }));
