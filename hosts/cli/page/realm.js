// The panels of the campaign and the economy: all polities, one polity, and a settlement with its story.

import { element, link } from "./elements.js";
import { factRow } from "./facts.js";
import { warsOf } from "./owners.js";
import { MOST_LISTED, amounts, fields, forceList, meterRow, polityLinks } from "./panel.js";
import { allAt, stockOf } from "./recording.js";
import { icon } from "./symbols.js";
import { grouped, noun, showRoughly } from "./text.js";

/**
 * @typedef {import("./panel.js").Child} Child
 * @typedef {import("./panel.js").Recording} Recording
 * @typedef {import("./panel.js").Telling} Telling
 */

/** The facts of a story that are listed at first, and when more are asked for. */
const [FIRST_TOLD, MOST_TOLD] = [10, 1000];
const MOST_BESIEGERS = 4;
/** The facts of every day, which would bury the rest of a story. Caravans have a list of their own. */
const ROUTINE = new Set(
  "produced consumed born stock_full cargo_loaded cargo_deposited departed timer_fired".split(" "),
);

/** What each polity has, and whom it fights. @param {Recording} recording @param {number} tick
 * @param {import("./panel.js").ListedForce[]} forces @returns {Child[]} */
export function realms(recording, tick, forces) {
  const [polities, towns] = [allAt(recording.polities, tick), allAt(recording.settlements, tick)];
  if (polities.length === 0) return [];
  const row = (/** @type {string} */ tag, /** @type {Child[]} */ cells) =>
    element("tr", {}, ...cells.filter((it) => it !== false).map((cell) => element(tag, {}, cell)));
  const own = (/** @type {(typeof polities)[number]} */ { name, look }) =>
    row("td", [
      polityLinks(recording, name),
      towns.length > 0 && grouped(towns.filter((it) => it.look.polity === name).length),
      grouped(forces.filter((it) => it.look.polity === name && !it.look.eliminated).length),
      polityLinks(recording, look.wars) || "nobody",
    ]);
  const rows = polities
    .sort((a, b) => a.name.localeCompare(b.name, "en"))
    .slice(0, MOST_LISTED)
    .map(own);
  const more =
    polities.length > MOST_LISTED &&
    element("p", { class: "hint" }, `and ${grouped(polities.length - MOST_LISTED)} more`);
  return [
    element(
      "table",
      { id: "realms" },
      row("th", ["polity", towns.length > 0 && "settlements", "forces", "at war with"]),
      ...rows,
    ),
    more,
  ];
}

/** @param {Recording} recording @param {string} title @param {string} id @param {(number | string)[]} facts
 * @param {Telling} telling @returns {Child[]} */
function told(recording, title, id, facts, { whole }) {
  const rows = facts.slice(0, whole ? MOST_TOLD : FIRST_TOLD).map((fact) => factRow(recording.facts, fact));
  const act = whole ? "its-facts" : "whole-story";
  const more =
    facts.length > rows.length &&
    element("button", { class: "more", "data-act": act }, `${grouped(facts.length - rows.length)} earlier`);
  return facts.length > 0 ? [element("h3", {}, title), element("div", { id }, ...rows, more)] : [];
}

/** The facts so far that name a record, the latest first, and a way to pick them by kind.
 * @param {Recording} recording @param {string} name @param {number} tick */
function storyOf({ facts }, name, tick) {
  const all = facts.about(name);
  const past = all.slice(0, facts.past(all, tick)).reverse();
  return (/** @type {(kind: string) => boolean} */ isWanted) =>
    past.filter((fact) => isWanted(facts.texts[facts.kinds[fact]]));
}

/** @param {Recording} recording @param {number} tick @param {import("./elements.js").Choice} choice
 * @param {Telling} telling @returns {Child[] | undefined} */
