// The panel for the selected record, or for the whole world when there is none.

import { element, link } from "./elements.js";
import { firstThat } from "./geometry.js";
import { MOST_LISTED, amounts, badge, fields, forceList, meterRow, polityLinks } from "./panel.js";
import { polityDetails, realms, settlementDetails } from "./realm.js";
import { allAt } from "./recording.js";
import { icon, marksOf } from "./symbols.js";
import { grouped, noun, showPoint, showTime } from "./text.js";

/**
 * @typedef {import("./panel.js").Child} Child
 * @typedef {import("./panel.js").Recording} Recording
 * @typedef {import("./panel.js").ListedForce} ListedForce
 */

const MOST_NEAR = 4;

/** @param {Recording} recording @param {number} tick @param {import("./elements.js").Choice | undefined} selected @param {boolean} following
 * @param {import("./panel.js").Telling} telling @returns {Child[]} */
export function details(recording, tick, selected, following, telling) {
  if (!selected) return worldDetails(recording, tick);
  const { family, name } = selected;
  const body = {
    force: forceDetails,
    observer: observerDetails,
    settlement: settlementDetails,
    polity: polityDetails,
    zone: groundDetails,
    closure: groundDetails,
  }[family](recording, tick, selected, telling);
  const force = family === "force" ? recording.named.force.get(name)?.at(tick) : undefined;
  const marks =
    family === "polity"
      ? [badge(recording, name)]
      : (family === "force" ? (force ? marksOf(force.look) : []) : [family]).map(icon);
  const follow = { "data-act": "follow", "aria-pressed": String(following), title: "Keep it in the middle (F)" };
  return [
    element(
      "header",
      {},
      element("h2", {}, ...marks, name),
      (family === "force" || family === "observer") && element("button", follow, "Follow"),
      family !== "observer" && element("button", { "data-act": "its-facts", title: "List only its facts" }, "Facts"),
      element("button", { "data-act": "deselect", "aria-label": "Close", title: "Close (Esc)" }, "×"),
    ),
    ...(body ?? [element("p", { class: "why" }, `There is no such ${family} at ${showTime(tick)}.`)]),
  ];
}

/** The dormant forces that are likeliest to be next. @param {Recording} recording @param {number} tick @param {ListedForce[]} forces @returns {Child[]} */
function nearestDormant(recording, tick, forces) {
  const eyes = allAt(recording.observers, tick)
    .slice(0, MOST_LISTED)
    .map((it) => ({ location: it.look.location, at: recording.position(it, tick) }));
  /** @type {{ force: ListedForce, mm: number }[]} */
  let nearest = [];
  for (const force of eyes.length > 0 ? forces : []) {
    if (force.look.physical || force.look.waiting || force.look.eliminated) continue;
    const at = recording.position(force, tick);
    let mm = Infinity;
    for (const eye of eyes) {
      if (eye.location === force.look.location)
        mm = Math.min(mm, Math.sqrt((eye.at[0] - at[0]) ** 2 + (eye.at[2] - at[2]) ** 2));
    }
    if (mm < (nearest[MOST_NEAR - 1]?.mm ?? Infinity))
      nearest = [...nearest, { force, mm }].sort((a, b) => a.mm - b.mm).slice(0, MOST_NEAR);
  }
  const far = (/** @type {ListedForce} */ force) =>
    `${grouped(Math.round((nearest.find((it) => it.force === force)?.mm ?? 0) / 1000))} m`;
  return forceList(
    "Nearest dormant",
    nearest.map((it) => it.force),
    far,
  );
}

/** @param {Recording} recording @param {number} tick @returns {Child[]} */
function worldDetails(recording, tick) {
  const [observers, forces] = [allAt(recording.observers, tick), allAt(recording.forces, tick)];
  const observer = (/** @type {{ name: string }} */ { name }) =>
    element("li", {}, link({ family: "observer", name }, icon("observer"), name));
  return [
    element("header", {}, element("h2", {}, "The world")),
    element(
      "p",
      { class: "hint" },
      recording.settlements.length > 0
        ? "Click a force or a settlement for its story."
        : "Click a force to see why it is or is not on stage.",
    ),
    ...realms(recording, tick, forces),
    observers.length > 0 && element("ul", { class: "chips" }, ...observers.slice(0, MOST_LISTED).map(observer)),
    ...forceList(
      "On stage",
      forces.filter((it) => it.look.physical),
    ),
    ...forceList(
      "Refused, and waiting",
      forces.filter((it) => it.look.waiting),
    ),
    ...forceList(
      "Fighting",
      forces.filter((it) => it.look.fighting),
    ),
    ...nearestDormant(recording, tick, forces),
  ];
}

/** For a force that is far from all: the nearest observer that it has a band about. @param {Recording} recording @param {number} tick @param {ListedForce} force */
function nearestObserver(recording, tick, force) {
  const { bands } = recording.rulesAt(tick);
  const sights = allAt(recording.observers, tick).flatMap((observer) => {
    const band = bands.find((it) => it[0] === (force.look.profile ?? null) && it[1] === (observer.look.class ?? null));
    if (!band || observer.look.location !== force.look.location) return [];
    return { name: observer.name, mm: recording.distance(force, observer, tick), band: band[2] };
  });
  const [nearest] = sights.sort((a, b) => a.mm - b.mm);
  return nearest
    ? `${nearest.name}, ${nearest.mm / 1000} m away, with a band of ${nearest.band / 1000} m`
    : "none that it reacts to is in its location";
}

