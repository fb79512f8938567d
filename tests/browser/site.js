// A live floor's folder and processes, and a browser that deploy/kiosk has enrolled to one of its seats.

import { execFileSync, spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { Player } from "./player.js";

const { BOXMAN } = process.env;
const KIOSK = fileURLToPath(new URL("../../deploy/kiosk", import.meta.url));
const HEADLESS = ["--headless", "--disable-gpu", "--disable-quic", "--remote-debugging-port=0"];

export async function end(child, signal) {
  if (child.kill(signal)) await once(child, "exit");
}

export class Site {
  folder = mkdtempSync(join(tmpdir(), "boxman-live-"));
  address = `127.${randomInt(1, 255)}.${randomInt(1, 255)}.1`;
  #children = [];

  /** Everything ends with the test. */
  constructor(test) {
    test.after(async () => {
      for (const child of this.#children.reverse()) {
        child.kill("SIGCONT");
        await end(child);
      }
      rmSync(this.folder, { recursive: true, maxRetries: 20 });
    });
  }

  start(program, options, stdio = "ignore", within = ".") {
    this.#children.push(spawn(program, options, { cwd: join(this.folder, within), stdio }));
    return this.#children.at(-1);
  }

  serve(bundle) {
    return this.start(BOXMAN, ["serve", "--config", `${bundle}/boxman.toml`]);
  }

  boxman(line) {
    const options = { cwd: this.folder, encoding: "utf8", stdio: "pipe" };
    return execFileSync(BOXMAN, line.split(" "), options);
  }

  async kiosk(bundle) {
    const asRoot = process.getuid() === 0 ? ["--no-sandbox"] : [];
    const options = [bundle, ...HEADLESS, "--window-size=1280,900", ...asRoot];
    const kiosk = this.start(KIOSK, options, ["ignore", "ignore", "pipe"]);
    const output = createInterface(kiosk.stderr);
    const debugging = await new Promise((resolve, reject) => {
      output.on("line", (line) => line.includes("ws://") && resolve(line.match(/ws:\S+/)[0]));
      output.on("close", () => reject(new Error("deploy/kiosk ended")));
    });
    const browser = await chromium.connectOverCDP(debugging);
    const [page] = browser.contexts()[0].pages();
    page.setDefaultTimeout(60_000);
    await page.emulateMedia({ reducedMotion: "reduce" });
    return { browser, kiosk, page, player: new Player(page) };
  }
}
