import { type Engine, type Files, bytesOf, engine, platform, toJson } from "./engine.js";
import { FarfieldError, whole } from "./errors.js";
import { type ForceTable, type Observer, type Report, forceTable, frame } from "./frame.js";
import type { Command, DefineCommand, Fact, Id, Question, RecordTopic, Settings, WorldTopic } from "./types.js";

export interface Options {
  /** In place of the scenario's. */
  seed?: number | bigint;
  /** In place of the scenario's, for the same keys. */
  settings?: Settings;
  /** Keep every command, so that saves are recordings. */
  record?: boolean;
  /** A scenario, the files that it names, and patches. By default the disk in Node, and none in a browser. */
  files?: Files;
}

/** The most that one call may do. It decides when things run, never what happens. */
export interface Budget {
  jobs?: number;
  /** Of real time, roughly. */
  milliseconds?: number;
}

/** What a call that advances a world did. */
export interface Progress {
  /** How many jobs ran, commands included. */
  jobs: number;
  /** Whether work that is due was left for the next call. */
  backlog: boolean;
  /** Whether it stopped because `max_undrained_facts` are waiting to be drained. */
  factsFull: boolean;
  /** Whether `skipUntil` stopped at its fact. */
  found: boolean;
}

/** A world's time, in ticks. */
export interface Clock {
  /** The tick that questions are answered as of. It is behind `horizon` while there is a backlog. */
  now: number;
  /** The highest tick that it has been asked to reach. After a load, go on from here. */
  horizon: number;
  /** When work is next due. */
  nextDue: number | null;
  /** The end of its scenario. Nothing stops there. */
  until: number | null;
}

/** The fact of one kind, as in `FactOf<"arrived">`. */
export type FactOf<Kind extends Fact["fact"]> = Extract<Fact, { fact: Kind }>;

/** JSON, with the keys that the manual gives for its topic. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Answer = any;

const [OPTIONS, FACT, PROGRESS, CLOCK, CHECKSUM] = [32, 136, 24, 48, 65];
const NONE = 2n ** 64n - 1n;
/** The jobs between two looks at the clock. */
const SLICE = 16;

const forgotten = new FinalizationRegistry<number>((world) => engine().c.farfield_world_free(world));
/** How the next world is to be made, if not empty. */
let making: ((engine: Engine, options: number) => number) | undefined;

/** A simulated world, with the standard mechanics and the campaign's. Ticks are milliseconds. */
export class World {
  readonly #engine = engine();
  readonly #files: Files;
  readonly #handlers = new Map<string, ((fact: Fact) => void)[]>();
  #address = 0;
  #advancing = false;
  /** The part of a tick that `advanceBy` has in hand. */
  #remainder = 0;

  /** An empty world. */
  constructor(options: Options = {}) {
    const { c, out } = this.#engine;
    const make = making ?? ((_, address) => c.farfield_world_new(address, OPTIONS, out));
    making = undefined;
    this.#files = options.files ?? platform.files;
    this.#withFiles(() => this.#engine.call(() => make(this.#engine, this.#options(options))));
    this.#address = this.#engine.word(out);
    forgotten.register(this, this.#address, this);
  }

  static #make(options: Options, make: (engine: Engine, options: number) => number): World {
    engine();
    making = make;
    return new World(options);
  }

  /** From a scenario file, with all its commands waiting. */
  static open(path: string, options: Options = {}): World {
    return World.#make(options, (it, address) => it.c.farfield_world_open(it.lend(path), address, OPTIONS, it.out));
  }

