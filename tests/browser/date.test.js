// Two people confirm the date in the console, and go back from it when it turns out wrong.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Clerk } from "./console-clerk.js";
import { Floor } from "./floor.js";

const CONFIRMED = "The date is confirmed. Everybody has to log in again.";

/** Starts the floor with its clock so many hours ahead, and has both managers give it that date. */
async function giveDate(floor, hours, expected) {
  await floor.kill();
  await floor.start("floor", `+${hours}h`);
  const one = await Clerk.welcome(floor, floor.printed["manager-1"]);
  const other = await Clerk.welcome(floor, floor.printed["manager-2"]);
  await one.see("#doubt", "The date is in doubt.");
  await one.open("Date");
  await one.check();
  await one.fill({ "Today's date": "2020-02-02" });
  await one.press("Propose this date");
  await one.see("main", "The floor's clock does not say 2020-02-02.");
  const today = new Date(Date.now() + hours * 3_600_000).toISOString().slice(0, 10);
  await one.fill({ "Today's date": today });
  assert.match(await one.act("Propose this date"), /^Proposed/);
  await other.page.goto(one.page.url());
  await other.see("main", expected);
  assert.equal(await other.act("Approve"), CONFIRMED);
  assert.equal(await other.page.locator("#ended").count(), 0);
}

/** The cage takes a date up a moment after it is confirmed, and until then there is nothing to undo. */
async function awaitNewDay(floor) {
  const listing = ["ledger", floor.data, "--log", "accounting", "--event", "day_turned"];
  for (let tries = 0; execFileSync(process.env.BOXMAN, listing).length === 0; tries++) {
    assert.ok(tries < 300, "the cage's day has not turned");
    await sleep(200);
  }
}

test("two people confirm a date, and go back from it", () =>
  Floor.open(async (floor) => {
    // Each clock reads about six in the evening, so that no day turns under the test.
    const evening = 18 - new Date().getUTCHours();
    await giveDate(floor, evening + 24 * 40, "confirm that it is gaming day");
    await awaitNewDay(floor);
    await giveDate(floor, evening + 24, "go back from a wrong date");
  }));
