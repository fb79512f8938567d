// A hand of each game, played by clicking. Every amount is worked out by hand from the rules.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Floor, SEEDS } from "./floor.js";

test("a hand of bubble craps pays to the cent, and shows its arithmetic", () =>
  Floor.open(async (floor) => {
    const player = await floor.seat(1, 1, 3);
    await player.bet(5, "Pass Line", "Place 6", "All Small");
    assert.deepEqual(await player.stacks(), [
      "All Small, $5",
      "Pass Line, $10",
      "Place 6, $10, auto off",
    ]);
    assert.equal(await player.stack("Place 6").locator(".lammer").textContent(), "AUTOOFF");

    assert.equal(await player.roll(), "Easy six. The point is 6.");
    assert.equal(await player.read('[data-number="6"] #puck'), "ON");
    await player.drag(25, player.stack("Pass Line"));
    await player.bet(10, "Come", "Buy 4", "Buy 4");
    await player.bet(1, "Hard 4", "Horn");
    assert.deepEqual(await player.meters(), ["$218.00", "$82.00", "$0.00"]);

    // Buy: $40 less $1. Hard 4: $7.
    assert.equal(await player.roll(), "Hard four. You win $46.00 and lose $1.00.");
    await player.drag(5, player.stack("Come 4"));
    assert.deepEqual(await player.stacks(), [
      "All Small, $5, locked",
      "Buy 4, $20",
      "Come 4, $10, locked",
      "Come Odds 4, $5",
      "Hard 4, $1",
      "Pass Line Odds, $25",
      "Pass Line, $10, locked",
      "Place 6, $10",
    ]);
    const lit = player.page.locator('[data-spot="small"] .lit');
    assert.deepEqual(await lit.allTextContents(), ["4", "6"]);

    // Come: $10. Its odds: $10. Buy: $39.
    assert.equal(await player.roll(), "Easy four. You win $59.00 and lose $1.00.");
    // Pass: $10. Its odds: $30. Place: $11.66.
    assert.equal(await player.roll(), "Easy six, a winner. The point is made. You win $51.66.");
    assert.deepEqual(await player.meters(), ["$419.66", "$35.00", "$51.66"]);

    // The numbers are off on a come-out, so this seven takes only the bonus bet.
    await player.bet(10, "Pass Line");
    assert.equal(await player.roll(), "Seven, a front line winner. You win $10.00 and lose $5.00.");
    assert.deepEqual(await player.stacks(), ["Buy 4, $20, auto off", "Place 6, $10, auto off"]);
    assert.deepEqual(await player.meters(), ["$429.66", "$30.00", "$10.00"]);
    assert.equal(await lit.count(), 0);
    assert.deepEqual(await player.page.locator("#history b").allTextContents(), [..."76446"]);

    await player.press("Payouts");
    const payouts = await player.read("#sheet");
    assert.ok(payouts.includes("$10.00 at 7 to 6 is $11.6666…, rounded down: $11.66."));
    assert.ok(payouts.includes("$20.00 at 2 to 1 is $40.00, less $1.00 commission: $39.00."));
    await player.checkAccessibility();

    await player.press("Close", "Statistics");
    const counts = (name) =>
      player.page.getByRole("list", { name }).locator("small").allTextContents();
    assert.deepEqual(await counts("Totals"), [..."00202100000"]);
    assert.deepEqual(await counts("Faces"), [..."142300"]);
    await player.checkAccessibility();
  }));

test("a hand of classic craps pays to the cent, on both sides", () =>
  Floor.open(
    async (floor) => {
      const player = await floor.seat(2, 3, 3);
      assert.equal(await player.read("#shooter"), "You have the dice");
      await player.bet(10, "Pass Line", "Don’t Pass");
      await player.bet(1, "Horn High 12", "Hop 6-6");

      // Horn High: two fifths at 30 to 1, less three fifths, is $11.40. Hop: $30. The 12 is barred.
      assert.equal(await player.roll(), "Twelve, craps. You win $41.40 and lose $10.00.");
      assert.deepEqual(await player.meters(), ["$331.40", "$0.00", "$41.40"]);

      await player.bet(10, "Don’t Pass");
      assert.equal(await player.roll(), "Easy four. The point is 4.");
      await player.bet(10, "Don’t Pass Odds", "Don’t Come", "Big 8", "Place 9", "Lay 10", "Lay 10");
      // The lay costs 5% of the $10 that it would win.
      assert.deepEqual(await player.meters(), ["$260.90", "$70.50", "$41.40"]);
      await player.checkAccessibility();

      assert.equal(await player.roll(), "Nine. You win $14.00.");
      await player.drag(5, player.stack("Don’t Come 9"));
      assert.equal(await player.roll(), "Easy eight. You win $10.00.");
      // Don't Pass $10 and its odds $5, Don't Come $10 and its odds $3.33, Lay $10. Big 8 loses.
      assert.equal(
        await player.roll(),
        "Seven out. You win $38.33 less $0.50 commission and lose $10.00.",
      );
      assert.deepEqual(await player.meters(), ["$383.23", "$0.00", "$38.33"]);
      assert.equal(await player.read("#puck"), "OFF");

      await player.press("Payouts");
      await player.see(
        "#sheet",
        "2/5 of $1.00 at 30 to 1 is $12.00, less the $0.60 that lost: $11.40",
      );
    },
    { seed: SEEDS.classic },
  ));

test("the dice pop, then the chips move, and only then does the credit change", () =>
  Floor.open(async (floor) => {
    const player = await floor.seat(1, 1, 1, { reducedMotion: "no-preference" });
    await player.bet(10, "Field", "Pass Line");
    await player.roll();
    await player.bet(10, "Field", "Come", "Any 7");

    const story = await player.page.evaluateHandle(() => {
      const seen = [];
      const text = (id) => document.getElementById(id).textContent;
      new MutationObserver(() => {
        const flying = document.querySelectorAll("#air .flying").length;
        const now = `${text("phase")}, dice ${text("total") || "up"}, ${flying} flying, ${text("credit")}`;
        if (now !== seen.at(-1)) seen.push(now);
      }).observe(document.body, { subtree: true, childList: true });
      return seen;
    });
    await player.roll();

    // The field's payout, the losing Any 7 and the travelling come bet.
    const moments = [
      "No more bets, dice up, 0 flying, $50.00",
      "No more bets, dice 4, 3 flying, $50.00",
      "Place your bets, dice 4, 0 flying, $60.00",
    ];
    assert.deepEqual(
      (await story.jsonValue()).filter((now) => moments.includes(now)),
      moments,
    );
    await player.page
      .getByRole("img", { name: "The dice show 2 and 2" })
      .waitFor({ state: "attached" });
  }));

test("each die comes to rest with its recorded face on top", () =>
  Floor.open(async (floor) => {
    const player = await floor.seat(1, 1, 2);
    const pipsOnTop = (cube) => {
      const turn = (element) => new DOMMatrix(getComputedStyle(element).transform);
      const height = (side) => turn(cube).multiply(turn(side)).m43;
      const [top] = [...cube.children].sort((a, b) => height(b) - height(a));
      return top.querySelectorAll("circle").length;
    };
    for (const dice of ["24", "22", "31", "24", "34", "54", "16"]) {
      await player.bet(1, "Any Craps");
      await player.roll();
      const cubes = await player.page.locator(".cube").all();
      assert.equal(
        (await Promise.all(cubes.map((cube) => cube.evaluate(pipsOnTop)))).join(""),
        dice,
      );
    }
  }));
