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
 */

const MOST_TOLD = 10;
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

/** @param {Recording} recording @param {string} title @param {string} id @param {(number | string)[]} facts @returns {Child[]} */
function told(recording, title, id, facts) {
  const rows = facts.slice(0, MOST_TOLD).map((fact) => factRow(recording.facts, fact));
  const more =
    facts.length > MOST_TOLD && element("p", { class: "hint" }, `and ${grouped(facts.length - MOST_TOLD)} earlier`);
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

/** @param {Recording} recording @param {number} tick @param {import("./elements.js").Choice} choice @returns {Child[] | undefined} */
export function polityDetails(recording, tick, choice) {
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
      storyOf(recording, name, tick)((kind) => !ROUTINE.has(kind)),
    ),
  ];
}

/** @param {Recording} recording @param {number} tick @param {import("./elements.js").Choice} choice @returns {Child[] | undefined} */
export function settlementDetails(recording, tick, choice) {
  const [{ name }, { facts }] = [choice, recording];
  const timeline = recording.named.settlement.get(name);
  const settlement = timeline?.at(tick);
  if (!timeline || !settlement) return undefined;
  const [{ look }, story] = [settlement, storyOf(recording, name, tick)];
  const [fall] = story((kind) => kind === "changed_hands");
  const deliveries = story((kind) => kind === "cargo_deposited");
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
    ...told(
      recording,
      `Why ${look.polity ?? "nobody"} holds it`,
      "fall",
      fall === undefined ? [] : [fall, ...facts.chain(fall)],
    ),
    ...told(
      recording,
      "Its story",
      "story",
      story((kind) => !ROUTINE.has(kind)),
    ),
    ...forceList(
      "On their way here",
      allAt(recording.forces, tick).filter((it) => it.look.voyage?.[0] === name),
    ),
    ...told(
      recording,
      `Reached by ${grouped(deliveries.length)} ${noun(deliveries.length, "caravan")}`,
      "caravans",
      deliveries,
    ),
  ];
}
