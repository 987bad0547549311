// The page as a designer uses it: the living world, the campaign, and its controls.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, afterEach, test } from "node:test";

import { ROOT, goTo, openDesk, press, settle } from "./desk.js";

/** @typedef {import("playwright-core").Page} Page */

const desk = await openDesk();
after(() => desk.close());
afterEach(() => assert.deepEqual(desk.faults.splice(0), []));

const facts = desk.record("living", join(import.meta.dirname, "living.toml"));

/** @param {string} name @param {string} hash @param {(page: Page) => Promise<void>} steps */
function visit(name, hash, steps, file = "living.html", viewport = { width: 1360, height: 820 }) {
  test(name, async () => {
    const page = await desk.open(file, hash, { viewport });
    await steps(page);
    await page.close();
  });
}

const texts = (/** @type {Page} */ page, /** @type {string} */ selector) => page.locator(selector).allTextContents();
const field = async (/** @type {Page} */ page, /** @type {string} */ key) =>
  (await texts(page, `[data-key="${key}"]`))[0];

/** @param {Page} page @param {string} query */
async function search(page, query) {
  await page.fill("#search", query);
  await settle(page);
}

/** Whether all of the first such element is inside the list of facts. @param {Page} page @param {string} selector */
async function inSight(page, selector) {
  const [row, list] = [await page.locator(selector).first().boundingBox(), await page.locator("#facts").boundingBox()];
  return Boolean(row && list && row.y >= list.y - 1 && row.y + row.height <= list.y + list.height + 1);
}

visit(
  "a force shows its plan, its units, its passengers and its meters over time",
  "#t=3m30s&force=lorry",
  async (page) => {
    assert.deepEqual(await texts(page, "#plan li"), ["wait 1m", "go to [3000.0, 0.0, 0.0] by road", "dismount"]);
    assert.match((await texts(page, "#plan [aria-current]")).join(), /^go to/);
    assert.deepEqual(
      [await field(page, "units"), await texts(page, "#details .chips .link")],
      ["1 truck", ["squad4 strong"]],
    );
    // It has gone 1.5 km.
    assert.ok(Math.abs(Number((await field(page, "meters")).replace("fuel about ", "")) - 85) < 0.5);
    assert.equal(await page.textContent("#plot-title"), "Meters of lorry");
    assert.deepEqual(
      await page.evaluate("[0, 2400000].map((tick) => farfield.plots.values(tick).get('fuel'))"),
      [100, 70],
    );
    await goTo(page, { t: "3m", force: "squad" });
    assert.equal(await field(page, "rides in"), "lorry");
  },
);

visit("the map has roads by class, zones, closures while they last, and fights", "#t=9m", async (page) => {
  assert.deepEqual(await texts(page, "#legend > span"), ["main_road", "track"]);
  const ground = () =>
    page.evaluate("farfield.map.spots.filter((it) => /zone|closure/.test(it.family)).map((it) => it.name)");
  const paint = () => page.evaluate("farfield.map.ground.toDataURL()");
  const [before, painted] = [await ground(), await paint()];
  await goTo(page, { t: "15m" });
  assert.deepEqual([before, await ground(), (await paint()) === painted], [["woods"], ["landslide", "woods"], false]);
  await goTo(page, { t: "20m", zone: "woods" });
  assert.deepEqual([await ground(), await field(page, "watches")], [["woods"], "every force"]);
  await goTo(page, { t: "12m1s", force: "post" });
  assert.deepEqual((await texts(page, "#details h3")).at(-1), "In its fight · 2");
});

visit("owners and wars show at a glance and over time", "#t=11m", async (page) => {
  const table = () =>
    page
      .locator("#realms tr:has(td)")
      .evaluateAll((rows) => rows.map((row) => [1, 3].map((at) => row.children[at].textContent).join(" ")));
  assert.deepEqual(await table(), ["2 nobody", "0 nobody"]);
  await goTo(page, { t: "34m" });
  assert.deepEqual(await table(), ["1 Rred", "1 Bblue"]);
  await page.click("#realms [data-name=red] >> nth=1");
  await settle(page);
  assert.deepEqual(
    [await texts(page, "#wars li"), await texts(page, "#plot-key li")],
    [["against blue, 12m to 35m"], ["blue1", "red1"]],
  );
});

