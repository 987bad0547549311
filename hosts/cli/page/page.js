// The page's state: its clock and its selection, and what each button does to them.

import { Address } from "./address.js";
import { details } from "./details.js";
import { FAMILIES, byId, element, forgetInks, patch } from "./elements.js";
import { FactList } from "./facts.js";
import { MapView } from "./map.js";
import { Plots } from "./plots.js";
import { allAt, stockOf } from "./recording.js";
import { grouped, noun, roundInterval, showClock, showTime } from "./text.js";

/** @typedef {import("./elements.js").Choice} Selected */

/** While it plays, text is brought up to date this often, in milliseconds. */
const TEXT_EVERY = 140;
/** And no more often than once in so many frames, or on a slow machine it would slow every one. */
const FRAMES_TO_TEXT = 6;

export class Page {
  /** @param {import("./recording.js").Recording} recording */
  constructor(recording) {
    this.recording = recording;
    this.locations = recording.locations();
    this.map = new MapView(recording, this.locations[0] ?? "default");
    this.plots = new Plots(recording);
    this.facts = new FactList(recording.facts);
    this.address = new Address(this);
    /** Not whole while it plays slowly. */
    this.time = recording.from;
    /** @type {Selected | undefined} */
    this.selected = undefined;
    /** How the selection's story is told. @type {import("./panel.js").Telling} */
    this.telling = { whole: false };
    this.playing = false;
    this.following = false;
    this.scrollFacts = true;
    this.framed = false;
    /** When the last frame was, and the last that wrote text. */
    this.frameTime = 0;
    this.textTime = 0;
    this.framesSinceText = 0;
    this.clock = byId("clock", HTMLInputElement);
    this.speed = byId("speed", HTMLSelectElement);
    this.timeline = byId("timeline", HTMLElement);
    this.search = byId("search", HTMLInputElement);
    this.place = byId("location", HTMLSelectElement);
  }

  get tick() {
    return Math.floor(this.time);
  }

  /** @param {string} name @returns {Selected | undefined} */
  named(name) {
    return FAMILIES.map((family) => ({ family, name })).find((it) => this.recording.named[it.family].has(name));
  }

  /** Goes to a fact's tick, and selects its subject. @param {number} fact @param {boolean} isOpen Whether to show its causes. */
  goTo(fact, isOpen) {
    this.facts.go(fact, isOpen);
    this.visit(fact);
  }

  /** The same, but the list of facts stays as it is. @param {number} fact */
  visit(fact) {
    const { tick, kind, subject } = this.recording.facts.get(fact);
    this.play(false);
    this.seek(tick);
    // A fight is shown by a force that is in it, or has just been.
    const fighter = [tick, tick - 1]
      .flatMap((it) => allAt(this.recording.forces, it))
      .find((it) => it.look.fighting === subject);
    const closure = kind.startsWith("road_") ? /** @type {const} */ ({ family: "closure", name: subject }) : undefined;
    this.select(closure ?? this.named(fighter?.name ?? subject), true);
  }

  /** Goes to a fact of the selection's story, which stays as it is so that the next can be read. @param {number} fact */
  read(fact) {
    const until = this.telling.until ?? this.tick;
    this.facts.go(fact, false);
    this.play(false);
    this.seek(this.recording.facts.ticks[fact]);
    this.telling.until = until;
  }

  /** @param {number | undefined} tick */
  seek(tick) {
    if (tick === undefined) return;
    this.telling.until = undefined;
    this.time = Math.min(this.recording.until, Math.max(this.recording.from, tick));
    this.redraw();
  }

  /** @param {boolean} playing */
  play(playing) {
    if (playing && this.time >= this.recording.until) this.time = this.recording.from;
    if (playing) this.telling.until = undefined;
    this.playing = playing;
    this.frameTime = performance.now();
    byId("play", HTMLElement).setAttribute("aria-label", playing ? "Pause" : "Play");
    this.redraw();
  }

  /** @param {Selected | undefined} choice @param {boolean} reveal Whether to bring it into view. */
  select(choice, reveal) {
    this.selected = choice && { family: choice.family, name: choice.name };
    this.telling = { whole: false };
    this.following &&= choice !== undefined;
    if (reveal) this.centre(false);
    this.plots.follow(this.selected);
    this.redraw();
  }

