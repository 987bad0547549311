// The parts that the panel of details is made of.

import { element, link } from "./elements.js";
import { icon, marksOf } from "./symbols.js";
import { grouped } from "./text.js";

/**
 * @typedef {import("./elements.js").Child} Child
 * @typedef {import("./recording.js").Recording} Recording
 * @typedef {import("./recording.js").Phase<import("./recording.js").ForceLook>} ListedForce
 * @typedef {{ whole: boolean, until?: number }} Telling
 *   Whether a story is told at length, and up to which tick if not the present.
 */

export const MOST_LISTED = 24;

/** @param {[string, Child | number][]} rows */
export function fields(rows) {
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
export function amounts(goods) {
  return goods.map(([good, units]) => `${grouped(units)} ${good}`).join(", ");
}

/** @param {string} title @param {ListedForce[]} forces @param {(force: ListedForce) => string} note @returns {Child[]} */
export function forceList(title, forces, note = (force) => `${grouped(force.look.strength)} strong`) {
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

/** A polity's initial on its colour. @param {Recording} recording @param {string} name */
export function badge(recording, name) {
  const style = `background: var(--${recording.colourOf(name) ?? "settlement"})`;
  return element("b", { class: "badge", style, "aria-hidden": "true" }, recording.initial(name));
}

/** Buttons that select these polities, if there are any. @param {Recording} recording @param {string | string[] | undefined} names */
export function polityLinks(recording, names) {
  const links = [names ?? []].flat().map((name) => link({ family: "polity", name }, badge(recording, name), name));
  return links.length > 0 && element("span", { class: "chips" }, ...links);
}

/** The row for a record's meters. @param {Recording} recording @param {import("./elements.js").Choice} choice @param {number} tick @returns {[string, string]} */
export function meterRow(recording, choice, tick) {
  const meters = recording.metersOf(choice)?.at(tick)?.look.meters ?? [];
  return ["meters", meters.map(([meter, level]) => `${meter} about ${grouped(level)}`).join(", ")];
}
