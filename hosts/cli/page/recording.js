// The page's data, unpacked: any record, the stage and the facts at any tick.

import { Lines, distanceSquared, firstThat, newPose, squareRoot } from "./geometry.js";
import { Facts } from "./history.js";

/**
 * @typedef {import("./geometry.js").Motion} Motion
 * @typedef {{ kind: string, duty: string, strength: number, casualties: number, importance: number, location: string,
 *   cost: number, steps?: [number, string][], step?: number, label?: string, blocked?: string, interrupted?: string, units?: [string, number][],
 *   members?: string[], carrier?: string, cargo?: [string, number][], voyage?: [string, number], fleet?: string, profile?: string,
 *   polity?: string, pins?: string[], physical?: true, waiting?: true, parked?: true, driven?: true, eliminated?: true,
 *   fighting?: string, spherical?: true, inCombat?: true }} ForceLook
 * @typedef {{ why: string[], observer?: string, member?: string, ahead?: true }} Verdict
 * @typedef {{ wars?: string[], truces?: string[], allies?: string[] }} PolityLook
 * @typedef {{ location: string, radius?: number, rings?: number[][], watches?: string[], blocks?: string[] }} GroundLook
 * @typedef {{ meters: [string, number][] }} Meters
 * @typedef {{ location: string, class?: string, scouts?: (number | number[])[] }} ObserverLook
 * @typedef {[good: string, level: string, perDay: string, most: string, since: number, until: number]} Flow
 * @typedef {{ location: string, population: number, polity?: string, tier?: string, besieger?: string,
 *   building?: string, famine?: true, flows?: Flow[] }} SettlementLook
 * @typedef {[profile: string | null, kind: string | null, spawn: number, despawn: number]} Bands
 * @typedef {{ reviewEvery: number, clockStarts: number, dayLength: number, sight: number, bands: Bands[] }} Rules
 * @typedef {[name: string, location: string, at: number[], radius: number]} Area
 * @typedef {[string, number[]][]} PackedTimelines
 * @typedef {"forces" | "verdicts" | "observers" | "settlements" | "polities" | "zones" | "closures" | "meters" | "zoneMeters"
 *   | "routes" | "roads" | "rules" | "areas"} List
 * @typedef {Record<List, PackedTimelines> & { from: number, until: number, seed: string, rounds: number[], looks: unknown[],
 *   stage: number[], lines: import("./geometry.js").PackedLines, facts: import("./history.js").PackedFacts }} Packed
 */

/**
 * @template Look
 * @typedef {{ tick: number, look: Look, motion: Motion, name: string }} Phase What a record is from a tick on.
 */

/** How many polities the theme has colours for. */
const POLITY_COLOURS = 6;
const DAY = 86_400_000n;
const STAGE_COUNTS = /** @type {const} */ ([
  "agents",
  "budget",
  "physical",
  "waiting",
  "forces",
  "refusals",
  "late",
  "peak",
]);

/** One record's phases. @template Look */
export class Timeline {
  /** @param {[string, number[]]} packed @param {unknown[]} looks @param {Lines} lines */
  constructor([name, numbers], looks, lines) {
    this.name = name;
    /** @type {number[]} */
    this.ticks = [];
    /** A gap is a time when there is no such record. @type {(Phase<Look> | undefined)[]} */
    this.phases = [];
    /** @type {Motion} */
    let motion = [0, 0, 0];
    let [stood, tick] = [motion, 0];
    for (let at = 0; at < numbers.length; at += 3 + numbers[at + 2]) {
      const [look, count] = [numbers[at + 1], numbers[at + 2]];
      tick += numbers[at];
      if (count === 3) motion = stood = stood.map((axis, index) => axis + numbers[at + 3 + index]);
      if (count > 3) {
        const [path, offset, ago, mm, ms, ...lead] = numbers.slice(at + 3, at + 3 + count);
        motion = { path: lines.paths[path], offset, since: tick - ago, mm, ms, lead };
      }
      this.ticks.push(tick);
      this.phases.push(look < 0 ? undefined : { tick, look: /** @type {Look} */ (looks[look]), motion, name });
    }
    this.cursor = 0;
  }

