// Playing from an account.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Floor } from "./floor.js";

const PIN = "73915264";

async function signIn(player, digits) {
  await player.press("Insert Money", "Player Account");
  await player.type(digits);
  await player.press("Sign In");
}

test("a player signs in on the keypad, plays within a loss limit, and cashes out to the account", () =>
  Floor.open(async (floor) => {
    const account = await floor.staff.openAccount(PIN, 30000, 4000);
    const [player, ending] = [await floor.seat(1, 1, 0), `ending ${String(account).slice(-4)}`];
    const status = () => player.read("#sheet [role=status]");
    await player.press("Insert Money");
    await player.checkScreen("insert");
    await player.press("Player Account", "Sign In");
    assert.equal(await status(), "An account number has 9 digits.");
    await player.type(`${account}0000`);
    await player.checkScreen("sign-in");
    await player.press("Sign In");
    assert.match(await status(), /PIN/);
    await player.type(`${PIN}9`);
    await player.press("Delete", "Sign In");
    await player.see("#sheet .amount", "$300.00");

    await player.press("$500", "Transfer");
    assert.match(await status(), /account/);
    await player.press("Delete", "Delete", "Delete", "8", "0", "Transfer");
    assert.deepEqual(
      [await status(), await player.read("#sheet .amount")],
      ["$80.00 added to your credit.", "$220.00"],
    );
    await player.checkScreen("transfer");
    await player.press("Done");
    assert.ok(!(await player.page.evaluate(() => JSON.stringify(localStorage))).includes(PIN));

    await player.bet(10, "Pass Line");
    await player.roll();
    await player.bet(25, "Place 8", "Place 9");
    assert.equal(
      await player.read("#message"),
      "That bet could take you past your daily loss limit. You have $5 left to bet.",
    );
    await player.see("#account", `${ending} · Daily loss limit $40, $5 left to bet`);
    await player.checkScreen("loss-limit");
    // A long refusal has to fit beside the account.
    await player.bet(500, "Place 9");
    await player.see("#message", "Insert money, or choose a smaller chip.");
    await player.checkScreen("long-refusal");

    await player.page.reload();
    await player.idle();
    await signIn(player, PIN);
    await player.press("$20", "Transfer", "Done");
    assert.equal(await player.read("#credit"), "$65.00");

    const stayer = await floor.seat(1, 2, 1);
    await stayer.bet(10, "Place 9");
    await player.press("Cash Out");
    assert.match(await player.read("#sheet"), /\$90\.00.*Whatever they win goes to your account/);
    await player.checkScreen("cash-out-account");
    await player.key("Send to Account").click();
    await player.see(
      "#sheet.tickets",
      `$90.00Sent to your account ${ending}. Whatever your locked bets`,
    );
    assert.equal(await player.page.locator(".ticket").count(), 0);
    await player.checkScreen("sent-to-account");
    await player.key("Done").click();

    while ((await stayer.read("#puck")) === "ON") await stayer.roll();
    await player.sit(2, 1);
    await signIn(player, `${account}${PIN}`);
    assert.equal(await player.read("#sheet .amount"), "$310.00");
  }));

test("an account's sheet that is left open closes, and asks for the PIN again", () =>
  Floor.open(async (floor) => {
    const account = await floor.staff.openAccount(PIN, 30000);
    const player = await floor.seat(1, 1, 0, { prepare: (page) => page.clock.install() });
    await signIn(player, `${account}${PIN}`);
    await player.see("#sheet .amount", "$300.00");
    await player.page.clock.fastForward(61_000);
    await player.page.locator("#sheet").waitFor({ state: "hidden" });
    await player.press("Insert Money", "Player Account");
    await player.see("#sheet", "Enter the PIN of the account ending");
  }));
