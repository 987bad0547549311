// Compiles the C API to dist/farfield.wasm. FARFIELD_PROFILE=dev is quicker to build and slower to run.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync } from "node:fs";

const profile = process.env.FARFIELD_PROFILE ?? "release";
const words = `rustc --locked --package farfield-c --no-default-features --crate-type cdylib --profile ${profile}
  --target wasm32-unknown-unknown --message-format json-render-diagnostics -- -C strip=symbols`.split(/\s+/);
const messages = execFileSync("cargo", words, { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
const files = messages.match(/^\{.*/gm).flatMap((line) => JSON.parse(line).filenames ?? []);
mkdirSync("dist", { recursive: true });
copyFileSync(
  files.find((file) => file.endsWith(".wasm")),
  "dist/farfield.wasm",
);
