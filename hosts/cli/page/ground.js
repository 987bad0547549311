// What lies under the records on the map: the grid, zones, roads and closures, and who holds the land.

import { byId, freshContext, ink } from "./elements.js";
import { allAt } from "./recording.js";
import { grouped, roundNumber } from "./text.js";

/** @typedef {import("./map.js").MapView} MapView */

/** With more routes than this, only the selected force's is drawn. */
export const MOST_ROUTES = 800;
const MOST_TINTED = 400;

/** How each class of road is drawn, the widest first. Its name is all there is to go by. @param {import("./recording.js").Recording} recording */
export function roadStyles(recording) {
  const phases = recording.roads.flatMap((it) => it.phases);
  const names = new Set(phases.flatMap((it) => it?.look.classes ?? []).map(([name]) => name));
  const style = (/** @type {string} */ name) => {
    if (/main|motorway|trunk|primary|highway/.test(name)) return { width: 2, colour: "main-road", dashes: [] };
    if (/bridge|ferry/.test(name)) return { width: 1.5, colour: "zone", dashes: [] };
    return { width: 1, colour: "road", dashes: /track|path|trail|foot|steps/.test(name) ? [3, 4] : [] };
  };
  return new Map(
    [...names].map((name) => /** @type {const} */ ([name, style(name)])).sort((a, b) => b[1].width - a[1].width),
  );
}

/** @param {MapView} map @param {CanvasRenderingContext2D} context */
function drawGrid(map, context) {
  const cell = roundNumber(90 / map.camera.scale);
  const pixels = cell * map.camera.scale;
  context.fillStyle = ink("grid");
  for (let x = map.screenX(Math.round(map.camera.x / cell) * cell) % pixels; x < map.width; x += pixels)
    context.fillRect(Math.round(x), 0, 1, map.height);
  for (let y = map.screenY(Math.round(map.camera.z / cell) * cell) % pixels; y < map.height; y += pixels)
    context.fillRect(0, Math.round(y), map.width, 1);
  const scale = byId("scale", HTMLElement);
  scale.style.width = `${pixels}px`;
  scale.textContent = cell >= 1e6 ? `${grouped(cell / 1e6)} km` : `${cell / 1000} m`;
}

/** A zone or a closure. @param {MapView} map @param {CanvasRenderingContext2D} context @param {string} colour
 * @param {import("./recording.js").Phase<import("./recording.js").GroundLook>} ground */
function drawArea(map, context, colour, ground) {
  const [[x, , z], { radius, rings, blocks }] = [map.recording.position(ground, ground.tick), ground.look];
  context.beginPath();
  if (radius !== undefined) context.arc(map.screenX(x), map.screenY(z), radius * map.camera.scale, 0, 2 * Math.PI);
  for (const ring of rings ?? []) {
    const start = { isNew: true };
    map.eachPoint(ring, (east, north) => {
      context[start.isNew ? "moveTo" : "lineTo"](map.screenX(east), map.screenY(north));
      start.isNew = false;
    });
  }
  context.fillStyle = context.strokeStyle = ink(colour);
  context.globalAlpha = blocks ? 0.16 : 0.06;
  context.fill("evenodd");
  context.globalAlpha = 0.6;
  context.stroke();
  context.globalAlpha = 1;
}

/** Draws the lower canvas, unless it shows this already. @param {MapView} map @param {number} tick */
export function drawGround(map, tick) {
  const { lines, roads, routes, zones, closures } = map.recording;
  const shown = map.hidden.has("routes") || routes.length > MOST_ROUTES ? [] : map.here(routes, tick);
  const network = map.here(roads, tick);
  const areas = [
    map.hidden.has("zone") ? [] : map.here(zones, tick),
    map.hidden.has("closure") ? [] : map.here(closures, tick),
  ];
  const records = [network, shown, ...areas].map((all) => all.map((it) => [it.name, it.tick]));
  const state = JSON.stringify([map.camera, map.width, map.height, ink("road"), records]);
  if (state === map.drawn) return;
  map.drawn = state;

  const context = freshContext(map.ground);
  drawGrid(map, context);
  for (const zone of areas[0]) drawArea(map, context, "zone", zone);
  // A line of one pixel is drawn many times faster than any wider one.
  const isNear = map.camera.scale > 1.2e-4;
  for (const [name, { width, colour, dashes }] of [...roadStyles(map.recording)].reverse()) {
    context.lineWidth = isNear ? 1.6 * width : width > 1 ? width : 1 / devicePixelRatio;
    context.strokeStyle = ink(colour);
    context.setLineDash(map.camera.scale < 5e-3 ? dashes : []);
    context.beginPath();
    for (const [own, runs] of network.flatMap((it) => it.look.classes ?? []))
      if (own === name) map.trace(context, runs);
    context.stroke();
  }
  context.setLineDash([]);
  context.lineWidth = isNear ? 2 : 1 / devicePixelRatio;
  context.strokeStyle = ink("route");
  context.beginPath();
  for (const { look } of shown) map.trace(context, lines.paths[look.path].runs);
  context.stroke();
  for (const closure of areas[1]) drawArea(map, context, "closure", closure);
}

/** A patch of its owner's colour about each settlement, and a line where two polities at war come nearest.
 * @param {MapView} map @param {CanvasRenderingContext2D} context @param {number} tick @param {import("./elements.js").Choice | undefined} selected */
export function drawRealms(map, context, tick, selected) {
  const { recording } = map;
  const held = map.hidden.has("settlement") ? [] : map.here(recording.settlements, tick).filter((it) => it.look.polity);
  if (held.length === 0 || held.length > MOST_TINTED) return;
  const towns = held.map((it) => {
    const [x, , z] = recording.position(it, tick);
    return { polity: it.look.polity, x: map.screenX(x), y: map.screenY(z) };
  });
  const radius = Math.min(46, 0.3 * Math.sqrt((map.width * map.height) / towns.length));
  context.save();
  for (const polity of recording.polityNames) {
    context.fillStyle = ink(recording.colourOf(polity) ?? "settlement");
    context.globalAlpha = selected?.family === "polity" && selected.name === polity ? 0.34 : 0.14;
    context.beginPath();
    for (const { x, y } of towns.filter((it) => it.polity === polity)) {
      context.moveTo(x + radius, y);
      context.arc(x, y, radius, 0, 2 * Math.PI);
    }
    context.fill();
  }
  context.globalAlpha = 1;
  context.strokeStyle = ink("fighting");
  context.lineWidth = 2.5;
  context.setLineDash([2, 6]);
  for (const { name, look } of map.hidden.has("fighting") ? [] : allAt(recording.polities, tick)) {
    for (const enemy of (look.wars ?? []).filter((it) => it > name)) {
      const [ours, theirs] = [name, enemy].map((side) => towns.filter((it) => it.polity === side));
      const pairs = ours.flatMap((a) => theirs.map((b) => ({ a, b, far: Math.hypot(a.x - b.x, a.y - b.y) })));
      if (pairs.length === 0) continue;
      const { a, b, far } = pairs.reduce((best, it) => (it.far < best.far ? it : best));
      if (far > 1e4) continue;
      context.beginPath();
      context.moveTo(a.x, a.y);
      context.lineTo(b.x, b.y);
      context.stroke();
      map.captions.push({ text: "at war", x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, colour: "fighting" });
    }
  }
  context.restore();
}
