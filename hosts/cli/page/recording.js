// The page's data, unpacked: any record, the stage and the facts at any tick.

import { Lines, firstThat, newPose } from "./geometry.js";

/**
 * @typedef {import("./geometry.js").Motion} Motion
 * @typedef {{ kind: string, duty: string, strength: number, casualties: number, importance: number, location: string,
 *   cost: number, dwell: number, cargo?: [string, number][], voyage?: [string, number], fleet?: string, profile?: string,
 *   polity?: string, pins?: string[], physical?: true, waiting?: true, parked?: true, driven?: true, eliminated?: true,
 *   fighting?: string, spherical?: true, standby?: true, inCombat?: true, hasPlayer?: true, failed?: true, cleared?: true }} ForceLook
 * @typedef {{ location: string, class?: string, scouts?: (number | number[])[] }} ObserverLook
 * @typedef {[good: string, level: string, perDay: string, most: string, since: number, until: number]} Flow
 * @typedef {{ location: string, population: number, polity?: string, tier?: string, besieger?: string,
 *   flows?: Flow[] }} SettlementLook
 * @typedef {[profile: string | null, kind: string | null, spawn: number, despawn: number]} Bands
 * @typedef {{ reviewEvery: number, hold?: true, sight: number, bands: Bands[] }} Rules
 * @typedef {[name: string, location: string, at: number[], radius: number]} Area
 * @typedef {[string, number[]][]} PackedTimelines
 * @typedef {Record<"forces" | "observers" | "settlements" | "routes" | "roads" | "rules" | "areas", PackedTimelines> & {
 *   from: number, until: number, seed: string, looks: unknown[], stage: number[], lines: import("./geometry.js").PackedLines,
 *   facts: { leftOut: [string, number][], texts: string[], columns: number[][] } }} Packed
 */

/**
 * @template Look
 * @typedef {{ tick: number, look: Look, flipped: number, motion: Motion, name: string }} Phase What a record is from a tick on.
 */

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
    for (let at = 0; at < numbers.length; at += 4 + numbers[at + 3]) {
      const [look, flipped, count] = [numbers[at + 1], numbers[at + 2], numbers[at + 3]];
      tick += numbers[at];
      if (count === 3) motion = stood = stood.map((axis, index) => axis + numbers[at + 4 + index]);
      if (count > 3) {
        const [path, offset, ago, mm, ms, ...lead] = numbers.slice(at + 4, at + 4 + count);
        motion = { path: lines.paths[path], offset, since: tick - ago, mm, ms, lead };
      }
      this.ticks.push(tick);
      this.phases.push(
        look < 0
          ? undefined
          : { tick, look: /** @type {Look} */ (looks[look]), flipped: flipped < 0 ? -1 : tick - flipped, motion, name },
      );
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

/** Every fact, by its place in the order of events. */
export class Facts {
  /** @param {Packed["facts"]} packed */
  constructor({ leftOut, texts, columns: [steps, numbers, kinds, subjects, fields, causes] }) {
    this.leftOut = leftOut;
    this.texts = texts;
    this.kinds = kinds;
    this.subjects = subjects;
    this.fields = fields;
    this.count = steps.length;
    this.ticks = new Float64Array(this.count);
    /** Twice its number, and 1 more in the presence layer; and the same for its cause, or 0. */
    this.codes = new Float64Array(this.count);
    this.causes = new Float64Array(this.count);
    /** The facts of each layer. @type {number[][]} */
    this.layers = [[], []];
    const last = [0, 1];
    for (let fact = 0, tick = 0; fact < this.count; fact++) {
      const [layer, causeLayer] = [numbers[fact] % 2, causes[fact] % 2];
      this.ticks[fact] = tick += steps[fact];
      this.codes[fact] = last[layer] += numbers[fact] - layer;
      if (causes[fact] >= 0) this.causes[fact] = last[causeLayer] - (causes[fact] - causeLayer);
      this.layers[layer].push(fact);
    }
  }

  /** As in `w17`. @param {number} code */
  static numberOf(code) {
    return "wp"[code % 2] + Math.floor(code / 2);
  }

  /** The fact with this code, if the page has it. @param {number} code */
  find(code) {
    const layer = this.layers[code % 2];
    const fact = layer[firstThat(0, layer.length, (it) => this.codes[layer[it]] >= code)];
    return this.codes[fact] === code ? fact : undefined;
  }

  /** @param {number} fact */
  get(fact) {
    const [kind, subject, fields] = [this.kinds, this.subjects, this.fields].map((column) => this.texts[column[fact]]);
    const cause = this.causes[fact] > 0 ? Facts.numberOf(this.causes[fact]) : undefined;
    return { tick: this.ticks[fact], n: Facts.numberOf(this.codes[fact]), kind, subject, fields, cause };
  }

  /**
   * The facts that have every word in their kind, subject or fields, or as their number. A word in
   * double quotes must be the whole subject or kind.
   * @param {string} query
   */
  search(query) {
    let found = Array.from({ length: this.count }, (_, fact) => fact);
    for (const [, whole, part] of query.toLowerCase().matchAll(/"((?:[^"]|"\S)+)"(?!\S)|(\S+)/g)) {
      const hits = Uint8Array.from(this.texts, (text) =>
        Number(whole ? text.toLowerCase() === whole : text.toLowerCase().includes(part)),
      );
      const code = /^[wp]\d+$/.test(part) ? 2 * Number(part.slice(1)) + Number(part[0] === "p") : -1;
      found = found.filter(
        (it) =>
          hits[this.kinds[it]] ||
          hits[this.subjects[it]] ||
          (!whole && hits[this.fields[it]]) ||
          this.codes[it] === code,
      );
    }
    return found;
  }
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
    /** In order of id, as the rules break ties. @type {Timeline<ForceLook>[]} */
    this.forces = unpack(packed.forces);
    /** @type {Timeline<ObserverLook>[]} */
    this.observers = unpack(packed.observers);
    /** @type {Timeline<SettlementLook>[]} */
    this.settlements = unpack(packed.settlements);
    /** @type {Timeline<{ location: string, path: number }>[]} */
    this.routes = unpack(packed.routes);
    /** @type {Timeline<{ location: string, runs?: number[] }>[]} */
    this.roads = unpack(packed.roads);
    /** @type {Timeline<Rules>[]} */
    this.rules = unpack(packed.rules);
    /** @type {Timeline<{ areas: Area[] }>[]} */
    this.areas = unpack(packed.areas);
    this.facts = new Facts(packed.facts);
    const looks = /** @type {{ polity?: string }[]} */ (packed.looks);
    this.polities = [...new Set(looks.flatMap((look) => look.polity ?? []))].sort();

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

  /** What tells a polity from the others without colour: its first letter, or its number. @param {string} polity */
  initial(polity) {
    const letter = (/** @type {string} */ name) => [...name][0].toUpperCase();
    const shared = this.polities.some((other) => other !== polity && letter(other) === letter(polity));
    return shared ? String(this.polities.indexOf(polity) + 1) : letter(polity);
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
