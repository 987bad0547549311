// Connects the page's controls to the game.
/* global FILES */

import { init } from "../dist/index.js";
import { Game } from "./game.js";
import { Picture } from "./picture.js";

/** @type {Record<string, string>} */
// @ts-expect-error build.js defines it.
const files = FILES;
const PICK_PIXELS = 14;
const HINTS = {
  drag: "Drag yourself about, or use the arrow keys. Click a force to see why it is or is not physical.",
  order: "Click where it should go. It takes the roads.",
  close: "Click a road to close it, or a closure to open it.",
};

const control = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
const say = (/** @type {string} */ id, /** @type {string} */ text) =>
  control(id).textContent === text || (control(id).textContent = text);
const isOn = (/** @type {string} */ id) => control(id).ariaPressed === "true";

/** The island's clock starts at 07:00. @param {number} tick */
const clock = (tick) => new Date(tick + 7 * 3_600_000).toISOString().slice(11, 19);

/** @param {keyof typeof HINTS} tool */
function take(tool) {
  for (const id of ["order", "close"]) control(id).ariaPressed = String(id === tool);
  say("hint", HINTS[tool]);
}

/** @param {Game} game */
function tell({ world, selected, news }) {
  const { forces, physical, active_agents, agent_budget, waiting } = world.query("status");
  say("pause", isOn("pause") ? "Resume" : "Pause");
  say("clock", clock(world.clock.now));
  say(
    "counts",
    `${physical} of ${forces} forces are physical, with ${active_agents} of ${agent_budget} agents. ${waiting} waiting.`,
  );
  Object.assign(control("used"), { max: agent_budget, value: active_agents });
  const about = selected && world.query("explain", selected);
  say("why", about ? `${selected} ${about.doing ?? "is gone"}. It is ${about.why}.` : "No force is selected.");
  control("order").disabled = !about?.doing;
  const row = (/** @type {(typeof news)[number]} */ { tick, text }) => {
    const item = document.createElement("li");
    item.append(Object.assign(document.createElement("time"), { textContent: clock(tick) }), ` ${text}`);
    return item;
  };
  control("log").replaceChildren(...news.map(row));
}

async function main() {
  const packed = Uint8Array.from(atob(control("engine").textContent ?? ""), (letter) => letter.charCodeAt(0));
  await init(new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))));
  const map = /** @type {HTMLCanvasElement} */ (document.getElementById("map"));
  const picture = new Picture(map, JSON.parse(files["living-island/roads.geojson"]).features);
  const fresh = () => new Game(files, control("budget").valueAsNumber);
  const state = { game: fresh(), picture, isDragging: false, last: performance.now(), told: 0 };

  map.addEventListener("pointerdown", (event) => {
    const [{ game }, at, reach] = [state, picture.spot(event), PICK_PIXELS / picture.scale];
    if (isOn("order") || isOn("close")) {
      if (isOn("order")) game.order(at);
      else if (!game.toggleRoad(at, reach)) return void say("hint", "There is no road there. Click nearer to one.");
      return take("drag");
    }
    const isPlayer = Math.hypot(at[0] - game.player[0], at[1] - game.player[1]) <= reach;
    const force = isPlayer ? undefined : game.forceAt(at, reach);
    if (force) return void (game.selected = force);
    [state.isDragging, game.player] = [true, at];
    map.setPointerCapture(event.pointerId);
  });
  map.addEventListener("pointermove", (event) => state.isDragging && (state.game.player = picture.spot(event)));
  map.addEventListener("lostpointercapture", () => (state.isDragging = false));
  document.addEventListener("keydown", (event) => {
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key];
    if (event.key === "Escape") take("drag");
    if (!way || event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement) return;
    event.preventDefault();
    state.game.player = [state.game.player[0] + 100 * way[0], state.game.player[1] + 100 * way[1]];
  });
  for (const tool of /** @type {const} */ (["order", "close"]))
    control(tool).addEventListener("click", () => take(isOn(tool) ? "drag" : tool));
  control("pause").addEventListener("click", () => (control("pause").ariaPressed = String(!isOn("pause"))));
  control("budget").addEventListener("input", () => state.game.setBudget(control("budget").valueAsNumber));
  control("restart").addEventListener("click", () => {
    state.game.world.free();
    state.game = fresh();
  });

  const frame = (/** @type {number} */ now) => {
    // A hidden tab gets no frames, and should not leap when it is shown again.
    const passed = isOn("pause") ? 0 : Math.min(250, Math.max(0, now - state.last));
    state.last = now;
    state.game.step(passed * Number(control("speed").value), now);
    picture.draw(state.game, now);
    if (now - state.told > 150) {
      state.told = now;
      tell(state.game);
    }
    requestAnimationFrame(frame);
  };
  take("drag");
  requestAnimationFrame(frame);
  control("loading").remove();
  Object.assign(window, { playground: state });
}

main().catch((error) => say("loading", `The playground could not start: ${error}`));