  /** @param {number} tick */
  at(tick) {
    const { ticks, cursor } = this;
    // Frames ask for nearly the same tick, so the last answer usually stands.
    if (!(ticks[cursor] <= tick && (cursor + 1 === ticks.length || tick < ticks[cursor + 1]))) {
      if (tick < ticks[0]) return undefined;
      this.cursor = firstThat(0, ticks.length, (it) => ticks[it] > tick) - 1;
    }
    return this.phases[this.cursor];
  }
}

/** The phases of those records that exist at a tick. @template Look @param {Timeline<Look>[]} timelines @param {number} tick */
export function allAt(timelines, tick) {
  /** @type {Phase<Look>[]} */
  const phases = [];
  for (const timeline of timelines) {
    const phase = timeline.at(tick);
    if (phase) phases.push(phase);
  }
  return phases;
}

/** Whole units of a good. @param {Flow} flow @param {number} tick */
export function stockOf([, level, perDay, most, since, until], tick) {
  const made = BigInt(perDay) * BigInt(Math.min(tick, until) - since);
  const millionths = BigInt(level) + (made > 0n ? (made + DAY - 1n) / DAY : made / DAY);
  return Number((millionths < 0n ? 0n : millionths > BigInt(most) ? BigInt(most) : millionths) / 1_000_000n);
}

export class Recording {
  /** @param {Packed} packed */
  constructor(packed) {
    this.from = packed.from;
    this.until = packed.until;
    this.seed = packed.seed;
    this.lines = new Lines(packed.lines);
    /** @template Look @param {PackedTimelines} list @returns {Timeline<Look>[]} */
    const unpack = (list) => list.map((it) => new Timeline(it, packed.looks, this.lines));
    /** @type {Timeline<ForceLook>[]} */
    this.forces = unpack(packed.forces);
    /** @type {Timeline<ObserverLook>[]} */
    this.observers = unpack(packed.observers);
    /** @type {Timeline<SettlementLook>[]} */
    this.settlements = unpack(packed.settlements);
    /** @type {Timeline<{ location: string, path: number }>[]} */
    this.routes = unpack(packed.routes);
    /** @type {Timeline<{ location: string, classes?: [string, number[]][] }>[]} */
    this.roads = unpack(packed.roads);
    /** @type {Timeline<Rules>[]} */
    this.rules = unpack(packed.rules);
    /** @type {Timeline<{ areas: Area[] }>[]} */
    this.areas = unpack(packed.areas);
    this.facts = new Facts(packed.facts);
    /** @type {Timeline<PolityLook>[]} */
    this.polities = unpack(packed.polities);
    this.polityNames = this.polities.map((it) => it.name).sort();
    /** @type {Timeline<GroundLook>[]} */
    this.zones = unpack(packed.zones);
    /** @type {Timeline<GroundLook>[]} */
    this.closures = unpack(packed.closures);
    /** @template Look @param {Timeline<Look>[]} list */
    const byName = (list) => new Map(list.map((it) => [it.name, it]));
    /** @type {Map<string, Timeline<Verdict>>} */
    this.verdicts = byName(unpack(packed.verdicts));
    let round = 0;
    /** The ticks at which the engine judged all forces about the observers. */
    this.rounds = packed.rounds.map((step) => (round += step));
    /** Those of records, and those of zones. @type {Map<string, Timeline<Meters>>[]} */
    this.meters = [byName(unpack(packed.meters)), byName(unpack(packed.zoneMeters))];
    /** Each record that can be selected, by its family and name. Of two with one name, the earlier family is meant. */
    this.named = {
      force: byName(this.forces),
      settlement: byName(this.settlements),
      polity: byName(this.polities),
      observer: byName(this.observers),
      zone: byName(this.zones),
      closure: byName(this.closures),
    };

    const width = 1 + STAGE_COUNTS.length;
    const column = (/** @type {number} */ index) => {
      let sum = 0;
      const step = (/** @type {number} */ it) => (index === 0 ? it : it % 2 ? (1 - it) / 2 : it / 2);
      return Float64Array.from(
        { length: packed.stage.length / width },
        (_, row) => (sum += step(packed.stage[row * width + index])),
      );
    };
    this.stageTicks = column(0);
    this.stage = /** @type {Record<(typeof STAGE_COUNTS)[number], Float64Array>} */ (
      Object.fromEntries(STAGE_COUNTS.map((count, index) => [count, column(index + 1)]))
    );
  }

