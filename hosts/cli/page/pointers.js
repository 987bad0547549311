// Pointers and arrow keys, on the map and on the timeline.

import { byId } from "./elements.js";
import { roundInterval } from "./text.js";

/** @param {import("./page.js").Page} page */
export function listenToMap(page) {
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
  document.addEventListener("keydown", (event) => {
    // Arrows mean something else in a field, a list or the timeline.
    if (
      event.altKey ||
      (event.target instanceof Element && event.target.closest("input, select, aside, dialog, #timeline"))
    )
      return;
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

/** @param {import("./page.js").Page} page */
export function listenToTimeline(page) {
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