  /** @param {boolean} always Whether to move even if the selection is well in view. */
  centre(always) {
    if (!this.selected || this.selected.family === "polity") return;
    const timeline = this.recording.named[this.selected.family].get(this.selected.name);
    // What has just been removed is shown where it was.
    const phase = timeline?.at(this.tick) ?? timeline?.at(this.tick - 1);
    if (!phase) return;
    const [{ map }, [x, , z]] = [this, this.recording.position(phase, this.tick)];
    const inView =
      Math.abs(map.screenX(x) / map.width - 0.5) < 0.42 && Math.abs(map.screenY(z) / map.height - 0.5) < 0.42;
    if (always || !inView || phase.look.location !== map.location) Object.assign(map.camera, { x, z });
    this.place.value = map.location = phase.look.location;
  }

  /** Selects the next record in view: those that matter most first, and then by name. @param {number} step */
  cycle(step) {
    const rank = (/** @type {import("./map.js").Spot & Partial<import("./map.js").ForceSpot>} */ it) =>
      it.force ? (it.force.look.physical ? 1 : 2) : it.rank < 3 ? 3 : 0;
    const { compare } = new Intl.Collator("en", { numeric: true });
    const spots = this.map.spots
      .map((spot) => ({ spot, rank: rank(spot) }))
      .sort((a, b) => a.rank - b.rank || compare(a.spot.name, b.spot.name))
      .map((it) => it.spot);
    const at = spots.findIndex((it) => it.family === this.selected?.family && it.name === this.selected.name);
    this.select(spots.at(at < 0 ? Math.min(0, step) : (at + step) % spots.length), false);
  }

  redraw() {
    if (!this.framed) requestAnimationFrame((now) => this.frame(now));
    this.framed = true;
  }

  /** @param {number} now */
  frame(now) {
    this.framed = false;
    if (this.playing) {
      // A hidden tab gets no frames, and should not leap when it is shown again.
      this.time = Math.min(
        this.recording.until,
        this.time + Math.min(250, Math.max(0, now - this.frameTime)) * Number(this.speed.value),
      );
      this.frameTime = now;
      if (this.time < this.recording.until) this.redraw();
      else this.play(false);
    }
    if (this.following) this.centre(true);
    this.map.draw(this.tick, this.selected, this.playing);
    const [start, end] = this.plots.window;
    if (this.tick < start || this.tick > end) this.plots.frame(end - start, this.tick, 0.1);
    byId("cursor", HTMLElement).style.left = `${100 * this.plots.share(this.tick)}%`;
    const textDue = ++this.framesSinceText >= FRAMES_TO_TEXT && now - this.textTime > TEXT_EVERY;
    if (!this.playing || textDue) this.writeText();
    if (textDue) [this.textTime, this.framesSinceText] = [now, 0];
  }

  writeText() {
    const { recording, tick, selected } = this;
    const [stage, row] = [recording.stage, recording.stageRow(tick)];
    const unit = this.playing ? roundInterval(Math.max(1000, Number(this.speed.value) * 15)) : 1;
    if (document.activeElement !== this.clock) this.clock.value = showTime(tick - (tick % unit));
    const timeOfDay = showClock(tick - (tick % unit), recording.rulesAt(tick));
    byId("length", HTMLElement).textContent = `of ${showTime(recording.until)} · ${timeOfDay} by the clock`;
    this.timeline.setAttribute("aria-valuenow", String(tick));
    this.timeline.setAttribute("aria-valuetext", showTime(tick));
    /** @type {[string, string][]} */
    const counts = [
      [grouped(stage.forces[row]), noun(stage.forces[row], "force")],
      [grouped(stage.physical[row]), "on stage"],
      [
        `${grouped(stage.agents[row])} / ${grouped(stage.budget[row])}`,
        stage.agents[row] > stage.budget[row] ? "agents, over budget" : "agents",
      ],
      [grouped(stage.peak[row]), "peak"],
      [grouped(stage.refusals[row]), noun(stage.refusals[row], "refusal")],
      [grouped(stage.late[row]), "late"],
    ];
    patch(
      byId("counts", HTMLElement),
      counts
        .slice(0, this.plots.hasStage ? undefined : 1)
        .map(([count, label]) => element("li", {}, element("b", {}, count), ` ${label}`)),
    );
    const panel = byId("details", HTMLElement);
    panel.setAttribute("aria-live", this.playing ? "off" : "polite");
    patch(panel, details(recording, tick, selected, this.following, this.telling));
    this.plots.showKeys(tick);
    this.facts.show(tick, this.scrollFacts);
    this.scrollFacts = true;
    this.address.write();
  }