  /** The row of the stage's counts that holds at a tick. @param {number} tick */
  stageRow(tick) {
    return Math.max(0, firstThat(0, this.stageTicks.length, (it) => this.stageTicks[it] > tick) - 1);
  }

  /** @param {number} tick */
  rulesAt(tick) {
    return allAt(this.rules, Math.max(tick, this.from))[0].look;
  }

  /** @param {number} tick */
  areasAt(tick) {
    return allAt(this.areas, tick).flatMap((it) => it.look.areas);
  }

  /** @param {{ motion: Motion }} phase @param {number} tick */
  position(phase, tick) {
    return this.lines.locate(phase.motion, tick, newPose()).at;
  }

  /** @param {import("./elements.js").Choice | undefined} choice */
  metersOf(choice) {
    if (!choice || choice.family === "observer" || choice.family === "closure") return undefined;
    return this.meters[Number(choice.family === "zone")].get(choice.name);
  }

  /** The millimetres from a force to an observer, or to the nearest place at which that will be.
   * @param {Phase<ForceLook>} force @param {Phase<ObserverLook>} observer @param {number} tick */
  distance(force, observer, tick, ahead = false) {
    const at = this.position(force, tick);
    const eyes = (ahead ? (observer.look.scouts ?? []) : [0]).map((it) =>
      Array.isArray(it) ? it : this.position(observer, tick + it),
    );
    return Math.min(...eyes.map((eye) => squareRoot(distanceSquared(at, eye, force.look.spherical === true))));
  }

  /** Why a force is or is not on stage in the engine's own words, and the tick at which the engine last said so.
   * @param {string} name @param {number} tick */
  why(name, tick) {
    const phase = this.verdicts.get(name)?.at(tick);
    if (!phase) return undefined;
    const { why, observer, member, ahead } = phase.look;
    const later = firstThat(0, this.rounds.length, (at) => this.rounds[at] > tick);
    const judged = Math.max(phase.tick, this.rounds[later - 1] ?? 0);
    const [from, to] = [
      this.named.force.get(member ?? name)?.at(judged),
      this.named.observer.get(observer ?? "")?.at(judged),
    ];
    return {
      judged,
      observer,
      text: why.join(from && to ? String(this.distance(from, to, judged, ahead) / 1000) : "?"),
    };
  }

  /** The theme's colour for a polity, if there is one to spare. @param {string | undefined} polity */
  colourOf(polity) {
    const index = polity ? this.polityNames.indexOf(polity) : -1;
    return index >= 0 && index < POLITY_COLOURS ? `series-${index}` : undefined;
  }

  /** What tells a polity from the others without colour: its first letter, or its number. @param {string} polity */
  initial(polity) {
    const letter = (/** @type {string} */ name) => [...name][0].toUpperCase();
    const shared = this.polityNames.some((other) => other !== polity && letter(other) === letter(polity));
    return shared ? String(this.polityNames.indexOf(polity) + 1) : letter(polity);
  }

  /** Every location that anything is ever in, the busiest first. */
  locations() {
    /** @type {Map<string, number>} */
    const counts = new Map();
    for (const timeline of [...this.observers, ...this.forces, ...this.settlements, ...this.roads]) {
      for (const location of new Set(timeline.phases.map((it) => it?.look.location))) {
        if (location) counts.set(location, (counts.get(location) ?? 0) + 1);
      }
    }
    return [...counts].sort((a, b) => b[1] - a[1]).map(([location]) => location);
  }
}

/** @param {string} base64 */
export async function unpackRecording(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Recording(await new Response(stream).json());
}
