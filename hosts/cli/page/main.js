// Opens the recording, and connects the keys and pointers to the page.

import { byId, element, patch } from "./elements.js";
import { Page } from "./page.js";
import { unpackRecording } from "./recording.js";
import { POLITY_COLOURS, icon, marksOf } from "./symbols.js";
import { readTime, roundInterval, showTime } from "./text.js";

/** Simulated seconds in a real one. */
const SPEEDS = [1, 5, 15, 60, 300, 900, 3600, 21_600, 86_400, 604_800, 2_592_000, 31_536_000];

/** @type {Record<string, string>} */
const KEYS = {
  " ": "play",
  ",": "previous-fact",
  ".": "next-fact",
  "[": "slower",
  "]": "faster",
  "+": "zoom-in",
  "=": "zoom-in",
  "-": "zoom-out",
  0: "fit",
  f: "follow",
  n: "next-record",
  p: "previous-record",
  Escape: "deselect",
  "/": "search",
  g: "find",
  t: "theme",
  "?": "help",
};

/** @param {Page} page */
function furnish(page) {
  const { recording, map } = page;
  const length = recording.until - recording.from;
  const speeds = SPEEDS.filter((speed, index) => index < 3 || speed * 1000 < length / 2);
  page.speed.append(
    ...speeds.map(
      (speed) => new Option(speed < 3600 ? `${speed}×` : `${showTime(speed * 1000)} a second`, String(speed)),
    ),
  );
  // About a minute for the whole, but slow enough to see forces flip.
  const wanted = Math.min(length / 50_000, page.plots.hasStage ? 60 : Infinity);
  page.speed.selectedIndex = Math.max(
    0,
    speeds.findLastIndex((speed) => speed <= wanted),
  );
  page.place.append(...page.locations.map((name) => new Option(name, name)));
  page.place.hidden = page.locations.length < 2;
  page.timeline.setAttribute("aria-valuemin", String(recording.from));
  page.timeline.setAttribute("aria-valuemax", String(recording.until));
  byId("length", HTMLElement).textContent = `of ${showTime(recording.until)}`;
  byId("seed", HTMLElement).textContent = `seed ${recording.seed}`;

  const looks = new Set(recording.forces.flatMap((it) => it.phases.flatMap((phase) => phase?.look ?? [])));
  const used = new Set([...looks].flatMap(marksOf));
  if (recording.observers.length > 0) used.add("observer");
  if (recording.settlements.length > 0) used.add("settlement");
  if (recording.settlements.some((it) => it.phases.some((phase) => phase?.look.besieger))) used.add("fighting");
  const order = /** @type {const} */ ([
    "observer",
    "physical",
    "refused",
    "dormant",
    "pinned",
    "fighting",
    "parked",
    "eliminated",
    "settlement",
  ]);
  const toggle = (/** @type {string} */ layer, /** @type {import("./elements.js").Child} */ picture) => {
    const button = element("button", { "aria-pressed": "true", title: "Show or hide" }, picture, layer);
    button.addEventListener("click", () => {
      if (!map.hidden.delete(layer)) map.hidden.add(layer);
      button.setAttribute("aria-pressed", String(!map.hidden.has(layer)));
      page.redraw();
    });
    return button;
  };
  const marks = order.filter((mark) => used.has(mark)).map((mark) => toggle(mark, icon(mark)));
  patch(byId("legend", HTMLElement), [
    ...marks,
    recording.routes.length > 0 && toggle("routes", element("i", { class: "swatch route" })),
    toggle("names", false),
    ...recording.polities
      .slice(0, POLITY_COLOURS)
      .map((name, index) =>
        element(
          "span",
          {},
          element("b", { style: `background: var(--series-${index})` }, recording.initial(name)),
          name,
        ),
      ),
  ]);
}

/** @param {Page} page */
function listenToControls(page) {
  document.addEventListener("click", ({ target }) => {
    const button = target instanceof Element ? target.closest("button") : null;
    const { act, family, name, tick, fact, good } = button?.dataset ?? {};
    if (act) page.acts[act]();
    if (name && (family === "force" || family === "observer" || family === "settlement"))
      page.select({ family, name }, true);
    if (good) page.plots.single(good);
    if (tick || fact) page.play(false);
    if (tick) page.seek(Number(tick));
    if (fact) {
      const chosen = page.recording.facts.get(Number(fact));
      if (!button?.closest(".kin")) page.facts.toggle(Number(fact));
      page.scrollFacts = false;
      page.seek(chosen.tick);
      page.select(page.named(chosen.subject) ?? page.selected, true);
    }
    page.redraw();
  });
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || byId("help", HTMLDialogElement).open) return;
    if (target instanceof HTMLInputElement || target instanceof HTMLSelectElement) {
      if (key === "Escape") target.blur();
      return;
    }
    if (!Object.hasOwn(KEYS, key) || (key === " " && target instanceof HTMLButtonElement)) return;
    event.preventDefault();
    page.acts[KEYS[key]]();
    page.redraw();
  });
  page.search.addEventListener("input", () => {
    page.facts.search(page.search.value);
    page.redraw();
  });
  page.clock.addEventListener("focus", () => page.play(false));
  page.clock.addEventListener("change", () => {
    const tick = readTime(page.clock.value);
    page.clock.setCustomValidity(tick === undefined ? "Write a time such as 90s or 1h30m." : "");
    if (page.clock.reportValidity()) page.seek(tick);
  });
  page.place.addEventListener("change", () => {
    page.map.location = page.place.value;
    page.acts.fit();
    page.redraw();
  });
  const find = byId("find", HTMLInputElement);
  const matches = () => {
    const { observers, settlements, forces } = page.recording;
    return [...observers, ...settlements, ...forces]
      .map((it) => it.name)
      .filter((name) => name.toLowerCase().includes(find.value.toLowerCase()));
  };
  find.addEventListener("input", () =>
    byId("names", HTMLElement).replaceChildren(
      ...matches()
        .slice(0, 20)
        .map((name) => new Option(name)),
    ),
  );
  find.addEventListener(
    "change",
    () => find.value && page.select(page.named(find.value) ?? page.named(matches()[0] ?? ""), true),
  );
  addEventListener("hashchange", () => page.readHash() && page.play(false));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => page.repaint());
  new ResizeObserver(() => page.repaint()).observe(page.map.canvas);
}