export function polityDetails(recording, tick, choice, telling) {
  const { name } = choice;
  const polity = recording.named.polity.get(name)?.at(tick);
  if (!polity) return undefined;
  const towns = allAt(recording.settlements, tick).filter((it) => it.look.polity === name);
  const town = (/** @type {{ name: string }} */ it) =>
    element("li", {}, link({ family: "settlement", name: it.name }, icon("settlement"), it.name));
  const war = (/** @type {ReturnType<typeof warsOf>[number]} */ { sides, from, to }) => {
    const words = `against ${sides.find((it) => it !== name)}, ${showRoughly(from)} to ${to < Infinity ? showRoughly(to) : "the end"}`;
    return element("li", {}, element("button", { class: "link", "data-tick": String(from) }, words));
  };
  const wars = warsOf(recording).filter((it) => it.sides.includes(name));
  return [
    fields([
      ["people", towns.length > 0 && towns.reduce((sum, it) => sum + it.look.population, 0)],
      ["at war with", polityLinks(recording, polity.look.wars) || "nobody"],
      ["truce with", polityLinks(recording, polity.look.truces)],
      ["allied with", polityLinks(recording, polity.look.allies)],
      meterRow(recording, choice, tick),
    ]),
    towns.length > 0 && element("h3", {}, `Settlements · ${grouped(towns.length)}`),
    towns.length > 0 && element("ul", { class: "chips" }, ...towns.slice(0, MOST_LISTED).map(town)),
    wars.length > 0 && element("h3", {}, `Wars in this run · ${grouped(wars.length)}`),
    wars.length > 0 && element("ul", { class: "chips", id: "wars" }, ...wars.slice(0, MOST_LISTED).map(war)),
    ...forceList(
      "Forces",
      allAt(recording.forces, tick).filter((it) => it.look.polity === name && !it.look.eliminated),
    ),
    ...told(
      recording,
      "Its story",
      "story",
      storyOf(recording, name, telling.until ?? tick)((kind) => !ROUTINE.has(kind)),
      telling,
    ),
  ];
}

/** How a settlement last changed hands, and who stood nearest. @param {Recording} recording @param {string} name
 * @param {number | undefined} fall @param {Telling} telling @returns {Child[]} */
function howItFell(recording, name, fall, telling) {
  if (fall === undefined) return [];
  const tick = recording.facts.ticks[fall];
  const town = recording.named.settlement.get(name)?.at(tick);
  if (!town) return [];
  const { polity, location } = town.look;
  const metres = (/** @type {import("./panel.js").ListedForce} */ force) =>
    recording.distance(force, town, tick) / 1000;
  const nearest = allAt(recording.forces, tick)
    .filter(({ look }) => polity && look.polity === polity && look.location === location && !look.eliminated)
    .sort((a, b) => metres(a) - metres(b))
    .slice(0, MOST_BESIEGERS);
  return [
    ...told(recording, `How it fell to ${polity ?? "nobody"}`, "fall", [fall, ...recording.facts.chain(fall)], telling),
    ...forceList(`${polity}'s nearest forces then`, nearest, (it) => `${grouped(Math.round(metres(it)))} m`),
  ];
}

/** @param {Recording} recording @param {number} tick @param {import("./elements.js").Choice} choice
 * @param {Telling} telling @returns {Child[] | undefined} */
export function settlementDetails(recording, tick, choice, telling) {
  const [{ name }, { facts }] = [choice, recording];
  const timeline = recording.named.settlement.get(name);
  const settlement = timeline?.at(tick);
  if (!timeline || !settlement) return undefined;
  const [{ look }, story] = [settlement, storyOf(recording, name, telling.until ?? tick)];
  const [fall] = story((kind) => kind === "changed_hands");
  const deliveries = story((kind) => kind === "cargo_deposited");
  const caravans = new Set(deliveries.map((fact) => facts.subjects[fact])).size;
  // A good that it has had stays listed when there is none.
  const stock = new Map(
    timeline.phases
      .slice(0, timeline.cursor)
      .flatMap((it) => it?.look.flows ?? [])
      .map((flow) => [flow[0], 0]),
  );
  for (const flow of look.flows ?? []) stock.set(flow[0], stockOf(flow, tick));
  return [
    fields([
      ["polity", polityLinks(recording, look.polity)],
      ["besieger", polityLinks(recording, look.besieger)],
      ["population", look.population],
      ["tier", look.tier],
      ["building", look.building],
      ["famine", look.famine && "now"],
      ["location", look.location !== "default" && look.location],
      ["stock", amounts([...stock])],
      meterRow(recording, choice, tick),
    ]),
    ...howItFell(recording, name, fall, telling),
    ...told(
      recording,
      "Its story",
      "story",
      story((kind) => !ROUTINE.has(kind)),
      telling,
    ),
    ...forceList(
      "On their way here",
      allAt(recording.forces, tick).filter((it) => it.look.voyage?.[0] === name),
    ),
    ...told(
      recording,
      `${grouped(deliveries.length)} ${noun(deliveries.length, "delivery", "deliveries")} by ${grouped(caravans)} ${noun(caravans, "caravan")}`,
      "caravans",
      deliveries,
      telling,
    ),
  ];
}
