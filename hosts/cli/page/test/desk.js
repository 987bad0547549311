// A folder in which to run the binary that FARFIELD names, and a browser in which to open its pages.

import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

export const ROOT = resolve(import.meta.dirname, "../../../..");
export const BINARY = resolve(process.env.FARFIELD ?? join(ROOT, "target/debug/farfield"));

export async function openDesk() {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath) throw new Error("install chromium, or name a browser in CHROMIUM");
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-background-networking"] });
  const folder = mkdtempSync(join(tmpdir(), "farfield-page-"));
  /** Errors in any page, and anything that one has tried to fetch. @type {string[]} */
  const faults = [];
  /** @param {string[]} args */
  const run = (...args) =>
    execFileSync(BINARY, args, { cwd: folder, encoding: "utf8", maxBuffer: 1 << 28, stdio: "pipe" });
  return {
    folder,
    faults,
    run,
    /** @param {string[]} args */
    json: (...args) => JSON.parse(run(...args, "--json")),
    /** Runs a scenario, writes its page, and gives its facts. @param {string} name @param {string} scenario @param {string[]} more
     * @returns {({ tick: number, fact: string, id: string, n: string, cause?: string } & Record<string, any>)[]} */
    record(name, scenario, ...more) {
      run("run", scenario, "--save", `${name}.farfield`, "--facts", `${name}.jsonl`, ...more);
      run("view", `${name}.farfield`, "-o", `${name}.html`);
      return readFileSync(join(folder, `${name}.jsonl`), "utf8")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line));
    },
    /** @param {string} file @param {string} hash @param {import("playwright-core").BrowserContextOptions} options */
    async open(file, hash = "", options = {}) {
      const page = await browser.newPage({ viewport: { width: 1360, height: 820 }, offline: true, ...options });
      const address = pathToFileURL(resolve(folder, file)).href;
      page.on("pageerror", (error) => faults.push(String(error)));
      page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
      page.on("request", (request) => request.url().startsWith(address) || faults.push(request.url()));
      await page.goto(address + hash, { timeout: 120_000 });
      await page.waitForSelector("#loading", { state: "detached", timeout: 120_000 });
      await settle(page);
      return page;
    },
    async close() {
      await browser.close();
      rmSync(folder, { recursive: true });
    },
  };
}

/** Waits until the page has drawn what it was asked to. @param {import("playwright-core").Page} page */
export function settle(page) {
  return page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
}

/** @param {import("playwright-core").Page} page @param {Record<string, string>} state */
export async function goTo(page, state) {
  await page.evaluate(`location.hash = ${JSON.stringify(String(new URLSearchParams(state)))}; farfield.address.read()`);
  await settle(page);
}

/** @param {import("playwright-core").Page} page @param {string} key */
export async function press(page, key) {
  await page.keyboard.press(key);
  await settle(page);
}
