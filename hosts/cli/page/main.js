// Opens the recording, and connects the keys and controls to the page.

import { FAMILIES, byId, element, link, patch } from "./elements.js";
import { roadStyles } from "./ground.js";
import { Page } from "./page.js";
import { badge } from "./panel.js";
import { listenToMap, listenToTimeline } from "./pointers.js";
import { unpackRecording } from "./recording.js";
import { icon, marksOf } from "./symbols.js";
import { readClock, readTime, showTime } from "./text.js";

/** Simulated seconds in a real one. */
const SPEEDS = [1, 5, 15, 60, 300, 900, 3600, 21_600, 86_400, 604_800, 2_592_000, 31_536_000];

/** The classes of road that the legend names. */
const MOST_CLASSES = 5;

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
  escape: "deselect",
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

  byId("seed", HTMLElement).textContent = `seed ${recording.seed}`;

  const looks = new Set(recording.forces.flatMap((it) => it.phases.flatMap((phase) => phase?.look ?? [])));
  const used = new Set([...looks].flatMap(marksOf));
  if (recording.observers.length > 0) used.add("observer");
  if (recording.settlements.length > 0) used.add("settlement");
  if (recording.settlements.some((it) => it.phases.some((phase) => phase?.look.besieger))) used.add("fighting");
  if (recording.zones.length > 0) used.add("zone");
  if (recording.closures.length > 0) used.add("closure");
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
    "zone",
    "closure",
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
    ...[...roadStyles(recording)]
      .map(([name, { colour, dashes }]) =>
        element(
          "span",
          {},
          element("i", {
            class: "swatch",
            style: `border-top: 3px ${dashes.length > 0 ? "dotted" : "solid"} var(--${colour})`,
          }),
          name || "road",
        ),
      )
      .slice(0, MOST_CLASSES),
    recording.routes.length > 0 && toggle("routes", element("i", { class: "swatch route" })),
    toggle("names", false),
    ...recording.polityNames
      .filter((name) => recording.colourOf(name))
      .map((name) => link({ family: "polity", name }, badge(recording, name), name)),
  ]);
}

/** @param {Page} page */
function listenToControls(page) {
  const [find, missing] = [byId("find", HTMLInputElement), byId("missing", HTMLElement)];
  const matches = () =>
    FAMILIES.flatMap((family) => [...page.recording.named[family].keys()]).filter((name) =>
      name.toLowerCase().includes(find.value.trim().toLowerCase()),
    );
  const goToName = () => {
    const choice = find.value.trim() ? (page.named(find.value) ?? page.named(matches()[0] ?? "")) : undefined;
    missing.textContent = find.value.trim() && !choice ? `Nothing is named “${find.value}”.` : "";
    if (choice) page.select(choice, true);
  };
  document.addEventListener("click", ({ target, detail }) => {
    const button = target instanceof Element ? target.closest("button") : null;
    const { act, family, name, tick, fact, good, plot } = button?.dataset ?? {};
    // A button that a pointer has pressed would keep the space bar.
    if (detail > 0) button?.blur();
    if (act) page.acts[act]();
    const chosen = FAMILIES.find((it) => it === family);
    if (name && chosen) page.select({ family: chosen, name }, true);
    if (good) page.plots.single(good);
    if (plot) page.plots.show(plot);
    if (tick) {
      page.play(false);
      page.seek(Number(tick));
    }
    if (fact) {
      page.scrollFacts = false;
      if (button?.closest("#details")) page.read(Number(fact));
      else if (button?.closest(".kin")) page.visit(Number(fact));
      else page.goTo(Number(fact), page.facts.open !== Number(fact));
    }
    page.redraw();
  });
  document.addEventListener("keydown", (event) => {
    const [key, { target }] = [event.key.toLowerCase(), event];
    if (event.ctrlKey || event.metaKey || event.altKey || byId("help", HTMLDialogElement).open) return;
    if (target instanceof HTMLInputElement) {
      if (key === "escape" && target === page.search) page.facts.search("");
      if (key === "escape" && target === find) find.value = missing.textContent = "";
      if (key === "enter" && target === find) goToName();
      if (key === "escape" || (key === "enter" && !(target === find && missing.textContent))) target.blur();
      return page.redraw();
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
    const tick =
      readTime(page.clock.value) ?? readClock(page.clock.value, page.tick, page.recording.rulesAt(page.tick));
    page.clock.setCustomValidity(tick === undefined ? "Write a time such as 90s, 1h30m or 07:30." : "");
    if (page.clock.reportValidity()) page.seek(tick);
  });
  page.place.addEventListener("change", () => {
    page.map.location = page.place.value;
    page.acts.fit();
    page.redraw();
  });
  find.addEventListener("input", () => {
    missing.textContent = "";
    byId("names", HTMLElement).replaceChildren(
      ...matches()
        .slice(0, 20)
        .map((name) => new Option(name)),
    );
  });
  find.addEventListener("change", goToName);
  addEventListener("hashchange", () => page.address.read() && page.play(false));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => page.repaint());
  new ResizeObserver(() => page.repaint()).observe(page.map.canvas);
}

try {
  const page = new Page(await unpackRecording(byId("data", HTMLScriptElement).text.trim()));
  page.address.recallTheme();
  furnish(page);
  page.map.fit(page.tick);
  page.map.draw(page.tick, undefined, false);
  listenToControls(page);
  listenToMap(page);
  listenToTimeline(page);
  page.plots.draw();
  page.play(!page.address.read() && !matchMedia("(prefers-reduced-motion: reduce)").matches);
  byId("loading", HTMLElement).remove();
  Object.assign(window, { farfield: page });
} catch (error) {
  byId("loading", HTMLElement).textContent = `This page could not be opened: ${error}`;
  throw error;
}
