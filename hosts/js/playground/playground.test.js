// The playground from a file, as a visitor uses it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

test("a visitor drags the player, moves the budget, orders a force and closes a road", async (suite) => {
  const folder = mkdtempSync(join(tmpdir(), "farfield-playground-"));
  suite.after(() => rmSync(folder, { recursive: true }));
  execFileSync(process.execPath, [join(import.meta.dirname, "build.js"), join(folder, "page.html")]);
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim(),
  });
  suite.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1280, height: 760 }, offline: true });
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  await page.goto(pathToFileURL(join(folder, "page.html")).href);
  await page.waitForSelector("#loading", { state: "detached", timeout: 120_000 });
  page.setDefaultTimeout(120_000);
  /** @param {string} at The source of [x, y, z]. @returns {Promise<[number, number]>} */
  const pixel = (at) =>
    page.evaluate(`{ const { game, picture } = playground, at = ${at}; picture.pixel(at[0], at.at(-1)) }`);
  const place = (/** @type {string} */ id) => pixel(`game.places.find((it) => it.id === "${id}").at`);
  const reads = (/** @type {string} */ id, /** @type {RegExp} */ hasText) => page.locator(id, { hasText }).waitFor();

  await page.selectOption("#speed", "60");
  await page.mouse.move(...(await pixel("game.player")));
  await page.mouse.down();
  await page.mouse.move(...(await place("quarry")), { steps: 3 });
  await page.mouse.up();
  await reads("#log", /miner-\d+ becomes physical/);
  await page.fill("#budget", "0");

  await reads("#counts", /^0 of \d+ forces are physical, with 0 of 0 agents/);

  await page.click("#pause");
  await page.mouse.click(...(await pixel('game.world.query("force", "west-supply-3").at')));
  await reads("#why", /It is dormant/);
  await page.click("#order");
  await page.mouse.click(...(await place("eastport")));
  await reads("#why", / (moves|goes) to /);
  const [target, asked] = [await pixel('game.world.query("plan", game.selected).target'), await place("eastport")];
  assert.ok(Math.hypot(target[0] - asked[0], target[1] - asked[1]) < 2);

  for (const words of [/roadblock-1 is closed/, /roadblock-1 is open again/]) {
    await page.click("#close");
    await page.mouse.click(...(await place("crossroads")));
    await reads("#log", words);
  }
  assert.deepEqual(faults, []);
});
