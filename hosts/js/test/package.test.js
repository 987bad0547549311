// Runs every case in Node and in Chromium, from the package that is installed beside this file. FIXTURES names their folder.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";

import * as farfield from "farfield";
import { chromium } from "playwright-core";

import { cases } from "./cases.js";

const { FIXTURES, CHROMIUM } = process.env;
const PATHS =
  "living-island.toml living-island/roads.geojson living-island/places.csv hosts/game.farfield hosts/game.txt".split(
    " ",
  );

test("in Node", async (suite) => {
  assert.throws(() => new farfield.World(), /await init\(\)/);
  await farfield.init();
  const files = Object.fromEntries(PATHS.map((path) => [path, readFileSync(join(FIXTURES, path))]));
  for (const [name, run] of Object.entries(cases)) await suite.test(name, () => run(farfield, files));
  await suite.test("a scenario and its map come from the disk", () => {
    assert.equal(farfield.World.open(join(FIXTURES, PATHS[0])).clock.until, 3_600_000);
    assert.throws(() => farfield.World.open(FIXTURES), /cannot read the scenario/);
  });
});

test("in Chromium", async (suite) => {
  const server = createServer(({ url }, response) => {
    const file = url.startsWith("/fixtures/") ? join(FIXTURES, url.slice(10)) : join(import.meta.dirname, url);
    response.setHeader("Content-Type", url.endsWith(".js") ? "text/javascript" : "text/html");
    response.end(url.includes(".") && !url.endsWith(".ico") ? readFileSync(file) : "");
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  suite.after(() => server.close());
  const browser = await chromium.launch({
    executablePath: CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim(),
  });
  suite.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  const run = async ([name, paths]) => {
    const [farfield, { cases }] = [await import("/node_modules/farfield/dist/index.js"), await import("/cases.js")];
    await farfield.init();
    const file = async (path) => [path, new Uint8Array(await (await fetch(`/fixtures/${path}`)).arrayBuffer())];
    cases[name](farfield, Object.fromEntries(await Promise.all(paths.map(file))));
  };
  for (const name of Object.keys(cases)) await suite.test(name, () => page.evaluate(run, [name, PATHS]));
});