/** @param {Page} page */
function listenToMap(page) {
  const [{ map }, tip] = [page, byId("tip", HTMLElement)];
  /** Where each pointer that is down was last. @type {Map<number, number[]>} */
  const down = new Map();
  let dragged = 0;
  map.canvas.addEventListener("pointerdown", (event) => {
    map.canvas.setPointerCapture(event.pointerId);
    down.set(event.pointerId, [event.offsetX, event.offsetY]);
    dragged = down.size > 1 ? Infinity : 0;
  });
  map.canvas.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
    const last = down.get(pointerId);
    const [under] = last ? [] : map.near(x, y);
    tip.hidden = !under;
    map.canvas.style.cursor = last ? "grabbing" : under ? "pointer" : "";
    if (under)
      Object.assign(Object.assign(tip, { textContent: under.name }).style, { left: `${x + 14}px`, top: `${y + 14}px` });
    if (!last) return;
    const other = [...down].find(([id]) => id !== pointerId)?.[1];
    if (other)
      map.zoom(
        Math.hypot(x - other[0], y - other[1]) / Math.max(1, Math.hypot(last[0] - other[0], last[1] - other[1])),
        other[0],
        other[1],
      );
    else map.pan(x - last[0], y - last[1]);
    dragged += Math.hypot(x - last[0], y - last[1]);
    page.following &&= dragged < 5;
    down.set(pointerId, [x, y]);
    page.redraw();
  });
  map.canvas.addEventListener("pointerup", ({ pointerId, offsetX, offsetY }) => {
    if (!down.delete(pointerId) || dragged >= 5) return;
    // Clicking again goes through the records that lie on top of each other.
    const near = map.near(offsetX, offsetY);
    const at = near.findIndex((it) => it.family === page.selected?.family && it.name === page.selected.name);
    page.select(near[(at + 1) % near.length], false);
  });
  map.canvas.addEventListener("pointercancel", ({ pointerId }) => down.delete(pointerId));
  map.canvas.addEventListener("pointerleave", () => (tip.hidden = true));
  map.canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      map.zoom(wheelFactor(event), event.offsetX, event.offsetY);
      page.redraw();
    },
    { passive: false },
  );
  map.canvas.addEventListener("keydown", (event) => {
    const way = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key];
    if (!way) return;
    event.preventDefault();
    page.following = false;
    map.pan(80 * way[0], 80 * way[1]);
    page.redraw();
  });
}

/** @param {WheelEvent} event */
function wheelFactor(event) {
  return Math.exp(-event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 0.002 : 0.06));
}

/** @param {Page} page */
function listenToTimeline(page) {
  const { timeline, plots, recording } = page;
  const share = (/** @type {MouseEvent} */ event) =>
    (event.clientX - timeline.getBoundingClientRect().left) / timeline.clientWidth;
  timeline.addEventListener("pointerdown", (event) => {
    timeline.setPointerCapture(event.pointerId);
    page.play(false);
    page.seek(plots.tickAt(share(event)));
  });
  timeline.addEventListener(
    "pointermove",
    (event) => timeline.hasPointerCapture(event.pointerId) && page.seek(plots.tickAt(share(event))),
  );
  timeline.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      plots.frame((plots.window[1] - plots.window[0]) / wheelFactor(event), plots.tickAt(share(event)), share(event));
      page.seek(Math.min(plots.window[1], Math.max(plots.window[0], page.time)));
    },
    { passive: false },
  );
  timeline.addEventListener("keydown", (event) => {
    const span = plots.window[1] - plots.window[0];
    const step = event.shiftKey ? recording.rulesAt(page.tick).reviewEvery : roundInterval(span / 200);
    const steps = { ArrowLeft: -1, ArrowRight: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity }[
      event.key
    ];
    const factor = { ArrowUp: 0.5, ArrowDown: 2 }[event.key];
    if (!steps && !factor) return;
    event.preventDefault();
    if (steps) page.seek(((steps > 0 ? Math.floor : Math.ceil)(page.tick / step) + steps) * step);
    if (factor) plots.frame(span * factor, page.tick, 0.5);
    page.play(false);
  });
}

try {
  const page = new Page(await unpackRecording(byId("data", HTMLScriptElement).text.trim()));
  furnish(page);
  page.map.fit(page.tick);
  page.map.draw(page.tick, undefined, false);
  listenToControls(page);
  listenToMap(page);
  listenToTimeline(page);
  page.play(!page.readHash() && !matchMedia("(prefers-reduced-motion: reduce)").matches);
  byId("loading", HTMLElement).remove();
  Object.assign(window, { farfield: page });
} catch (error) {
  byId("loading", HTMLElement).textContent = `This page could not be opened: ${error}`;
  throw error;
}
