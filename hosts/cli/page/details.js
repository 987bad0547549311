// The panel for the selected record, or for the stage when there is none.

import { element, link } from "./elements.js";
import { firstThat } from "./geometry.js";
import { allAt, stockOf } from "./recording.js";
import { icon, marksOf } from "./symbols.js";
import { grouped, showPoint, showTime } from "./text.js";
import { Review } from "./verdict.js";

/**
 * @typedef {import("./elements.js").Child} Child
 * @typedef {import("./verdict.js").Force} ListedForce
 */

const MOST_LISTED = 24;
const MOST_NEAR = 4;

/** @param {import("./recording.js").Recording} recording @param {number} tick @param {import("./elements.js").Choice | undefined} selected @param {boolean} following @returns {Child[]} */
export function details(recording, tick, selected, following) {
  if (!selected) return stageDetails(new Review(recording, tick));
  const { family, name } = selected;
  const force = family === "force" ? recording.forces.find((it) => it.name === name) : undefined;
  const phase = force?.at(tick);
  const body =
    family === "observer"
      ? observerDetails(recording, tick, name)
      : family === "settlement"
        ? settlementDetails(recording, tick, name)
        : force && forceDetails(recording, tick, force);
  const marks = family === "force" ? (phase ? marksOf(phase.look) : []) : [family];
  return [
    element(
      "header",
      {},
      element("h2", {}, ...marks.map(icon), name),
      element(
        "button",
        { "data-act": "follow", "aria-pressed": String(following), title: "Keep it in the middle (F)" },
        "Follow",
      ),
      family !== "observer" && element("button", { "data-act": "its-facts", title: "List only its facts" }, "Facts"),
      element("button", { "data-act": "deselect", "aria-label": "Close", title: "Close (Esc)" }, "×"),
    ),
    ...(body ?? [element("p", { class: "why" }, `There is no such ${family} at ${showTime(tick)}.`)]),
  ];
}

/** @param {[string, Child | number][]} rows */
function fields(rows) {
  const given = rows.filter(([, value]) => value !== undefined && value !== false && value !== "");
  const row = (/** @type {[string, Child | number]} */ [key, value]) =>
    element(
      "div",
      {},
      element("dt", {}, key),
      element("dd", { "data-key": key }, typeof value === "number" ? grouped(value) : value),
    );
  return element("dl", {}, ...given.map(row));
}

/** @param {[string, number][]} goods */
function amounts(goods) {
  return goods
    .filter(([, units]) => units > 0)
    .map(([good, units]) => `${grouped(units)} ${good}`)
    .join(", ");
}

/** @param {string} title @param {ListedForce[]} forces @param {(force: ListedForce) => string} note @returns {Child[]} */
function forceList(title, forces, note = (force) => grouped(force.look.strength)) {
  const entry = (/** @type {ListedForce} */ force) =>
    element(
      "li",
      {},
      link(
        { family: "force", name: force.name },
        ...marksOf(force.look).map(icon),
        force.name,
        element("small", {}, note(force)),
      ),
    );
  const more = forces.length > MOST_LISTED && element("li", {}, `and ${grouped(forces.length - MOST_LISTED)} more`);
  if (forces.length === 0) return [];
  return [
    element("h3", {}, `${title} · ${grouped(forces.length)}`),
    element("ul", { class: "chips" }, ...forces.slice(0, MOST_LISTED).map(entry), more),
  ];
}