visit("a settlement tells why it fell and which caravans reached it", "#t=34m&settlement=mill", async (page) => {
  assert.deepEqual((await texts(page, "#fall .fact b")).slice(0, 2), ["changed_hands", "capture_began"]);
  assert.deepEqual(await texts(page, "#caravans .what"), ["cargo_deposited carts"]);
  assert.ok((await texts(page, "#story .fact b")).includes("stock_empty"));
  const titles = await texts(page, "#details h3");
  assert.deepEqual([titles[0], titles.at(-1)], ["How it fell to red", "1 delivery by 1 caravan"]);
  assert.match(titles[1], /^red's nearest forces then/);
  // The chain stays while its causes, which are before the fall, are read.
  const chain = await texts(page, "#fall .fact");
  await page.click("#fall .fact >> nth=1");
  await settle(page);
  assert.deepEqual(
    [await page.textContent("#details h2"), await texts(page, "#fall .fact"), await inSight(page, ".current")],
    ["mill", chain, true],
  );
  assert.equal(await field(page, "polity"), "Bblue");
});

visit("a fact opens with its causes in sight", "#t=0s", async (page) => {
  await search(page, "changed_hands");
  await page.click("#facts .fact");
  await settle(page);
  assert.ok(await inSight(page, ".kin .fact"));
});

visit("Esc in the search brings back the whole list", "#t=0s", async (page) => {
  await search(page, "mill");
  assert.match((await page.textContent("#fact-count")) ?? "", / of /);
  await press(page, "Escape");
  assert.deepEqual(
    [await page.inputValue("#search"), await page.textContent("#fact-count")],
    ["", String(facts.length)],
  );
});

visit("the address keeps the time, the search and the zoom, even while it plays", "#t=5m", async (page) => {
  await search(page, "zone lorry");
  for (const key of ["Enter", "+", "ArrowLeft", "Space"]) await press(page, key);
  await page.waitForFunction(() => /^#t=\d+m.*view=/.test(location.hash) && !location.hash.startsWith("#t=5m&"));
  const hash = await page.evaluate(() => location.hash);
  const copy = await desk.open("living.html", hash);
  const view = "[farfield.facts.found, Object.values(farfield.map.camera).map((it) => it.toPrecision(6))]";
  assert.deepEqual(await copy.evaluate(view), await page.evaluate(view));
  assert.deepEqual(
    [await copy.inputValue("#clock"), await copy.inputValue("#search")],
    [new URLSearchParams(hash.slice(1)).get("t"), "zone lorry"],
  );
  await copy.close();
});

visit("a time in a fact reads as the clock shows it", "#t=0s", async (page) => {
  await search(page, "departed");
  assert.match((await texts(page, "#facts .fields"))[0], /arrives 7m,/);
});

visit("a shortage is found, and a stock of 0 is shown", "#t=0s", async (page) => {
  await search(page, "shortage of grain");
  await page.click("#facts .fact");
  await settle(page);
  assert.deepEqual([await page.textContent("#details h2"), await field(page, "stock")], ["mill", "0 grain"]);
});

visit("stepping to a fact selects its subject and brings it into view", "#t=0s", async (page) => {
  for (let zoom = 0; zoom < 6; zoom++) await press(page, "+");
  await search(page, '"met"');
  await press(page, "Enter");
  for (const { id } of facts.filter((it) => it.fact === "met").slice(0, 2)) {
    await press(page, ".");
    assert.equal(await page.textContent("#details h2"), id);
    assert.deepEqual(
      [await page.evaluate("farfield.map.spots.find((it) => it.rank === 5)?.name"), await inSight(page, ".current")],
      [id, true],
    );
  }
});

visit("the keys work after a click on a control, and with caps lock", "#t=0s", async (page) => {
  const scale = () => page.evaluate("farfield.map.camera.scale");
  await page.click("[data-act=zoom-in]");
  const zoomed = await scale();
  await press(page, "Space");
  assert.deepEqual([await page.getAttribute("#play", "aria-label"), await scale()], ["Pause", zoomed]);
  await page.focus("#speed");
  await press(page, "Space");
  await press(page, "0");
  await press(page, "N");
  assert.deepEqual(
    [await page.getAttribute("#play", "aria-label"), await page.textContent("#details h2")],
    ["Play", "farm"],
  );
});

visit("a name or a search that matches nothing says so", "#t=0s", async (page) => {
  await page.fill("#find", "atlantis");
  await press(page, "Enter");
  await search(page, "dragons");
  assert.deepEqual(
    [await page.textContent("#missing"), await texts(page, "#facts .none")],
    ["Nothing is named “atlantis”.", ["No fact matches “dragons”."]],
  );
});

visit("every effect of a fact can be reached", "#t=0s", async (page) => {
  const effectsOf = (/** @type {{ n: string }} */ { n }) => facts.filter((it) => it.cause === n).map((it) => it.n);
  const busy = facts.find((it) => effectsOf(it).length > 12);
  assert.ok(busy);
  await search(page, busy.n);
  await page.click("#facts .fact");
  await page.click(".kin .more");
  await settle(page);
  assert.deepEqual((await texts(page, ".kin .number:not(.cause)")).slice(-effectsOf(busy).length), effectsOf(busy));
});

desk.run("view", join(ROOT, "fixtures/living-island.toml"), "-o", "island.html");
visit(
  "in a small window nothing covers the map, labels stay apart, and counts have their words",
  "#t=21m",
  async (page) => {
    const [map, legend] = [await page.locator("#map").boundingBox(), await page.locator("#legend").boundingBox()];
    assert.ok(map && legend && legend.y >= map.y + map.height && map.height > 400);
    for (const keys of [[], ["f"], ["+"]]) {
      for (const key of keys) await press(page, key);
      const labels = /** @type {number[][]} */ (await page.evaluate("farfield.map.labels"));
      assert.ok(labels.length > 3);
      for (const [index, a] of labels.entries())
        assert.ok(labels.slice(index + 1).every((b) => a[0] > b[2] || a[2] < b[0] || a[1] > b[3] || a[3] < b[1]));
    }
    await press(page, "Escape");
    assert.ok((await texts(page, "#counts li")).includes("1 refusal"));
    assert.deepEqual(
      (await texts(page, "#details small")).filter((it) => !/^[\d,]+ (strong|m)$/.test(it)),
      [],
    );
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 1024);
  },
  "island.html",
  { width: 1024, height: 700 },
);

visit(
  "the time of day is shown, and can be typed",
  "#t=21m",
  async (page) => {
    assert.match((await page.textContent("#length")) ?? "", /07:21 by the clock$/);
    await page.fill("#clock", "07:30");
    await press(page, "Enter");
    assert.equal(await page.inputValue("#clock"), "30m");
  },
  "island.html",
);

visit("the theme is kept through a reload", "#t=0s", async (page) => {
  await press(page, "t");
  await page.reload();
  await page.waitForSelector("#loading", { state: "detached" });
  assert.equal(await page.evaluate("getComputedStyle(document.documentElement).colorScheme"), "dark");
});

test("a sweep shows the budgets under which a force never appears, and keeps them off its lines", async () => {
  const rows = desk
    .run("sweep", join(ROOT, "fixtures/island.toml"), "--set", "agent_budget=8,22,40", "-o", "sweep.html")
    .trim()
    .split("\n");
  const column = rows[0].split(",").indexOf("never_shown");
  // The island has five garrisons of 12.
  assert.deepEqual(
    rows.slice(1).map((row) => row.split(",")[column]),
    ["5", "0", "0"],
  );
  const page = await desk.open("sweep.html");
  assert.equal(
    (await texts(page, "p.starves"))[1],
    "agent_budget leaves forces out at 8; every force appears at 22, 40.",
  );
  assert.deepEqual([await texts(page, "tr.starves th"), await page.locator("figure path.starves").count()], [["8"], 7]);
  assert.equal((await page.locator("figure .line").first().getAttribute("d"))?.match(/[ML]/g)?.length, 2);
  await page.close();
});
