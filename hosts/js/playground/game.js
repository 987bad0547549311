// The game behind the playground: a world, a player, and what the visitor can do to them.

import { World } from "../dist/index.js";

/** @typedef {[x: number, z: number]} Spot */

const FLASH_MS = 900;
const MOST_NEWS = 12;
const CLOSURE_M = 60;

/** @type {Partial<Record<import("../dist/index.js").Fact["fact"], string>>} */
const WORDS = {
  materialised: "becomes physical",
  dematerialised: "goes dormant",
  spawn_refused: "is refused: no room in the budget",
  met: "meets an enemy",
  broke: "breaks and runs",
  eliminated: "is eliminated",
  rerouted: "takes another road",
  blocked: "has no road, and waits",
  arrived: "arrives",
  road_closed: "is closed",
  road_opened: "is open again",
};

export class Game {
  /** @param {Record<string, string>} files @param {number} budget */
  constructor(files, budget) {
    this.world = World.open("living-island.toml", { files, settings: { agent_budget: budget, dwell: "10s" } });
    // The visitor is the only player.
    this.world.submit(["walker", "driver"].map((id) => ({ do: "unobserve", id })));
    this.world.advance(0);
    const { spawn_m, despawn_m } = this.world.query("settings");
    /** The player's two radii, in metres. */
    this.bands = [spawn_m, despawn_m].map(Number);
    /** @type {Spot} */
    this.player = [4200, 5000];
    /** @type {string | undefined} */
    this.selected = undefined;
    /** @type {{ id: string, at: number[] }[]} */
    this.places = this.world.query("places");
    /** @type {{ at: number[], radius_m: number }[]} */
    this.zones = this.world.query("zones");
    /** @type {Map<string, string | null>} */
    this.sides = new Map(
      this.world.query("forces").map((/** @type {{ id: string, polity: string }} */ it) => [it.id, it.polity]),
    );
    /** When each force last flipped, in real time. @type {Map<string, number>} */
    this.flips = new Map();
    /** The forces that have been refused and still wait. @type {Set<string>} */
    this.refused = new Set();
    /** @type {{ tick: number, text: string }[]} */
    this.news = [];
    this.closed = 0;
    this.isRestaged = false;
  }

  /** @param {number} milliseconds Of the world. With 0 it only runs commands. @param {number} now Real time. */
  step(milliseconds, now) {
    // A restage takes the player away too.
    if (milliseconds > 0 || this.isRestaged) this.world.frame([{ id: "player", at: this.player }]);
    this.isRestaged = false;
    if (milliseconds > 0) this.world.advanceBy(milliseconds, { milliseconds: 8 });
    else this.world.runCommands();
    for (const fact of this.world.drainFacts()) {
      if (fact.fact === "materialised" || fact.fact === "dematerialised") this.flips.set(fact.id, now);
      if (fact.fact === "spawn_refused") this.refused.add(fact.id);
      const words = fact.fact === "rejected" ? `cannot: ${fact.message}` : WORDS[fact.fact];
      if (words) this.news = [{ tick: fact.tick, text: `${fact.id} ${words}` }, ...this.news].slice(0, MOST_NEWS);
    }
    for (const id of this.refused) if (!this.world.query("force", id).waiting) this.refused.delete(id);
  }

  /** From 0 to 1 while a force's flip is shown, and more after that. @param {string} id @param {number} now */
  flash(id, now) {
    return (now - (this.flips.get(id) ?? -Infinity)) / FLASH_MS;
  }

  /** @param {Spot} at @param {number} metres @returns {string | undefined} */
  forceAt(at, metres) {
    const far = (/** @type {string} */ id) => {
      const [x, , z] = this.world.query("force", id).at;
      return Math.hypot(x - at[0], z - at[1]);
    };
    return this.world
      .ask("near", { at, radius_m: metres })
      .sort((/** @type {string} */ a, /** @type {string} */ b) => far(a) - far(b))[0];
  }

  /** A lower budget takes nobody from a player's sight, so the stage is set anew if it holds too many. @param {number} agents */
  setBudget(agents) {
    this.world.submit({ do: "set", settings: { agent_budget: agents } });
    this.isRestaged ||= this.world.query("status").active_agents > agents;
    if (this.isRestaged) this.world.submit({ do: "restage" });
  }

  /** @param {Spot} to */
  order(to) {
    if (this.selected) this.world.submit({ do: "order", id: this.selected, to, by_road: true });
  }

  /** Opens the closure here, or closes the nearest road. It is false if neither is within so many metres. @param {Spot} at @param {number} metres */
  toggleRoad(at, metres) {
    const isHere = (/** @type {{ at: number[] }} */ it) => Math.hypot(it.at[0] - at[0], it.at[2] - at[1]) <= metres;
    const [closure, road] = [this.world.query("closures").find(isHere), this.world.ask("nearest_road", { at })];
    if (closure) this.world.submit({ do: "open_road", id: closure.id });
    else if (isHere(road))
      this.world.submit({ do: "close_road", id: `roadblock-${++this.closed}`, at: road.at, radius_m: CLOSURE_M });
    return Boolean(closure) || isHere(road);
  }
}
