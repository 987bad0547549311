// Why a force is or is not on stage. This is `State::verdict` over the page's data, and the browser
// test holds its sentences to those of `farfield explain`.

import { distanceSquared, squareRoot } from "./geometry.js";
import { allAt } from "./recording.js";
import { quoted, showTime } from "./text.js";

/**
 * @typedef {import("./recording.js").Recording} Recording
 * @typedef {import("./recording.js").Phase<import("./recording.js").ForceLook>} Force
 * @typedef {{ out: boolean, squared: bigint, ahead: boolean, observer: string, band: number, member: Force, eye: number[] }} Sight
 */

const MOST_HOLDERS = 5;

/** The presence of every force at one tick. */
export class Review {
  /** @param {Recording} recording @param {number} tick */
  constructor(recording, tick) {
    this.recording = recording;
    this.tick = tick;
    this.rules = recording.rulesAt(tick);
    this.observers = allAt(recording.observers, tick);
    this.forces = allAt(recording.forces, tick);
  }

  /** The forces that flip with this one, itself included. @param {Force} force */
  unit(force) {
    const fleet = force.look.fleet;
    return fleet ? this.forces.filter((it) => it.look.fleet === fleet) : [force];
  }

  /** The observer that matters most: the nearest whose band the unit is in, or else the nearest. @param {Force[]} unit */
  sight(unit) {
    const physical = unit.some((it) => it.look.physical);
    /** @type {Sight | undefined} */
    let best;
    for (const observer of this.observers) {
      for (const member of unit.filter((it) => it.look.location === observer.look.location)) {
        const [profile, kind] = [member.look.profile ?? null, observer.look.class ?? null];
        const bands = this.rules.bands.find((it) => it[0] === profile && it[1] === kind);
        if (!bands) continue;
        const [band, at] = [physical ? bands[3] : bands[2], this.recording.position(member, this.tick)];
        for (const [index, scout] of [0, ...(observer.look.scouts ?? [])].entries()) {
          const eye = Array.isArray(scout) ? scout : this.recording.position(observer, this.tick + scout);
          const squared = distanceSquared(at, eye, member.look.spherical === true);
          const sight = {
            out: squared > BigInt(band) ** 2n,
            squared,
            ahead: index > 0,
            observer: observer.name,
            band,
            member,
            eye,
          };
          if (!best || mattersMore(sight, best)) best = sight;
        }
      }
    }
    return best;
  }

  /** The owners and the areas that pin any of these forces. @param {Force[]} unit */
  pins(unit) {
    const owners = [...new Set(unit.flatMap((it) => it.look.pins ?? []))].sort();
    const areas = this.recording
      .areasAt(this.tick)
      .filter(([, location, at, radius]) =>
        unit.some(
          (it) =>
            it.look.location === location &&
            distanceSquared(this.recording.position(it, this.tick), at, false) <= BigInt(radius) ** 2n,
        ),
      );
    return [...owners.map((owner) => JSON.stringify(owner)), ...areas.map(([name]) => `the area ${quoted(name)}`)];
  }

  /** @param {Force} force */
  why(force) {
    if (force.look.eliminated) return "eliminated";
    const [unit, physical] = [this.unit(force), force.look.physical === true];
    const [sight, pins] = [this.sight(unit), this.pins(unit)];
    const any = (/** @type {(look: Force["look"]) => unknown} */ test) => unit.some((it) => test(it.look));
    const nearest = nearestWords(sight, force);

    let wanted;
    if (pins.length > 0) wanted = `pinned by ${pins.join(", ")}`;
    else if (sight && !sight.out) wanted = nearest;
    else if (any((it) => it.cleared)) wanted = "standby_clear took it out of standby";
    else if (this.observers.length === 0 && any((it) => it.physical && it.standby)) {
      wanted = "standby changes nothing while there is no observer";
    }
    const dwelling = unit.filter(
      ({ look, flipped }) =>
        flipped >= 0 && !look.physical === !physical && (physical || look.failed || pins.length === 0),
    );
    const dwellEnds = Math.max(...dwelling.map((it) => it.flipped + it.look.dwell));
    const review = Math.ceil((this.tick + 1) / this.rules.reviewEvery) * this.rules.reviewEvery;
    const undecided = `${this.rules.hold ? "reviews are on hold" : `the review at ${showTime(review)} will take it up`}; ${nearest}`;

    let reason;
    if (physical && wanted) reason = wanted;
    else if (physical && any((it) => it.inCombat)) reason = "the host says that it is in combat";
    else if (physical && any((it) => it.hasPlayer)) reason = "the host says that it holds a player";
    else if (!physical && !wanted) reason = nearest;
    else if (dwellEnds > this.tick) reason = `its dwell lasts until ${showTime(dwellEnds)}; ${nearest}`;
    else reason = (force.look.waiting && this.refusal(unit, pins.length > 0)) || undecided;
    return `${physical ? "physical" : "dormant"}: ${reason}`;
  }

  /** What stands in a waiting unit's way, unless that has cleared since the last review. @param {Force[]} unit @param {boolean} pinned */
  refusal(unit, pinned) {
    const needs = (/** @type {Force[]} */ forces) =>
      forces.reduce((sum, it) => sum + (it.look.waiting ? it.look.cost : 0), 0);
    const [stage, row] = [this.recording.stage, this.recording.stageRow(this.tick)];
    const [needed, budget] = [needs(unit), stage.budget[row]];
    if (needed > budget) return `needs ${needed} agents, and the whole budget is ${budget}`;
    const free = Math.max(0, budget - stage.agents[row]);
    const blocks = (/** @type {Force} */ it) =>
      it.look.waiting && this.pins(this.unit(it)).length > 0 && needs(this.unit(it)) <= budget;
    const behind = !pinned && needed <= free ? this.forces.find(blocks) : undefined;
    if (needed <= free && !behind) return undefined;

    const holders = this.holders();
    const named = holders.slice(0, MOST_HOLDERS).map((it) => `${quoted(it.name)} (${it.look.cost})`);
    return [
      `needs ${needed} agents, ${free} ${free === 1 ? "is" : "are"} free`,
      behind ? `, but ${quoted(behind.name)} is pinned and waits first` : "",
      named.length > 0 ? `; held by ${named.join(", ")}` : "",
      holders.length > MOST_HOLDERS ? ` and ${holders.length - MOST_HOLDERS} more` : "",
    ].join("");
  }

  /** The forces that have agents of the budget, those with the most first. */
  holders() {
    return this.forces.filter((it) => it.look.physical && it.look.cost > 0).sort((a, b) => b.look.cost - a.look.cost);
  }
}

/** Observers and members come in order of id, so a tie keeps the earlier. @param {Sight} a @param {Sight} b */
function mattersMore(a, b) {
  if (a.out !== b.out) return b.out;
  if (a.squared !== b.squared) return a.squared < b.squared;
  if (a.ahead !== b.ahead) return b.ahead;
  return a.observer === b.observer && a.band < b.band;
}

/** @param {Sight | undefined} sight @param {Force} force */
function nearestWords(sight, force) {
  if (!sight) return "no observer that it reacts to is in its location";
  const from = sight.member === force ? "away" : `from ${quoted(sight.member.name)} of its fleet`;
  const band = `${sight.out ? "beyond" : "within"} the ${force.look.physical ? "despawn" : "spawn"} band of ${sight.band / 1000} m`;
  return `observer ${quoted(sight.observer)} ${sight.ahead ? "will be" : "is"} ${squareRoot(sight.squared) / 1000} m ${from}, ${band}`;
}
