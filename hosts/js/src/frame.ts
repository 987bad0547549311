// A frame and a table of forces, as the structs of the C API.

import type { Engine } from "./engine.js";
import { FarfieldError, whole } from "./errors.js";
import type { Id } from "./types.js";

/** `[x, y, z]` or `[x, z]`, in metres. */
export type Coordinates = ArrayLike<number>;

/** Where a player or a camera is. It joins when it is first named. */
export interface Observer {
  id: Id;
  at: Coordinates;
  /** Metres a second, for looking ahead. */
  velocity?: Coordinates;
  /** By default, the one that it was in. */
  location?: Id;
  /** By default, the one that it had. */
  class?: Id;
}

/** Your word on a physical force. */
export interface Report {
  id: Id;
  /** That of its spawn. By default, the current one. */
  token?: number;
  at?: Coordinates;
  /** Degrees clockwise from north. */
  heading?: number;
  /** The point of its whole route, from 0, that it is making for. */
  next_point?: number;
  arrived?: boolean;
  in_combat?: boolean;
  has_player?: boolean;
}

/** Forces in order of id, a column for each key. */
export interface ForceTable {
  ids: string[];
  /** x, y and z of each. */
  positions: Float64Array;
  headings: Float64Array;
  speeds: Float64Array;
  strengths: Uint32Array;
  /** How many agents each should have while it is physical. */
  agents: Uint32Array;
  tokens: Uint32Array;
  /** 1 or 0. */
  physical: Uint8Array;
  eliminated: Uint8Array;
  /** Whether it is where you last reported it. */
  driven: Uint8Array;
}

const [OBSERVER, REPORT, FORCE, NAME] = [88, 56, 80, 257];
const KEPT = 1 << 16;

/** The two halves of each id's number. Those of a name take a hash to find. */
const numbers = new Map<Id, [number, number]>();

function putId(engine: Engine, view: DataView, address: number, id: Id): DataView {
  let halves = numbers.get(id);
  if (!halves) {
    if (typeof id !== "string" && !Number.isSafeInteger(id))
      throw new FarfieldError("invalid", `an id is a name or a whole number, not ${id}`);
    engine.call(() => engine.c.farfield_id(engine.lend(`${id}`), engine.out));
    if (numbers.size === KEPT) numbers.clear();
    numbers.set(id, (halves = [engine.word(engine.out) | 0, engine.word(engine.out + 4) | 0]));
    view = engine.view;
  }
  view.setInt32(address, halves[0], true);
  view.setInt32(address + 4, halves[1], true);
  return view;
}

function putPoint(view: DataView, address: number, at: Coordinates): void {
  const axes = at?.length;
  if (axes !== 2 && axes !== 3) throw new FarfieldError("invalid", "a position is [x, y, z] or [x, z]");
  view.setFloat64(address, at[0], true);
  view.setFloat64(address + 8, axes === 3 ? at[1] : 0, true);
  view.setFloat64(address + 16, at[axes - 1], true);
}

function putObserver(engine: Engine, address: number, observer: Observer): void {
  const name = typeof observer.id === "string" ? engine.lend(observer.id) : 0;
  let view = putId(engine, engine.view, address, observer.id);
  putPoint(view, address + 8, observer.at);
  if (observer.velocity) putPoint(view, address + 32, observer.velocity);
  if (observer.location != null) view = putId(engine, view, address + 56, observer.location);
  if (observer.class != null) view = putId(engine, view, address + 64, observer.class);
  view.setUint32(address + 72, (observer.location != null ? 1 : 0) | (observer.class != null ? 2 : 0), true);
  view.setUint32(address + 80, name, true);
}

function putReport(engine: Engine, view: DataView, address: number, report: Report): DataView {
  const { at, heading, token, next_point, in_combat, has_player } = report;
  view = putId(engine, view, address, report.id);
  if (at) putPoint(view, address + 8, at);
  if (heading != null) view.setFloat64(address + 32, heading, true);
  if (token != null) view.setUint32(address + 40, whole(token, "token", 2 ** 32 - 1), true);
  if (next_point != null) view.setUint32(address + 44, whole(next_point, "next_point", 2 ** 32 - 1), true);
  let flags = (at ? 1 : 0) | (heading != null ? 2 : 0) | (next_point != null ? 4 : 0) | (report.arrived ? 8 : 0);
  if (in_combat != null) flags |= in_combat ? 16 : 32;
  if (has_player != null) flags |= has_player ? 64 : 128;
  view.setUint32(address + 48, flags | (token != null ? 256 : 0), true);
  return view;
}

export function frame(engine: Engine, world: number, observers: readonly Observer[], reports: readonly Report[]): void {
  engine.call(() => {
    const first = engine.room(observers.length * OBSERVER + reports.length * REPORT);
    const second = first + observers.length * OBSERVER;
    observers.forEach((observer, index) => putObserver(engine, first + index * OBSERVER, observer));
    let view = engine.view;
    for (let index = 0; index < reports.length; index++)
      view = putReport(engine, view, second + index * REPORT, reports[index]);
    return engine.c.farfield_frame(world, first, observers.length, OBSERVER, second, reports.length, REPORT);
  });
}

export function forceTable(engine: Engine, world: number, physical: boolean): ForceTable {
  const { c, out } = engine;
  const result = c.farfield_forces(world, +physical, 0, 0, FORCE, out);
  // Having too little room is how it tells the count.
  if (result !== -2) engine.check(result);
  const count = engine.word(out);
  const [doubles, words, flags] = [
    () => new Float64Array(count),
    () => new Uint32Array(count),
    () => new Uint8Array(count),
  ];
  const table: ForceTable = {
    ids: [],
    positions: new Float64Array(3 * count),
    ...{ headings: doubles(), speeds: doubles(), strengths: words(), agents: words(), tokens: words() },
    ...{ physical: flags(), eliminated: flags(), driven: flags() },
  };
  engine.call(() => {
    const first = engine.room(count * FORCE);
    const result = c.farfield_forces(world, +physical, first, count, FORCE, out);
    for (let row = 0, at = first; row < count; row++, at += FORCE) {
      engine.check(c.farfield_name(world, engine.view.getBigUint64(at, true), out, NAME));
      table.ids.push(engine.text(out));
      const view = engine.view;
      for (let axis = 0; axis < 3; axis++) table.positions[3 * row + axis] = view.getFloat64(at + 16 + 8 * axis, true);
      table.headings[row] = view.getFloat64(at + 40, true);
      table.speeds[row] = view.getFloat64(at + 48, true);
      table.strengths[row] = view.getUint32(at + 56, true);
      table.agents[row] = view.getUint32(at + 60, true);
      table.tokens[row] = view.getUint32(at + 64, true);
      const bits = view.getUint32(at + 72, true);
      [table.physical[row], table.eliminated[row], table.driven[row]] = [bits & 1, (bits >> 1) & 1, (bits >> 2) & 1];
    }
    return result;
  });
  return table;
}