/** Whether a verdict may have changed since it was given: by its distance, or in a review that was left out.
 * @param {Recording} recording @param {{ judged: number, observer?: string }} verdict @param {number} tick */
function isDated(recording, { judged, observer }, tick) {
  return tick - judged >= (observer === undefined ? recording.rulesAt(tick).reviewEvery : 1);
}

/** @param {ListedForce["look"]} look @returns {Child[]} */
function plan({ steps, step, label }) {
  const row = (/** @type {[number, string]} */ [index, words]) =>
    element("li", { value: String(index + 1), ...(index === step && { "aria-current": "step" }) }, words);
  return steps
    ? [element("h3", {}, label ? `Plan · ${label}` : "Plan"), element("ol", { id: "plan" }, ...steps.map(row))]
    : [];
}

/** @param {Recording} recording @param {number} tick @param {import("./elements.js").Choice} choice */
function forceDetails(recording, tick, choice) {
  const timeline = recording.named.force.get(choice.name);
  const force = timeline?.at(tick);
  if (!timeline || !force) return undefined;
  const [{ look, motion }, verdict, forces] = [force, recording.why(choice.name, tick), allAt(recording.forces, tick)];
  const [state, ...reason] = (verdict?.text ?? "dormant: it is in no observer's spawn band").split(": ");
  const speed = Array.isArray(motion) ? 0 : Math.floor((motion.mm * 1000) / motion.ms) / 1000;
  const [mark, later] = [marksOf(look)[0], firstThat(0, timeline.ticks.length, (at) => timeline.ticks[at] > tick)];
  const change = timeline.phases.findIndex((it, index) => index >= later && (!it || marksOf(it.look)[0] !== mark));
  const next = timeline.phases[change];
  const nextWords = `${next ? marksOf(next.look)[0] : "removed"} at ${showTime(timeline.ticks[change])}`;
  const holders = forces
    .filter((it) => look.waiting && it.look.physical && it.look.cost > 0)
    .sort((a, b) => b.look.cost - a.look.cost);
  return [
    element(
      "p",
      { class: `why ${mark}`, id: "why" },
      element("b", {}, state),
      reason.length > 0 && `: ${reason.join(": ")}`,
    ),
    ...plan(look),
    ...forceList(
      "Passengers",
      forces.filter((it) => it.look.carrier === choice.name),
    ),
    fields([
      ["as of", verdict && isDated(recording, verdict, tick) && showTime(verdict.judged)],
      ["observer", !verdict && recording.observers.length > 0 && nearestObserver(recording, tick, force)],
      ["kind", look.kind],
      ["strength", look.strength],
      ["duty", look.duty],
      ["casualties", look.casualties],
      ["speed", speed > 0 && `${speed} m/s`],
      ["importance", look.importance !== 0 && look.importance],
      ["blocked", look.blocked?.replace("_", " ")],
      ["held up by", look.interrupted],
      ["polity", polityLinks(recording, look.polity)],
      ["fighting", look.inCombat && "says the host"],
      ["moved by", look.driven && "the host"],
      ["profile", look.profile],
      ["fleet", look.fleet],
      ["pins", look.pins?.join(", ")],
      ["location", look.location !== "default" && look.location],
      ["at", showPoint(recording.position(force, tick))],
      ["units", amounts(look.units ?? [])],
      ["members", look.members?.join(", ")],
      ["rides in", look.carrier && link({ family: "force", name: look.carrier })],
      ["cargo", amounts(look.cargo ?? [])],
      meterRow(recording, choice, tick),
      [
        "bound for",
        look.voyage &&
          link({ family: "settlement", name: look.voyage[0] }, `${look.voyage[0]}, at ${showTime(look.voyage[1])}`),
      ],
      [
        "next",
        change >= 0 && element("button", { class: "link", "data-tick": String(timeline.ticks[change]) }, nextWords),
      ],
    ]),

    ...forceList(
      "In its fight",
      forces.filter((it) => look.fighting && it.look.fighting === look.fighting),
    ),
    ...forceList("Holding the budget", holders, (it) => `${grouped(it.look.cost)} ${noun(it.look.cost, "agent")}`),
  ];
}

/** @param {Recording} recording @param {number} tick @param {import("./elements.js").Choice} choice */
function observerDetails(recording, tick, { name }) {
  const observer = recording.named.observer.get(name)?.at(tick);
  if (!observer) return undefined;
  const near = allAt(recording.forces, tick).filter(
    (it) => it.look.physical && recording.why(it.name, tick)?.observer === name,
  );
  return [
    fields([
      ["class", observer.look.class],
      ["location", observer.look.location !== "default" && observer.look.location],
      ["at", showPoint(recording.position(observer, tick))],
    ]),
    ...forceList("On stage for it", near),
  ];
}

/** A zone or a closure. @param {Recording} recording @param {number} tick @param {import("./elements.js").Choice} choice */
function groundDetails(recording, tick, choice) {
  const ground = recording.named[choice.family === "zone" ? "zone" : "closure"].get(choice.name)?.at(tick);
  if (!ground) return undefined;
  const { radius, watches, blocks } = ground.look;
  const blocked = allAt(recording.forces, tick).filter(
    (it) => choice.family === "closure" && it.look.blocked === "closed",
  );
  return [
    fields([
      ["since", showTime(ground.tick)],
      ["radius", radius !== undefined && `${grouped(radius / 1000)} m`],
      ["watches", watches?.join(", ")],
      ["blocks", blocks?.join(", ")],
      meterRow(recording, choice, tick),
    ]),
    ...forceList("Waiting for a road to open", blocked),
  ];
}
