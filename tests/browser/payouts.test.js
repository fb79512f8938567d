// Every line of Payouts adds up to what the meters did.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Floor, SEEDS } from "./floor.js";

const CLASSIC = readFileSync(new URL("../../rules/classic.toml", import.meta.url), "utf8");
const cents = (text) => Number(text.replace("−", "-").replace(/[^\d-]/g, ""));

/** Rolls, and gives the rows of that roll's table, having held them to the meters. */
async function rollAndRead(player, handpay = 0) {
  const [credit, bets] = (await player.meters()).map(cents);
  const said = await player.roll();
  const [creditAfter, betsAfter] = (await player.meters()).map(cents);
  if (handpay) await player.press("See My Bets");
  await player.press("Payouts");
  const table = player.page.locator("#sheet table").first();
  const rows = await table
    .locator("tbody tr, tfoot tr")
    .evaluateAll((all) => all.map((row) => [...row.children].map((cell) => cell.textContent)));
  const figures = rows.map((row) => row.slice(2).map(cents));
  const totals = figures.pop();
  assert.deepEqual(
    totals.map((_, column) => figures.reduce((sum, row) => sum + row[column], 0)),
    totals,
  );
  const gain = creditAfter + betsAfter + handpay - credit - bets;
  assert.deepEqual(totals, [gain, creditAfter - credit, ...(handpay ? [handpay] : [])]);
  return { said, rows };
}

test("Payouts counts commission, and adds up to the credit", () =>
  Floor.open(
    async (floor) => {
      // A Buy that stays up pays its commission again with each win.
      await floor.staff.changeRules(2, CLASSIC.replace(/(\[buy\][^[]*stays-up = )false/, "$1true"));
      const player = await floor.seat(2, 1, 3);
      await player.bet(10, "Don’t Pass", "Field");
      await rollAndRead(player);
      await player.press("Close");
      await player.bet(25, "Buy 4", "Lay 4", "Lay 10", "Buy 10");
      for (let rolls = 0; rolls < 3; rolls++) {
        await rollAndRead(player);
        await player.press("Close");
      }

      const { said, rows } = await rollAndRead(player);
      assert.equal(said, "Seven out. You win $12.50 less $0.62 commission and lose $52.50.");
      assert.deepEqual(rows, [
        ["Buy 4", "$25.00 lost, with the $1.25 commission paid when placing.", "−$26.25", "$0.00"],
        ["Buy 10", "$25.00 lost, with the $1.25 commission paid when placing.", "−$26.25", "$0.00"],
        [
          "Lay 10",
          "$25.00 at 1 to 2 is $12.50. Less the $0.62 commission paid when placing: +$11.88. The $25.00 stake comes back.",
          "+$11.88",
          "+$37.50",
        ],
        ["In all", "", "−$40.62", "+$37.50"],
      ]);
      await player.checkAccessibility();
    },
    { seed: SEEDS.classic },
  ));

test("Payouts adds up to the handpay", () =>
  Floor.open(
    async (floor) => {
      const player = await floor.seat(2, 1, 2);
      await player.bet(100, "Boxcars");
      await player.bet(10, "Field", "Pass Line", "Don’t Pass");
      const { said, rows } = await rollAndRead(player, 313_000);
      assert.equal(
        said,
        "Twelve, craps. You win $3,020.00 and lose $10.00. Handpay, stakes included: $3,130.00.",
      );
      assert.deepEqual(rows.at(-1), ["In all", "", "+$3,010.00", "+$10.00", "+$3,130.00"]);
      assert.match(await player.read("#banner"), /Handpay \$3,130\.00/);
      await player.checkScreen("payouts");
    },
    { seed: SEEDS.classic },
  ));
