// A receipt, saved from the seat and checked offline.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { Floor } from "./floor.js";

const boxman = (words, input) => execFileSync(process.env.BOXMAN, words, { input }).toString();

test("a saved receipt verifies against the floor's keys, and the ledger extends it", () =>
  Floor.open(async (floor) => {
    const keys = boxman(["checkpoint", floor.data]);
    const player = await floor.seat(1, 1, 1);
    await player.bet(10, "Pass Line");
    await player.roll();
    await player.bet(10, "Buy 4", "Buy 4");
    await player.roll();
    await player.press("Payouts");
    await player.checkAccessibility();

    const saving = player.page.waitForEvent("download");
    await player.page.getByRole("button", { name: "Save a Receipt for round 2" }).click();
    const download = await saving;
    assert.equal(download.suggestedFilename(), "receipt-table-1-round-2.json");
    assert.match(await player.read("#sheet .receipt"), /Saved as receipt-table-1-round-2/);

    const file = await download.path();
    assert.match(
      boxman(["verify-receipt", file, "--trust", "-"], keys),
      /on buy-4.*No more bets.*2-2, a total of 4.*buy-4 wins \$39\.00.*you trust.*PASSED/s,
    );
    assert.match(boxman(["audit", floor.data, "--since", file]), /checkpoints held: 1.*PASSED/s);
  }));