  /** From TOML, JSON or an object. Errors call it `name`, and its paths are relative to that. */
  static parse(scenario: string | object, options: Options & { name?: string } = {}): World {
    const text = bytesOf(typeof scenario === "string" || scenario instanceof Uint8Array ? scenario : toJson(scenario));
    return World.#make(options, (it, address) => {
      const name = it.lend(options.name ?? "scenario");
      return it.c.farfield_world_parse(name, it.lend(text), text.length, address, OPTIONS, it.out);
    });
  }

  /** From a save, which has its own seed and settings. */
  static load(save: Uint8Array | ArrayBuffer, options: Pick<Options, "record" | "files"> = {}): World {
    const bytes = save instanceof ArrayBuffer ? new Uint8Array(save) : save;
    if (!(bytes instanceof Uint8Array)) throw new FarfieldError("invalid", "a save is a Uint8Array or an ArrayBuffer");
    return World.#make(options, (it, address) =>
      it.c.farfield_world_load(it.lend(bytes), bytes.length, address, OPTIONS, it.out),
    );
  }

  #options({ seed, settings, record }: Options): number {
    const number = typeof seed === "bigint" ? seed : BigInt(whole(seed ?? 0, "seed"));
    if (number !== BigInt.asUintN(64, number)) throw new FarfieldError("invalid", `the seed ${seed} is over 64 bits`);
    const [address, text] = [this.#engine.room(OPTIONS), settings ? this.#engine.lend(toJson(settings)) : 0];
    const view = this.#engine.view;
    view.setBigUint64(address, number, true);
    view.setUint32(address + 8, text, true);
    view.setUint32(address + 12, (record ? 1 : 0) | (seed != null ? 2 : 0), true);
    view.setUint32(address + 20, this.#engine.c.farfield_wasm_reader(), true);
    return address;
  }

  /** No exception may pass through the module, so that of a reader is thrown once the call has failed. */
  #withFiles<T>(call: () => T): T {
    const [files, outer, thrown] = [this.#files, this.#engine.onFile, [] as unknown[]];
    this.#engine.onFile = (path) => {
      try {
        const content =
          typeof files === "function"
            ? files(path)
            : Object.entries(files).find(([key]) => key.replace(/^(\.\/)+/, "") === path)?.[1];
        if (content == null || typeof content === "string" || content instanceof Uint8Array) return content;
        throw new FarfieldError("invalid", `the file ${path} must be given as a string or a Uint8Array`);
      } catch (error) {
        thrown.push(error);
      }
    };
    try {
      return call();
    } catch (error) {
      throw thrown[0] ?? error;
    } finally {
      this.#engine.onFile = outer;
    }
  }

  get #world(): number {
    if (!this.#address) throw new FarfieldError("null", "the world has been freed");
    return this.#address;
  }

  /** Gives its memory back now, and not when it is collected. */
  free(): void {
    if (this.#advancing) throw new FarfieldError("invalid", "a handler cannot free its world");
    forgotten.unregister(this);
    this.#engine.c.farfield_world_free(this.#address);
    this.#address = 0;
  }

  /** What is probably a mistake in its scenario, or `""`. */
  get warnings(): string {
    return this.#engine.string(() => this.#engine.c.farfield_world_warnings(this.#world, this.#engine.out));
  }

  /** A cheap snapshot that is a world of its own, with no handlers. */
  clone(): World {
    return World.#make({ files: this.#files }, (it) => it.c.farfield_world_clone(this.#world, it.out));
  }

  /** Its recording if it has one, and else its state. */
  save(): Uint8Array {
    const { c, out } = this.#engine;
    return this.#engine.buffer(
      () => c.farfield_world_save(this.#world, out),
      (bytes) => bytes.slice(),
    );
  }

  /** Keeps only so many ticks of its recording, or bytes of commands, whichever is less. Call it again after a load. */
  keepLast({ ticks = 0, bytes = 0 }: { ticks?: number; bytes?: number }): void {
    const limits = [BigInt(whole(ticks, "ticks")), BigInt(whole(bytes, "bytes"))];
    this.#engine.check(this.#engine.c.farfield_world_keep_last(this.#world, ...limits));
  }

  /** Patches it from a scenario file, and gives what that adds and changes. */
  revise(path: string, { dryRun = false } = {}): Answer[] {
    const it = this.#engine;
    return JSON.parse(
      this.#withFiles(() => it.string(() => it.c.farfield_revise(this.#world, it.lend(path), +dryRun, it.out))),
    );
  }

  /** Queues a command, or all of a list or none, and gives the tick of the first. */
  submit(commands: Command | readonly Command[]): number {
    const it = this.#engine;
    it.call(() => it.c.farfield_submit(this.#world, it.lend(toJson(commands) ?? "null"), it.out));
    return Number(it.view.getBigUint64(it.out, true));
  }

  /** Queues one batch of records. */
  define(records: Omit<DefineCommand, "do">): number {
    return this.submit({ ...records, do: "define" });
  }

  /** Queues one frame's observers and reports. */
  frame(observers: readonly Observer[], reports: readonly Report[] = []): void {
    frame(this.#engine, this.#world, observers, reports);
  }

  /** Runs what is due up to a tick. */
  advance(to: number, budget?: Budget): Progress {
    const { c, out } = this.#engine;
    const tick = BigInt(whole(to, "a tick"));
    return this.#run(budget, (jobs) => c.farfield_advance(this.#world, tick, jobs, out, PROGRESS));
  }

  /** Advances by so many milliseconds, and keeps what is less than one for the next call. */
  advanceBy(milliseconds: number, budget?: Budget): Progress {
    whole(milliseconds, "an interval");
    const total = milliseconds + this.#remainder;
    this.#remainder = total % 1;
    return this.advance(this.clock.horizon + Math.floor(total), budget);
  }

  /** Runs waiting commands while the game is paused, at the cost of one tick. */
  runCommands(budget?: Budget): Progress {
    const { c, out } = this.#engine;
    return this.#run(budget, (jobs) => c.farfield_run_commands(this.#world, jobs, out, PROGRESS));
  }

  /** Skips time to the first new fact of this kind, which stays to be drained, or else to the tick `limit`. */
  skipUntil(fact: Fact["fact"], limit: number, budget?: Budget): Progress {
    const [it, tick] = [this.#engine, BigInt(whole(limit, "a limit"))];
    return this.#run(budget, (jobs) =>
      it.c.farfield_skip_until(this.#world, it.lend(fact), tick, jobs, it.out, PROGRESS),
    );
  }

  #run({ jobs: most = Infinity, milliseconds = Infinity }: Budget = {}, step: (jobs: bigint) => number): Progress {
    if (this.#advancing) throw new FarfieldError("invalid", "a handler cannot advance its world");
    const [it, outer, thrown] = [this.#engine, this.#engine.onFact, [] as unknown[]];
    const [isTimed, limit] = [milliseconds !== Infinity, whole(most, "jobs", Infinity)];
    whole(milliseconds, "milliseconds", Infinity);
    const end = isTimed ? performance.now() + milliseconds : 0;
    const progress = { jobs: 0, backlog: false, factsFull: false, found: false };
    it.onFact = (address) => this.#answer(address, thrown);
    this.#advancing = true;
    try {
      for (let left = limit; ;) {
        const slice = isTimed ? Math.min(left, SLICE) : left;
        it.call(() => step(slice > Number.MAX_SAFE_INTEGER ? NONE : BigInt(slice)));
        const flags = it.word(it.out + 16);
        progress.jobs += it.word(it.out) + it.word(it.out + 4) * 2 ** 32;
        [progress.backlog, progress.factsFull, progress.found] = [!!(flags & 1), !!(flags & 2), !!(flags & 4)];
        left -= slice;
        if (!isTimed || flags !== 1 || !left || performance.now() >= end) break;
      }
    } finally {
      [it.onFact, this.#advancing] = [outer, false];
    }
    if (thrown.length) throw thrown[0];
    return progress;
  }

  #answer(address: number, thrown: unknown[]): void {
    const fact = this.#fact(address);
    for (const handler of this.#handlers.get(fact.fact) ?? []) {
      try {
        handler(fact);
      } catch (error) {
        if (!thrown.length) thrown.push(error);
      }
    }
  }

  #fact(address: number): Fact {
    const [it, number] = [this.#engine, this.#engine.view.getBigUint64(address + 16, true)];
    return JSON.parse(it.string(() => it.c.farfield_fact_json(this.#world, number, it.out)));
  }

  /**
   * Has advancing call `handler` at the end of each such fact's tick. It may ask and submit, and its commands run on the
   * next tick, so the result is the same at any frame rate. The first exception is thrown when the advance is over.
   */
  on<Kind extends Fact["fact"]>(kind: Kind, handler: (fact: FactOf<Kind>) => void): void {
    const [it, earlier] = [this.#engine, this.#handlers.get(kind)];
    if (!earlier) it.call(() => it.c.farfield_on(this.#world, it.lend(kind), it.c.farfield_wasm_handler(), 0));
    this.#handlers.set(kind, [...(earlier ?? []), handler as (fact: Fact) => void]);
  }

  /** Takes away the handlers of a kind. */
  off(kind: Fact["fact"]): void {
    this.#engine.call(() => this.#engine.c.farfield_on(this.#world, this.#engine.lend(kind), 0, 0));
    this.#handlers.delete(kind);
  }

  /** Takes the facts since the last call, in order. */
  drainFacts(): Fact[] {
    const [it, facts] = [this.#engine, [] as Fact[]];
    while (it.check(it.c.farfield_next_fact(this.#world, it.out, FACT)) === 0) facts.push(this.#fact(it.out));
    return facts;
  }

  /** Answers about the whole world, or about one record. */
  query(topic: WorldTopic): Answer;
  query(topic: "as_materialised", id: Id): Omit<FactOf<"materialised">, "fact" | "id" | "n" | "tick">;
  query(topic: RecordTopic, id: Id): Answer;
  query(topic: string, id?: Id): Answer {
    return this.ask(topic as Question, { id });
  }

  /** Answers a question that has keys, as in `ask("near", { at: [0, 0], radius_m: 300 })`. */
  ask(question: Question, keys: object): Answer {
    const it = this.#engine;
    return JSON.parse(
      it.string(() => it.c.farfield_ask(this.#world, it.lend(question), it.lend(toJson(keys ?? {})), it.out)),
    );
  }

  /** Every force, live or eliminated, or only those on stage, as arrays. */
  forceTable({ physical = false } = {}): ForceTable {
    return forceTable(this.#engine, this.#world, physical);
  }

  get clock(): Clock {
    const it = this.#engine;
    it.check(it.c.farfield_clock(this.#world, it.out, CLOCK));
    const ticks = [0, 8, 24, 32].map((offset) => it.view.getBigUint64(it.out + offset, true));
    const [now, horizon, nextDue, until] = ticks.map((tick) => (tick === NONE ? null : Number(tick)));
    return { now: now!, horizon: horizon!, nextDue, until };
  }

  /** Of everything, in hex. */
  checksum(): string {
    this.#engine.check(this.#engine.c.farfield_checksum(this.#world, this.#engine.out, CHECKSUM));
    return this.#engine.text(this.#engine.out);
  }

  /** Of all but observers, pins and presence. */
  worldChecksum(): string {
    this.#engine.check(this.#engine.c.farfield_world_checksum(this.#world, this.#engine.out, CHECKSUM));
    return this.#engine.text(this.#engine.out);
  }
}