  /** What each button and key does. @type {Record<string, () => void>} */
  acts = {
    play: () => this.play(!this.playing),
    "previous-fact": () => this.stepFact(false),
    "next-fact": () => this.stepFact(true),
    slower: () => (this.speed.selectedIndex = Math.max(0, this.speed.selectedIndex - 1)),
    faster: () => (this.speed.selectedIndex = Math.min(this.speed.length - 1, this.speed.selectedIndex + 1)),
    "zoom-in": () => this.map.zoom(1.6),
    "zoom-out": () => this.map.zoom(1 / 1.6),
    fit: () => {
      this.following = false;
      this.map.fit(this.tick);
    },
    follow: () => {
      const [first] = allAt(this.recording.observers, this.tick);
      if (!this.selected && first) this.select({ family: "observer", name: first.name }, false);
      this.following = !this.following && this.selected !== undefined;
      // Near enough to tell the forces in its bands apart.
      const band = Math.max(1000, this.recording.rulesAt(this.tick).bands[0]?.[3] ?? 0);
      if (this.following && this.plots.hasStage)
        this.map.camera.scale = Math.max(this.map.camera.scale, (0.2 * this.map.height) / band);
    },
    "next-record": () => this.cycle(1),
    "previous-record": () => this.cycle(-1),
    deselect: () => this.select(undefined, false),
    "its-facts": () => this.facts.search(`"${this.selected?.name}"`),
    "more-kin": () => this.facts.more(),
    "whole-story": () => (this.telling.whole = true),
    search: () => this.search.focus(),
    find: () => byId("find", HTMLInputElement).focus(),
    earlier: () => this.facts.page(-1),
    later: () => this.facts.page(1),
    help: () => byId("help", HTMLDialogElement).showModal(),
    theme: () => {
      const root = document.documentElement;
      const dark = root.dataset.theme
        ? root.dataset.theme === "dark"
        : matchMedia("(prefers-color-scheme: dark)").matches;
      this.address.keepTheme((root.dataset.theme = dark ? "light" : "dark"));
      this.repaint();
    },
  };

  /** @param {boolean} later */
  stepFact(later) {
    const fact = this.facts.neighbour(this.tick, later);
    if (fact === undefined) this.play(false);
    else this.goTo(fact, false);
  }

  repaint() {
    forgetInks();
    this.plots.draw();
    this.redraw();
  }

  /** What the page shows at a tick, in the form of `farfield inspect --json`. @param {number} tick */
  inspect(tick) {
    const { recording } = this;
    const metres = (/** @type {{ motion: import("./geometry.js").Motion }} */ phase) =>
      recording.position(phase, tick).map((mm) => mm / 1000);
    const row = recording.stageRow(tick);
    return {
      status: Object.fromEntries(Object.entries(recording.stage).map(([count, column]) => [count, column[row]])),
      forces: allAt(recording.forces, tick).map((it) => ({
        ...it.look,
        id: it.name,
        at: metres(it),
        cargo: Object.fromEntries(it.look.cargo ?? []),
      })),
      observers: allAt(recording.observers, tick).map((it) => ({ id: it.name, at: metres(it) })),
      settlements: allAt(recording.settlements, tick).map((it) => {
        const stock = (it.look.flows ?? [])
          .map((flow) => [flow[0], stockOf(flow, tick)])
          .filter(([, units]) => units !== 0);
        return {
          id: it.name,
          at: metres(it),
          population: it.look.population,
          polity: it.look.polity,
          stock: Object.fromEntries(stock),
        };
      }),
    };
  }
}
