// A member of staff at the console.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

export const PASSWORD = "three dice and a stick";

export class Clerk {
  #person;

  /** Opens an invitation's link in a browser of their own, and chooses a password. */
  static async welcome(floor, link, code) {
    const clerk = new Clerk();
    clerk.#person = await floor.visit({ viewport: { width: 1366, height: 768 } });
    clerk.page = clerk.#person.page;
    await clerk.page.goto(link);
    const form = { "New password": PASSWORD, "The same again": PASSWORD };
    await clerk.fill(code ? { ...form, Code: code } : form);
    await clerk.check();
    await clerk.act("Set password and log in");
    return clerk;
  }

  /** Follows each link in turn. */
  async open(...names) {
    for (const name of names) {
      const link = this.page.getByRole("link", { name, exact: typeof name === "string" }).first();
      await Promise.all([this.page.waitForEvent("load"), link.click()]);
    }
  }

  async fill(fields) {
    for (const [label, value] of Object.entries(fields))
      await this.page.getByLabel(label).first().fill(String(value));
  }

  /** Presses a button, and confirms if it asks. */
  async press(name, within = this.page) {
    const button = within.getByRole("button", { name, exact: true });
    const asks = await button.getAttribute("data-confirm");
    await button.click();
    if (asks) await this.page.getByRole("button", { name: "Confirm" }).click();
  }

  /** Presses a button that leads to another page, and gives what that says was done. */
  async act(name, within) {
    await Promise.all([this.page.waitForEvent("load"), this.press(name, within)]);
    return (await this.page.locator("#notice").allTextContents()).join();
  }

  see(selector, text) {
    return this.page.locator(selector).filter({ hasText: text }).first().waitFor();
  }

  read(selector) {
    return this.page.locator(selector).innerText();
  }

  async download(format) {
    const link = this.page.getByRole("link", { name: format, exact: true });
    const [file] = await Promise.all([this.page.waitForEvent("download"), link.click()]);
    return readFileSync(await file.path(), "utf8");
  }

  /** Holds the page to axe-core, and to a tablet's width. */
  async check(name) {
    await this.#person.checkAccessibility();
    await this.page.setViewportSize({ width: 768, height: 1024 });
    const width = await this.page.evaluate(() => globalThis.document.documentElement.scrollWidth);
    assert.ok(width <= 768, `${this.page.url()} is ${width} pixels wide`);
    await this.page.setViewportSize({ width: 1366, height: 768 });
    const { SCREENSHOTS } = process.env;
    if (SCREENSHOTS && name)
      await this.page.screenshot({ path: `${SCREENSHOTS}/${name}.png`, fullPage: true });
  }
}
