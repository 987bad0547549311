import { type Source, start } from "./engine.js";

export type { Files, Source } from "./engine.js";
export { type ErrorCode, FarfieldError } from "./errors.js";
export type { Coordinates, ForceTable, Observer, Report } from "./frame.js";
export type * from "./types.js";
export { type Answer, type Budget, type Clock, type FactOf, type Options, type Progress, World } from "./world.js";

/** Starts the engine, once, before the first world. By default it takes `farfield.wasm` from beside this file. */
export function init(source?: Source): Promise<void> {
  return start(() => source ?? new URL("./farfield.wasm", import.meta.url));
}
