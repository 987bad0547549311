// The JSON Schema, under a validator that editors use.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Ajv } from "ajv";
import { parse } from "smol-toml";

import { BINARY, ROOT } from "./desk.js";

const schema = JSON.parse(execFileSync(BINARY, ["schema"], { encoding: "utf8" }));
const validate = new Ajv({ strictTypes: false }).compile(schema);

test("every scenario and pack of the repository fits the schema", () => {
  const folders = [join(ROOT, "fixtures"), join(ROOT, "hosts/cli/templates"), import.meta.dirname];
  const files = folders.flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: "utf8" }).map((file) => join(folder, file)),
  );
  const scenarios = files.filter((file) => file.endsWith(".toml"));
  assert.ok(scenarios.length >= 6);
  for (const file of scenarios)
    assert.ok(validate(parse(readFileSync(file, "utf8"))), `${file}: ${JSON.stringify(validate.errors)}`);
});

test("mistakes do not", () => {
  for (const text of [
    "untill = '1h'",
    "until = 3600",
    "settings = { agent_buget = 1 }",
    "force = [{ id = 1, at = [0] }]",
    "force = [{ id = 1, duty = 'nap' }]",
    "command = [{ time = '1s', do = 'pin', id = 1, count = 2 }]",
    "command = [{ time = '1s', do = 'define', route = [{ id = 1, looop = true }] }]",
  ]) {
    assert.ok(!validate(parse(text)), text);
  }
});

test("the facts of the fixtures fit their schema, and a misspelt one does not", () => {
  const output = (/** @type {string[]} */ ...args) =>
    execFileSync(BINARY, args, { encoding: "utf8", maxBuffer: 1 << 28, stdio: "pipe" });
  const isFact = new Ajv({ strictTypes: false }).compile(JSON.parse(output("schema", "--facts")));
  for (const name of ["living-island", "outpost", "war"]) {
    const lines = output("run", join(ROOT, `fixtures/${name}.toml`), "--facts", "-").match(/^\{.*/gm) ?? [];
    assert.ok(lines.length > 20);
    for (const line of lines) assert.ok(isFact(JSON.parse(line)), line);
  }
  assert.ok(!isFact({ tick: 0, fact: "arrived", id: "a", n: "w1", att: [0, 0, 0] }));
});
