// A live floor, and a browser that deploy/kiosk has enrolled to one of its seats.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { Site } from "./site.js";

const { BOXMAN } = process.env;

/** Sends one call on a socket of the page's own, as a tampered page would. */
function ask(call) {
  const socket = new WebSocket(`wss://${globalThis.location.host}/page/socket`);
  socket.onopen = () => socket.send(JSON.stringify({ ask: { id: 1, call } }));
  return new Promise((resolve) => (socket.onmessage = ({ data }) => resolve(JSON.parse(data))));
}

test("an enrolled browser plays its own seat by voucher and bill, and can create no money", async (t) => {
  const site = new Site(t);
  const boxman = (line) => site.boxman(line);

  boxman(`init floor --cabinets 2 --address ${site.address}`);
  site.serve("floor");
  boxman("seat enrol --config floor/admin/boxman.toml table-1 1 acceptor --bills");
  boxman("seat try --config acceptor/boxman.toml bill 50");
  const [number] = boxman("seat try --config acceptor/boxman.toml cashout").match(/\d{18}/);
  boxman("seat enrol --config floor/admin/boxman.toml table-2 3 screen");
  boxman("seat enrol --config floor/admin/boxman.toml table-2 3 device --bills");

  const { browser, page, player } = await site.kiosk("screen");

  await player.stool(2, "Seat 3,").waitFor();
  assert.equal(await page.locator(".stool").count(), 1);
  await player.sit(2, 3);
  await player.press("Insert Money");
  assert.equal(await page.locator(".bill, .demo:visible").count(), 0);
  await page.getByLabel("Validation number").fill(number);
  await player.press("Redeem", "Done");
  await player.bet(10, "Field");
  await player.roll();

  const { token } = await page.evaluate(() =>
    JSON.parse(globalThis.localStorage.getItem("boxman/seat/table-2/3")),
  );
  const bill = await page.evaluate(ask, { kind: "bill", token, sequence: 99, amount: 10000 });
  assert.match(bill.error, /only from the seat's bill acceptor/);
  const other = await page.evaluate(ask, { kind: "sit", table: "table-2", seat: 4, key: token });
  assert.match(other.error, /not enrolled/);

  const options = "peripheral-emulator --config device/boxman.toml --state device.json".split(" ");
  const device = site.start(BOXMAN, options, ["pipe", "pipe", "inherit"]);
  const lines = createInterface(device.stdout)[Symbol.asyncIterator]();
  const says = async (start) => {
    const { value } = await lines.next();
    return value.startsWith(start) ? value : says(start);
  };
  const cashOut = async () => {
    await player.press("Cash Out");
    await player.key("Print Voucher").click();
  };
  const sitAgain = async () => {
    await player.key("Done").click();
    await player.sit(2, 3);
  };

  device.stdin.write("bill 20\n");
  await player.see("#message", "$20.00 added to your credit.");
  await cashOut();
  const [, paper, amount] = (await says("voucher")).match(/(\d{18}) (\S+), Boxman Casino, no\. 2$/);
  await player.see("#sheet", `from the printerVoucher No. 2 for ${amount}`);
  assert.equal(await page.locator(".ticket").count(), 0);
  await player.checkScreen("printer");

  await sitAgain();
  await player.press("Insert Money");
  await player.type(paper);
  await player.press("Redeem");
  await player.checkScreen("insert-live");
  await player.press("Done");
  await player.see("#credit", amount);
  device.stdin.end();
  await once(device, "exit");
  await cashOut();
  await player.see(".ticket .property", /^Boxman Casino$/);
  assert.equal(await page.evaluate(() => globalThis.localStorage.getItem("boxman/pocket")), null);

  await player.key("Done").click();
  await player.see("#sheet .refusal", "You have not printed these.");
  await sitAgain();
  const again = site.start(BOXMAN, options, ["pipe", "ignore", "inherit"]);
  again.stdin.write("bill 5\n");
  await player.see("#credit", "$5.00");
  again.kill("SIGKILL");
  await player.see("#notice", "The bill acceptor and printer are not answering.");
  assert.equal(JSON.parse(boxman("audit floor/data --json")).money.drop, "75.00");
  await browser.close();
});
