// Writes the playground as one file, with the engine and the island inside it: `node playground/build.js [PAGE.html]`.

import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";

import { buildSync } from "esbuild";

const here = (/** @type {string} */ path) => join(import.meta.dirname, path);
const paths = ["living-island.toml", "living-island/roads.geojson", "living-island/places.csv"];
const files = Object.fromEntries(paths.map((path) => [path, readFileSync(here(`../../../fixtures/${path}`), "utf8")]));
const { outputFiles } = buildSync({
  entryPoints: [here("main.js")],
  bundle: true,
  format: "esm",
  write: false,
  define: { FILES: JSON.stringify(files) },
});
const parts = {
  "/* theme */": readFileSync(here("../../cli/page/theme.css"), "utf8"),
  "/* script */": outputFiles[0].text,
  "@ENGINE@": gzipSync(readFileSync(here("../dist/farfield.wasm"))).toString("base64"),
};
let page = readFileSync(here("index.html"), "utf8");
for (const [mark, text] of Object.entries(parts)) page = page.replace(mark, () => text);
const file = resolve(process.env.INIT_CWD ?? ".", process.argv[2] ?? "playground.html");
writeFileSync(file, page);
console.log(`wrote ${file} (${(page.length / 1e6).toFixed(1)} MB). Open it in a browser`);
