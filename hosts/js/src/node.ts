// The package as Node gets it: the module and scenarios come from the disk.

import { readFileSync, statSync } from "node:fs";

import { type Source, platform, start } from "./engine.js";

export { FarfieldError, World } from "./index.js";

export function init(source?: Source): Promise<void> {
  // A pipe or a device could be read for ever.
  platform.files = (path) => (statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path) : undefined);
  return start(() => source ?? readFileSync(new URL("./farfield.wasm", import.meta.url)));
}
