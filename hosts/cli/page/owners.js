// Who holds what and who is at war, at one tick and over time.

import { ink } from "./elements.js";
import { allAt } from "./recording.js";

/** The most wars at once that the plot has a lane for. */
const LANES = 4;

/** How many settlements each polity holds, or how many forces it has in a world with none.
 * @param {import("./recording.js").Recording} recording @param {number} tick */
export function holdings(recording, tick) {
  const hasTowns = recording.settlements.length > 0;
  const all = hasTowns
    ? allAt(recording.settlements, tick)
    : allAt(recording.forces, tick).filter((it) => !it.look.eliminated);
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const { look } of all) if (look.polity) counts.set(look.polity, (counts.get(look.polity) ?? 0) + 1);
  return { unit: hasTowns ? "Settlements" : "Forces", counts };
}

/** Each war, with its two sides and the ticks at which it began and ended. @param {import("./recording.js").Recording} recording */
export function warsOf(recording) {
  const wars = [];
  for (const { name, phases, ticks } of recording.polities) {
    /** @type {Map<string, { sides: string[], from: number, to: number }>} */
    const open = new Map();
    for (const [index, phase] of phases.entries()) {
      const enemies = (phase?.look.wars ?? []).filter((it) => it > name);
      for (const [enemy, war] of open) if (!enemies.includes(enemy) && open.delete(enemy)) war.to = ticks[index];
      for (const enemy of enemies.filter((it) => !open.has(it))) {
        wars.push({ sides: [name, enemy], from: ticks[index], to: Infinity });
        open.set(enemy, wars[wars.length - 1]);
      }
    }
  }
  return wars.sort((a, b) => a.from - b.from);
}

/** A band for each polity's holdings, and below them a bar in two colours for each war.
 * @param {import("./plots.js").Plots} plots @param {CanvasRenderingContext2D} context */
export function drawOwners(plots, context) {
  const [{ recording }, { clientWidth: width, clientHeight: height }] = [plots, context.canvas];
  const count = Math.max(
    20,
    Math.min(width, Math.floor(200_000 / (1 + (recording.settlements.length || recording.forces.length)))),
  );
  const columns = Array.from({ length: count }, (_, index) => holdings(recording, plots.tickAt(index / count)).counts);
  const floor = height - 18 - 7 * LANES;
  const y = plots.axes(context, Math.max(...columns.map((it) => [...it.values()].reduce((a, b) => a + b, 0))), floor);
  const colour = (/** @type {string} */ polity) => ink(recording.colourOf(polity) ?? "settlement");
  context.globalAlpha = 0.75;
  for (const [index, counts] of columns.entries()) {
    const [left, right] = [index, index + 1].map((it) => Math.round((it / count) * width));
    let below = 0;
    for (const polity of recording.polityNames) {
      const top = below + (counts.get(polity) ?? 0);
      context.fillStyle = colour(polity);
      context.fillRect(left, y(top), right - left, Math.max(0, y(below) - y(top) - 1));
      below = top;
    }
  }
  context.globalAlpha = 1;
  const ends = Array.from({ length: LANES }, () => -Infinity);
  for (const { sides, from, to } of warsOf(recording)) {
    const free = ends.findIndex((end) => end < from);
    const lane = free < 0 ? ends.indexOf(Math.min(...ends)) : free;
    ends[lane] = to;
    if (to < plots.window[0] || from > plots.window[1]) continue;
    const [left, right] = [Math.max(0, plots.share(from)), Math.min(1, plots.share(to))].map((it) => it * width);
    for (const [half, side] of sides.entries()) {
      context.fillStyle = colour(side);
      context.fillRect(left, floor + 4 + 7 * lane + 2.5 * half, Math.max(2, right - left), 2.5);
    }
  }
}
