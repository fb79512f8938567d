// The installer's walk of docs/sas.md: a seat in the browser, `boxman sas-host`, and the console.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { on } from "node:events";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { Clerk } from "./console-clerk.js";
import { Floor } from "./floor.js";

const HOSTED = { cabinets: ["--tables", 1, "--players", 0, "--sas", 0] };

/** Runs `play` with a host that polls seat 8. */
async function withHost(floor, play) {
  const options = ["sas-host", "--connect", floor.printed.sas, "--address", "8"];
  const child = spawn(process.env.BOXMAN, options, { stdio: ["pipe", "pipe", "inherit"] });
  const signal = AbortSignal.timeout(240_000);
  const lines = on(createInterface(child.stdout), "line", { signal });
  const says = async (words) => {
    for (;;) {
      const [line] = (await lines.next()).value;
      if (line.includes(words)) return line;
    }
  };
  const does = (order, words = "done") => {
    child.stdin.write(`${order}\n`);
    return says(words);
  };
  try {
    await says("answers, as asset 1008");
    await play({ says, does, stop: () => child.kill("SIGSTOP"), go: () => child.kill("SIGCONT") });
  } finally {
    child.kill("SIGKILL");
  }
}

async function cashOut(player) {
  await player.press("Cash Out");
  await player.ready();
  await player.page.locator("#sheet").getByRole("button", { name: "Cash Out" }).click();
}

async function insert(player, digits) {
  await player.press("Insert Money");
  await player.page.getByLabel("Validation number").fill(digits);
  await player.press("Redeem");
}

test("a seat is locked, takes a transfer, prints a ticket that goes back in once, and pays by hand", () =>
  Floor.open(
    (floor) =>
      withHost(floor, async (host) => {
        const player = await floor.seat(1, 8, 1);
        await host.says("took $100");
        await host.does("lock");
        await player.see("#banner", "Seat locked");
        await player.bet(10, "Field");
        assert.match(await player.read("#message"), /has locked this seat/);
        await player.checkScreen("host-locked");
        await host.does("unlock");
        await host.does("transfer in 25", "$25.00 has gone to the seat");
        await player.see("#message", "$25.00 added from your casino account.");

        await cashOut(player);
        await player.see("#sheet.tickets", "$125.00Take your ticket from the printer.");
        assert.doesNotMatch(await player.read("#sheet"), /\d{4}|attendant/);
        await player.checkScreen("host-ticket");
        await host.says("printed ticket");
        const [, , digits] = (await host.does("tickets", "unpaid")).split(" ");
        await player.key("Done").click();

        await player.sit(1, 8);
        await insert(player, digits);
        await player.see("#message", "$125.00 added from your ticket.");
        await host.says("took ticket");
        await insert(player, digits);
        await player.see("#message", "Your ticket was not taken.");
        await host.says("it has been paid");
        assert.equal(await player.read("#credit"), "$125.00");

        const manager = await Clerk.welcome(floor, floor.printed["manager-1"]);
        await manager.open("SAS links");
        await manager.see("#link-table-1-8", "Up");
        await manager.check("sas-links");
        await manager.open("Table 1");
        await manager.check("sas-terms");

        host.stop();
        await Promise.all([player.see("#banner", "Cashing out $125.00"), cashOut(player)]);
        await player.see("#sheet.handpay", "No ticket could be printed");
        await player.checkScreen("host-handpay");
        host.go();
        await host.says("handpay of $125.00, for cancelled credit");
        await manager.open("Back to the table");
        await manager.see("#needs", "cashed out with no ticket");
        assert.match(await manager.act("Pay in cash"), /pay \$125.00 in cash/);
        await player.see("#sheet.tickets", "$125.00Paid in cash.");
        await manager.page.goto(new URL("/reports/host", manager.page.url()).href);
        await manager.check("sas-report");
      }),
    HOSTED,
  ));
