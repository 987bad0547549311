// Measures a page: `node test/frames.js PAGE.html` prints how long it takes to open, and each frame while it plays.

import { statSync } from "node:fs";
import { resolve } from "node:path";

import { openDesk } from "./desk.js";

const file = resolve(process.argv[2]);
const desk = await openDesk();
const started = performance.now();
const page = await desk.open(file);
console.log(`${(statSync(file).size / 1e6).toFixed(1)} MB, open in ${Math.round(performance.now() - started)} ms`);

for (const [label, key] of [
  ["the whole map", "0"],
  ["following an observer", "f"],
]) {
  await page.keyboard.press(key);
  const frames = await page.evaluate(async () => {
    /** @type {number[]} */
    const times = [];
    while (times.length <= 300) times.push(await new Promise((done) => requestAnimationFrame(done)));
    return times.slice(1).map((time, frame) => time - times[frame]);
  });
  frames.sort((a, b) => a - b);
  console.log(`${label}: median frame ${frames[150].toFixed(1)} ms, 95% under ${frames[285].toFixed(1)} ms`);
}
await desk.close();