/** The dormant forces that are likeliest to be next. @param {Review} review @returns {Child[]} */
function nearestDormant({ recording, tick, observers, forces }) {
  const eyes = observers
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

/** @param {Review} review @returns {Child[]} */
function stageDetails(review) {
  const observer = (/** @type {{ name: string }} */ { name }) =>
    element("li", {}, link({ family: "observer", name }, icon("observer"), name));
  return [
    element("header", {}, element("h2", {}, "The stage")),
    element("p", { class: "hint" }, "Click a force to see why it is or is not on stage."),
    review.observers.length > 0 &&
      element("ul", { class: "chips" }, ...review.observers.slice(0, MOST_LISTED).map(observer)),
    ...forceList(
      "On stage",
      review.forces.filter((it) => it.look.physical),
    ),
    ...forceList(
      "Refused, and waiting",
      review.forces.filter((it) => it.look.waiting),
    ),
    ...forceList(
      "Fighting",
      review.forces.filter((it) => it.look.fighting),
    ),
    ...nearestDormant(review),
  ];
}

/** @param {import("./recording.js").Recording} recording @param {number} tick @param {import("./recording.js").Timeline<ListedForce["look"]>} timeline */
function forceDetails(recording, tick, timeline) {
  const force = timeline.at(tick);
  if (!force) return undefined;
  const [{ look, motion }, review] = [force, new Review(recording, tick)];
  const [state, ...reason] = review.why(force).split(": ");
  const speed = Array.isArray(motion) ? 0 : Math.floor((motion.mm * 1000) / motion.ms) / 1000;
  const mark = marksOf(look)[0];
  const change = timeline.phases.findIndex(
    (it, index) =>
      index >= firstThat(0, timeline.ticks.length, (at) => timeline.ticks[at] > tick) &&
      (!it || marksOf(it.look)[0] !== mark),
  );
  const next = timeline.phases[change];
  const nextWords = `${next ? marksOf(next.look)[0] : "removed"} at ${showTime(timeline.ticks[change])}`;
  return [
    element(
      "p",
      { class: `why ${mark}`, id: "why" },
      element("b", {}, state),
      reason.length > 0 && `: ${reason.join(": ")}`,
    ),
    fields([
      ["kind", look.kind],
      ["strength", look.strength],
      ["duty", look.duty],
      ["casualties", look.casualties],
      ["speed", speed > 0 && `${speed} m/s`],
      ["importance", look.importance !== 0 && look.importance],
      ["polity", look.polity],
      ["fighting", look.inCombat && "says the host"],
      ["moved by", look.driven && "the host"],
      ["profile", look.profile],
      ["fleet", look.fleet],
      ["pins", look.pins?.join(", ")],
      ["location", look.location !== "default" && look.location],
      ["at", showPoint(recording.position(force, tick))],
      ["cargo", amounts(look.cargo ?? [])],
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
      review.forces.filter((it) => look.fighting && it.look.fighting === look.fighting),
    ),
    ...(look.waiting ? forceList("Holding the budget", review.holders()) : []),
  ];
}

/** @param {import("./recording.js").Recording} recording @param {number} tick @param {string} name */
function observerDetails(recording, tick, name) {
  const observer = allAt(recording.observers, tick).find((it) => it.name === name);
  if (!observer) return undefined;
  const review = new Review(recording, tick);
  const near = review.forces.filter(
    (it) => (it.look.physical || it.look.waiting) && review.sight([it])?.observer === name,
  );
  return [
    fields([
      ["class", observer.look.class],
      ["location", observer.look.location !== "default" && observer.look.location],
      ["at", showPoint(recording.position(observer, tick))],
    ]),
    ...forceList(
      "On stage",
      near.filter((it) => it.look.physical),
    ),
    ...forceList(
      "Refused, and waiting",
      near.filter((it) => it.look.waiting),
    ),
  ];
}

/** @param {import("./recording.js").Recording} recording @param {number} tick @param {string} name */
function settlementDetails(recording, tick, name) {
  const settlement = allAt(recording.settlements, tick).find((it) => it.name === name);
  if (!settlement) return undefined;
  const { look } = settlement;
  return [
    fields([
      ["population", look.population],
      ["polity", look.polity],
      ["tier", look.tier],
      ["besieger", look.besieger],
      ["location", look.location !== "default" && look.location],
      ["at", showPoint(recording.position(settlement, tick))],
      ["stock", amounts((look.flows ?? []).map((flow) => [flow[0], stockOf(flow, tick)]))],
    ]),
    ...forceList(
      "On their way here",
      allAt(recording.forces, tick).filter((it) => it.look.voyage?.[0] === name),
    ),
  ];
}
