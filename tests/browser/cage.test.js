// The cage's forms when they are pressed twice, stale, refused, or left until the login has ended.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Clerk, PASSWORD } from "./console-clerk.js";
import { Floor } from "./floor.js";

const PINS = { "New PIN": 2468, "The same again": 2468 };

async function openAccount(cashier, name) {
  await cashier.open("Accounts");
  await cashier.fill({ "Player's name": name, ...PINS });
  await cashier.act("Open the account");
}

/** Ends the login behind the page's back, as idleness does. */
async function endLogin({ page }) {
  const { origin } = new URL(page.url());
  const token = await page.locator("[name=token]").first().inputValue();
  await page.request.post(`${origin}/logout`, { form: { token }, headers: { origin } });
}

async function logInAgain(clerk, password) {
  await clerk.page.locator("#resume").getByLabel("Password of manager-1").fill(password);
  await clerk.press("Log in");
}

async function cashOut(floor, seat, bills) {
  const player = await floor.seat(1, seat, bills);
  await player.press("Cash Out");
  await player.key("Print Voucher").click();
  const number = await player.read(".ticket .number");
  await player.page.close();
  return number;
}

test("an account's forms outlast a refusal, a double click and the end of the login", () =>
  Floor.open(async (floor) => {
    const cashier = await Clerk.welcome(floor, floor.printed["manager-1"]);
    const { page } = cashier;
    await openAccount(cashier, "Pat Doe");
    await cashier.fill({ "Cash to pay": 5, "Player's PIN": 1111 });
    await cashier.press("Withdraw");
    await cashier.see(".problem", "PIN is wrong");
    assert.equal(await page.getByLabel("Player's PIN").inputValue(), "");
    await cashier.fill({ "Cash taken": 50 });
    assert.equal(await cashier.act("Deposit"), "$50.00 was added to the account.");

    await cashier.fill({ "Cash taken": 70 });
    await endLogin(cashier);
    await logInAgain(cashier, "a guess");
    await cashier.see("#resume [role=alert]", /wrong/i);
    await page.keyboard.press("Escape");
    await page.locator("#resume").waitFor();
    await cashier.check();
    await logInAgain(cashier, PASSWORD);
    await page.locator("#resume").waitFor({ state: "detached" });
    await cashier.act("Deposit");
    assert.equal(await cashier.read("#balance"), "$120.00");

    await cashier.fill({ "First day back": "2207-01-01" });
    await page.getByRole("button", { name: "Exclude" }).click();
    assert.match(await cashier.read("#question"), /^Exclude Pat Doe .* Thursday, January 1, 2207,/);
    await page.getByRole("button", { name: "Confirm" }).dispatchEvent("click", { detail: 2 });
    assert.match(await cashier.act("Confirm"), /^The player is excluded .* 2207-01-01\.$/);
    await cashier.check();
    await cashier.open("Statement");
    await cashier.see("tbody tr", /Deposit.*\$70\.00\$120\.00/);
    await cashier.check();

    await cashier.open("Accounts");
    await cashier.fill({ "Player's name": "doe, pat", ...PINS });
    await cashier.press("Open the account");
    await cashier.see("#question", "has the same name, and is self-excluded until 2207-01-01");
    await cashier.press("Cancel");
    await cashier.see(".problem", "Nothing was done.");
    await cashier.press("Open the account");
    await page.locator("#confirm").waitFor();
    assert.match(await cashier.act("Confirm"), /is open\.$/);

    await cashier.open("Drawer");
    await cashier.fill({ "Opening cash": "1,000", "Cash in it now": "1,120" });
    assert.match(await cashier.act("End the shift"), /right to the cent\.$/);
    await cashier.check();
  }));

test("a voucher's card never outlives a failed scan or a refusal, and a typed count is kept", () =>
  Floor.open(async (floor) => {
    const cashier = await Clerk.welcome(floor, floor.printed["manager-1"]);
    const other = await Clerk.welcome(floor, floor.printed["manager-2"]);
    const { page } = cashier;
    const scan = async (clerk, digits) => {
      await clerk.fill({ "Validation number": digits });
      await clerk.page.keyboard.press("Enter");
    };
    const pullDrop = async () => {
      await other.open("Live floor", "Table 1");
      await other.act("Pull the drop");
    };
    const number = await cashOut(floor, 1, 1);
    await pullDrop();
    await cashOut(floor, 1, 2);
    await pullDrop();

    await cashier.open("Vouchers");
    await scan(cashier, number);
    await cashier.see("#voucher", "Unpaid");
    await scan(cashier, "1".repeat(18));
    await cashier.see(".problem", "There is no such voucher.");
    assert.equal(await page.locator("#voucher").count(), 0);
    assert.equal(await page.locator(":focus").inputValue(), "");

    await scan(cashier, number);
    await cashier.see("#voucher", "Unpaid");
    await other.open("Vouchers");
    await scan(other, number);
    await other.act("Cash $100.00");
    await cashier.press("Cash $100.00");
    await cashier.see("#voucher", /Cashed at the cage.*paid already.*by manager-2/s);
    assert.equal(await page.locator("#voucher button").count(), 0);
    await cashier.check();

    await cashier.fill({ Table: 1, "About when": "2020-01-01T00:00" });
    await page.getByRole("spinbutton").fill("1");
    await cashier.act("Find by seat");
    await cashier.see("#nearby", /\$200\.00Unpaid.*\$100\.00Cashed/s);
    await cashier.check();
    await cashier.press("Voucher 2");
    await cashier.press("Reprint for its owner");
    await cashier.see(".ticket h2", "reprint 1");

    await cashier.open("Count room");
    const [first, second] = await page.locator("form[data-draft]").all();
    for (const field of await page.locator("[name=counted]").all()) await field.fill("0");
    await first.getByLabel("Seat 1").fill("10");
    await second.getByLabel("Seat 1").fill("200");
    await endLogin(cashier);
    await cashier.press("Record the count", first);
    assert.match(await page.locator("#question").textContent(), /^Record \$10\.00 for drop/);
    await logInAgain(cashier, PASSWORD);
    await cashier.see(".problem", "so this was not done");
    assert.match(await cashier.act("Record the count", first), /^Counted \$10\.00;/);
    assert.match(await cashier.act("Record the count"), /^Counted \$200\.00;/);

    await cashier.open("Day close");
    await cashier.see("#differences", /seat 1-\$90\.00Follow up/);
    await cashier.check();
    await cashier.open("Put the count right");
    await cashier.fill({ "The box really held": 100, "Why the count was wrong": "a missed zero" });
    await cashier.act("Propose the recount");
    await cashier.see(".changes", "$10.00$100.00");
  }));
