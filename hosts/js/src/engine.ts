// The WebAssembly module, and the passing of values to and from its C API.

import { FarfieldError, errorOf } from "./errors.js";

type Call = (...parameters: (number | bigint)[]) => number;
type Exports = Record<`farfield_${string}`, Call> & { memory: WebAssembly.Memory };

/** The bytes or the text of each file by its path, or a function that gives them. */
export type Files = Record<string, Uint8Array | string> | ((path: string) => Uint8Array | string | undefined);

/** The module's bytes, or where to fetch them. */
export type Source = BufferSource | WebAssembly.Module | Response | URL | string;

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export function bytesOf(content: Uint8Array | string): Uint8Array {
  return typeof content === "string" ? encoder.encode(content) : content;
}

/** JSON, which would turn what is not finite into null, and so leave its key out. */
export function toJson(value: unknown): string {
  return JSON.stringify(value, (key, item) => {
    if (typeof item === "number" && !Number.isFinite(item))
      throw new FarfieldError("invalid", `"${key}" cannot be ${item}`);
    if (item instanceof Map) return Object.fromEntries(item);
    if (ArrayBuffer.isView(item)) return Array.from(item as Float64Array);
    return typeof item === "bigint" ? `${item}` : item;
  });
}

export class Engine {
  /** Room for whatever a call gives back, to be read before the next call. */
  readonly out: number;
  /** What the call that is running has the module call back. */
  onFact: ((fact: number) => void) | undefined;
  onFile: ((path: string) => Uint8Array | string | undefined) | undefined;
  #view: DataView;
  /** The blocks that the calls under way have been lent, each as its address and its count of words. */
  #lent: number[] = [];

  private constructor(readonly c: Exports) {
    this.out = c.farfield_wasm_alloc(64) >>> 0;
    this.#view = new DataView(c.memory.buffer);
  }

  static async of(source: Source): Promise<Engine> {
    if (typeof source === "string" || source instanceof URL) source = await fetch(source);
    if (source instanceof Response) {
      if (!source.ok) throw new FarfieldError("io", `cannot fetch ${source.url}: status ${source.status}`);
      source = await source.arrayBuffer();
    }
    const module = source instanceof WebAssembly.Module ? source : await WebAssembly.compile(source as BufferSource);
    const farfield = {
      handle: (_world: number, fact: number) => engine.onFact?.(fact >>> 0),
      read_file: (path: number, _context: number, data: number, length: number) => {
        const content = engine.onFile?.(engine.text(path));
        if (content == null) return -4;
        const bytes = bytesOf(content);
        const start = engine.lend(bytes);
        engine.view.setUint32(data >>> 0, start, true);
        engine.view.setUint32(length >>> 0, bytes.length, true);
        return 0;
      },
    };
    const engine: Engine = new Engine((await WebAssembly.instantiate(module, { farfield })).exports as Exports);
    return engine;
  }

  /** The memory, which any call may move. */
  get view(): DataView {
    if (this.#view.buffer !== this.c.memory.buffer) this.#view = new DataView(this.c.memory.buffer);
    return this.#view;
  }

  word(address: number): number {
    return this.view.getUint32(address, true);
  }

  /** The text at an address, up to its NUL. */
  text(address: number): string {
    const rest = new Uint8Array(this.c.memory.buffer, address >>> 0);
    return decoder.decode(rest.subarray(0, rest.indexOf(0)));
  }

  /** So many zeros, until the present `call` ends. */
  room(bytes: number): number {
    const words = Math.floor(bytes / 8) + 1;
    if (words > 2 ** 27) throw new FarfieldError("invalid", `${bytes} bytes are over the limit of 1 GiB`);
    const start = this.c.farfield_wasm_alloc(words) >>> 0;
    this.#lent.push(start, words);
    return start;
  }

  /** A copy with a NUL after it, until the present `call` ends. */
  lend(content: Uint8Array | string): number {
    if (typeof content !== "string" && !(content instanceof Uint8Array))
      throw new FarfieldError("invalid", `a path or a name is a string, not ${content}`);
    if (typeof content === "string" && content.includes("\0"))
      throw new FarfieldError("invalid", `${JSON.stringify(content)} holds a NUL`);
    const bytes = bytesOf(content);
    const start = this.room(bytes.length);
    new Uint8Array(this.c.memory.buffer).set(bytes, start);
    return start;
  }

  check(result: number): number {
    if (result < 0) throw errorOf(result, this.text(this.c.farfield_last_error()));
    return result;
  }

  /** Makes a call that is lent memory, and throws if it fails. */
  call(call: () => number): number {
    const before = this.#lent.length;
    try {
      return this.check(call());
    } finally {
      while (this.#lent.length > before) {
        const words = this.#lent.pop()!;
        this.c.farfield_wasm_free(this.#lent.pop()!, words);
      }
    }
  }

  /** What `read` makes of the buffer that a call fills at `out`. */
  buffer<T>(call: () => number, read: (bytes: Uint8Array) => T): T {
    this.call(call);
    try {
      return read(new Uint8Array(this.c.memory.buffer, this.word(this.out), this.word(this.out + 4)));
    } finally {
      this.c.farfield_buffer_free(this.out);
    }
  }

  string(call: () => number): string {
    return this.buffer(call, (bytes) => decoder.decode(bytes));
  }
}

let started: Engine | undefined;
let starting: Promise<void> | undefined;

/** Where scenarios are read from when a world is given no `files`. */
export const platform: { files: Files } = { files: {} };

/** Starts the module once. After a failure it can be tried again. */
export function start(source: () => Source): Promise<void> {
  starting ??= (async () => void (started = await Engine.of(source())))();
  starting.catch(() => (starting = undefined));
  return starting;
}

export function engine(): Engine {
  if (!started) throw new FarfieldError("invalid", "call `await init()` before making a world");
  return started;
}
