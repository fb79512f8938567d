// Every refusal says why, and what would be accepted.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Floor, SEEDS } from "./floor.js";

test("a key or a bet that cannot work says why, and what can", () =>
  Floor.open(
    async (floor) => {
      const player = await floor.seat(2, 1, 7);
      const after = async (act, sentence) => {
        await act;
        assert.equal(await player.read("#message"), sentence);
      };
      const [press, bet] = [player.press.bind(player), player.bet.bind(player)];

      await after(
        press("Repeat Bets"),
        "Nothing to repeat yet. Repeat Bets puts up the bets of your last roll.",
      );
      await after(press("Double Bets"), "There are no bets to double. Make a bet first.");
      await after(press("Clear Bets"), "There are no bets to clear.");
      await after(
        press("Undo"),
        "Nothing to undo. Undo steps back through the bets made since the last roll.",
      );
      await after(bet(10, "Come"), "Come goes up only while a point is on. Pass Line is open now.");
      await after(
        bet(500, "Hard 6", "Hard 6"),
        "The most on Hard 6 is $500. You are there already.",
      );
      await after(press("Double Bets"), "Nothing could go up. Skipped Hard 6 (over the maximum).");
      await after(
        bet(500, "Lay 4"),
        "That bet takes $500 plus commission, and your credit is $200.00. Insert money, or choose a smaller chip.",
      );
      await player.checkScreen("refusal");
      await press("Clear Bets");

      // The twelve is barred, and then the point is 4.
      await bet(10, "Don’t Pass");
      await player.roll();
      await bet(10, "Pass Line", "Don’t Pass");
      await player.roll();
      await after(
        press("Double Bets"),
        "Line bets, their odds and travelled come bets are not doubled. Make another bet first.",
      );
      await after(press("Repeat Bets"), "Nothing to repeat: no bet of your last roll is missing.");
      await after(
        bet(25, "Pass Line Odds"),
        "The most on Pass Line Odds is $20, for that flat bet. Up to $20 more will fit.",
      );
      await after(
        bet(25, "Don’t Pass Odds", "Don’t Pass Odds"),
        "The most on Don’t Pass Odds is $40, for that flat bet. Up to $15 more will fit.",
      );
      // What the sentence offers is exactly what the table takes.
      await bet(5, "Don’t Pass Odds", "Don’t Pass Odds", "Don’t Pass Odds");
      await after(
        bet(1, "Don’t Pass Odds"),
        "The most on Don’t Pass Odds is $40, for that flat bet. You are there already.",
      );
      await after(
        press("Clear Bets", "Clear Bets"),
        "All your bets are locked until the dice decide them.",
      );
      await after(
        press("Repeat Bets"),
        "Nothing could go up. Skipped Don’t Pass (only on a come-out).",
      );
      await bet(500, "Field");
      await after(
        press("Double Bets"),
        "Doubling takes $500, and your credit is $190.00. Insert money, or press one stack.",
      );

      // A number that is turned down gives way to the next.
      await press("Insert Money");
      const field = player.page.getByLabel("Validation number");
      await field.fill("1".repeat(18));
      await press("Redeem", "4", "2");
      assert.equal(await field.inputValue(), "42");
    },
    { seed: SEEDS.classic },
  ));
