// The map: a camera, a layer of roads that is drawn when the camera moves, and one of all that moves.

import { byId, freshContext, ink } from "./elements.js";
import { newPose } from "./geometry.js";
import { MOST_ROUTES, drawGround, drawRealms } from "./ground.js";
import { allAt } from "./recording.js";
import { drawMark, marksOf } from "./symbols.js";
import { grouped } from "./text.js";

/**
 * @typedef {import("./elements.js").Choice} Choice
 * @typedef {import("./recording.js").Phase<import("./recording.js").ForceLook>} ForcePhase
 * @typedef {{ family: Choice["family"], name: string, x: number, y: number, rank: number }} Spot
 *   A record on the screen. One of higher rank is labelled and picked first.
 * @typedef {Spot & { force: ForcePhase, angle: number }} ForceSpot
 * @typedef {ForceSpot & { tick: number, east: number, north: number, speed: number }} Fix
 *   Where a force was last worked out to be, in millimetres, and the most that it moves in a tick.
 * @typedef {{ text: string, x: number, y: number, colour: string }} Caption
 */

/** With more forces in view than this, the dormant ones are dots. */
const MOST_MARKS = 900;
const MOST_LABELS = 90;
/** While the page plays, a dot may lag by this much. Most forces then need no work in a frame. */
const DOT_LAG_PIXELS = 0.7;
const MOST_WAYS = 4;
const PICK_PIXELS = 14;

export class MapView {
  /** @param {import("./recording.js").Recording} recording @param {string} location */
  constructor(recording, location) {
    this.recording = recording;
    this.location = location;
    this.ground = byId("ground", HTMLCanvasElement);
    this.canvas = byId("map", HTMLCanvasElement);
    /** The middle of the view in millimetres, and pixels to a millimetre. */
    this.camera = { x: 0, z: 0, scale: 1e-4 };
    this.width = 1;
    this.height = 1;
    /** The marks and layers that the legend has turned off. @type {Set<string>} */
    this.hidden = new Set();
    /** What the last frame showed. @type {Spot[]} */
    this.spots = [];
    /** One for each of the recording's forces. @type {(Fix | undefined)[]} */
    this.fixes = recording.forces.map(() => undefined);
    /** Whether the last frame drew dormant forces as dots. */
    this.crowded = false;
    /** What the ground was last drawn for. */
    this.drawn = "";
    /** What the rings of the last frame would say, and the box of each label that it wrote. @type {Caption[]} */
    this.captions = [];
    /** @type {number[][]} */
    this.labels = [];
  }

  /** @param {number} x */
  screenX(x) {
    return this.width / 2 + (x - this.camera.x) * this.camera.scale;
  }

  /** @param {number} z */
  screenY(z) {
    return this.height / 2 - (z - this.camera.z) * this.camera.scale;
  }

  /** @template {{ location: string }} Look @param {import("./recording.js").Timeline<Look>[]} timelines @param {number} tick */
  here(timelines, tick) {
    return allAt(timelines, tick).filter((it) => it.look.location === this.location);
  }

  /** By so many pixels. @param {number} right @param {number} down */
  pan(right, down) {
    this.camera.x -= right / this.camera.scale;
    this.camera.z += down / this.camera.scale;
  }

  /** Keeps this pixel where it is. @param {number} factor @param {number} x @param {number} y */
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    this.pan(this.width / 2 - x, this.height / 2 - y);
    this.camera.scale = Math.min(0.1, Math.max(1e-10, this.camera.scale * factor));
    this.pan(x - this.width / 2, y - this.height / 2);
  }

  /** Shows all of the location. @param {number} tick */
  fit(tick) {
    const { lines, forces, observers, settlements, roads, routes } = this.recording;
    let [west, east, south, north] = [Infinity, -Infinity, Infinity, -Infinity];
    const take = (/** @type {number} */ x, /** @type {number} */ z) => {
      [west, east, south, north] = [Math.min(west, x), Math.max(east, x), Math.min(south, z), Math.max(north, z)];
    };
    const paths = this.here(routes, tick)
      .slice(0, MOST_ROUTES)
      .map((it) => lines.paths[it.look.path].runs);
    for (const runs of [
      ...this.here(roads, tick)
        .flatMap((it) => it.look.classes ?? [])
        .map((it) => it[1]),
      ...paths,
    ]) {
      this.eachPoint(runs, take);
    }
    for (const timeline of [...forces, ...settlements, ...observers]) {
      const step = Math.ceil(timeline.phases.length / 50);
      for (const phase of timeline.phases.filter((_, index) => index % step === 0)) {
        if (phase?.look.location !== this.location) continue;
        const [x, , z] = this.recording.position(phase, phase.tick);
        take(x, z);
      }
    }
    if (west > east) take(0, 0);
    const least = 2.2 * (this.recording.rulesAt(tick).bands[0]?.[3] ?? 0) + 1000;
    const scale =
      0.86 *
      Math.min(
        this.canvas.clientWidth / Math.max(east - west, least),
        this.canvas.clientHeight / Math.max(north - south, least),
      );
    this.camera = { x: (west + east) / 2, z: (south + north) / 2, scale: scale || 1e-4 };
  }

  /** @param {number[]} runs @param {(x: number, z: number, first: boolean, last: boolean) => void} visit */
  eachPoint(runs, visit) {
    const [xs, , zs] = this.recording.lines.axes;
    for (let run = 0; run < runs.length; run += 2) {
      const [start, legs] = [runs[run], Math.abs(runs[run + 1])];
      const way = Math.sign(runs[run + 1]);
      for (let leg = 0; leg <= legs; leg++)
        visit(xs[start + way * leg], zs[start + way * leg], leg === 0, leg === legs);
    }
  }

  /** Leaves out the legs that are off the screen, and the points that are too close to tell apart. @param {CanvasRenderingContext2D} context @param {number[]} runs */
  trace(context, runs) {
    let [lastX, lastY, joined] = [NaN, NaN, false];
    this.eachPoint(runs, (east, north, first, last) => {
      const x = this.screenX(east);
      const y = this.screenY(north);
      if (first) joined &&= x === lastX && y === lastY;
      else if (!last && Math.abs(x - lastX) + Math.abs(y - lastY) < 2) return;
      else if (
        Math.max(x, lastX) < 0 ||
        Math.min(x, lastX) > this.width ||
        Math.max(y, lastY) < 0 ||
        Math.min(y, lastY) > this.height
      )
        joined = false;
      else {
        if (!joined) context.moveTo(lastX, lastY);
        context.lineTo(x, y);
        joined = true;
      }
      lastX = x;
      lastY = y;
    });
  }

  /** @param {number} tick @param {Choice | undefined} selected @param {boolean} playing */
  draw(tick, selected, playing) {
    this.width = this.canvas.clientWidth;
    this.height = this.canvas.clientHeight;
    drawGround(this, tick);
    const context = freshContext(this.canvas);
    const forces = this.forcesInView(tick, playing && this.crowded ? DOT_LAG_PIXELS : 0);
    this.crowded = forces.length > MOST_MARKS;
    /** @param {"observer" | "settlement" | "zone" | "closure"} family @param {{ name: string, motion: import("./geometry.js").Motion }[]} phases */
    const placed = (family, phases) =>
      (this.hidden.has(family) ? [] : phases).map((phase) => {
        const [x, , z] = this.recording.position(phase, tick);
        return {
          family,
          name: phase.name,
          x: this.screenX(x),
          y: this.screenY(z),
          rank: { observer: 4, settlement: 3, closure: 2, zone: 0.5 }[family],
        };
      });
    const towns = placed("settlement", this.here(this.recording.settlements, tick));
    const observers = placed("observer", this.here(this.recording.observers, tick));
    const closures = placed("closure", this.here(this.recording.closures, tick));
    const zones = placed("zone", this.here(this.recording.zones, tick));
    const inView = (/** @type {Spot} */ { x, y }) => x > -20 && y > -20 && x < this.width + 20 && y < this.height + 20;
    this.spots = [...[...observers, ...towns, ...closures, ...zones].filter(inView), ...forces];
    this.captions = [];

    drawRealms(this, context, tick, selected);
    this.drawBands(context, tick);
    this.drawFights(context, forces);
    if (selected?.family === "force") this.drawWay(context, tick, selected.name);
    // Caravans at rest would hide the town that they are in.
    this.drawForces(
      context,
      forces.filter((it) => it.rank <= 0),
      forces.length,
    );
    this.drawTowns(context, towns, this.here(this.recording.settlements, tick));
    this.drawForces(
      context,
      forces.filter((it) => it.rank > 0),
      forces.length,
    );
    for (const { x, y } of closures) drawMark(context, "closure", x, y);
    for (const { x, y } of observers) drawMark(context, "observer", x, y);

    const chosen = this.spots.find((it) => it.family === selected?.family && it.name === selected.name);
    if (chosen) {
      // A force's spot outlives the frame, and the selection may not.
      this.spots[this.spots.indexOf(chosen)] = { ...chosen, rank: 5 };
      context.strokeStyle = ink("text");
      context.lineWidth = 2;
      context.beginPath();
      context.arc(chosen.x, chosen.y, 13, 0, 2 * Math.PI);
      context.stroke();
    }
    this.labels = [];
    if (!this.hidden.has("names")) this.drawLabels(context, forces.length <= 60 ? 0 : 1);
  }

  /** @param {number} tick @param {number} lag The pixels by which a dormant force may be out. */
  forcesInView(tick, lag) {
    /** @type {ForceSpot[]} */
    const spots = [];
    const pose = newPose();
    const { forces, lines } = this.recording;
    for (let index = 0; index < forces.length; index++) {
      const force = forces[index].at(tick);
      if (!force) continue;
      let fix = this.fixes[index];
      if (fix?.force !== force) fix = this.fixes[index] = newFix(force);
      if (force.look.location !== this.location) continue;
      if (this.hidden.size > 0 && marksOf(force.look).every((mark) => this.hidden.has(mark))) continue;
      // A new fix has no tick, and its drift passes neither test.
      const drift = fix.speed * Math.abs(tick - fix.tick) * this.camera.scale;
      if (this.place(fix) > drift) continue;
      if (!(drift <= (fix.rank > 0 ? 0 : lag))) {
        const { at, east, north } = lines.locate(force.motion, tick, pose);
        fix.tick = tick;
        fix.east = at[0];
        fix.north = at[2];
        fix.angle = east || north ? Math.atan2(-north, east) : NaN;
        if (this.place(fix) > 0) continue;
      }
      spots.push(fix);
    }
    return spots;
  }

  /** Puts a fix on the screen, and gives the pixels by which it is out of view. @param {Fix} fix */
  place(fix) {
    fix.x = this.screenX(fix.east);
    fix.y = this.screenY(fix.north);
    return Math.max(-fix.x, -fix.y, fix.x - this.width, fix.y - this.height) - 20;
  }

  /**
   * @param {CanvasRenderingContext2D} context @param {Spot[]} spots
   * @param {{ look: import("./recording.js").SettlementLook }[]} towns One for each spot.
   */
  drawTowns(context, spots, towns) {
    context.save();
    context.font = "700 10px system-ui, sans-serif";
    context.textAlign = "center";
    context.fillStyle = ink("paper");
    for (const [index, { x, y }] of spots.entries()) {
      if (x < -20 || y < -20 || x > this.width + 20 || y > this.height + 20) continue;
      const { polity, besieger } = towns[index].look;
      if (besieger && !this.hidden.has("fighting")) drawMark(context, "fighting", x, y, 2.2);
      drawMark(context, "settlement", x, y, 1.45, this.recording.colourOf(polity));
      if (polity) context.fillText(this.recording.initial(polity), x, y + 5.5);
    }
    context.restore();
  }

  /** @param {CanvasRenderingContext2D} context @param {ForceSpot[]} forces @param {number} inView */
  drawForces(context, forces, inView) {
    const crowded = inView > MOST_MARKS;
    if (crowded) {
      context.fillStyle = ink("dormant");
      for (const { x, y, rank } of forces) if (rank <= 0) context.fillRect(Math.round(x) - 1, Math.round(y) - 1, 2, 2);
    }
    const size = inView > 200 ? 0.75 : 1;
    context.lineWidth = 1.5;
    for (const { x, y, force, angle, rank } of forces
      .filter((it) => !crowded || it.rank > 0)
      .sort((a, b) => a.rank - b.rank)) {
      const marks = marksOf(force.look);
      if (marks.includes("fighting")) drawMark(context, "fighting", x, y, 1.5 * size);
      const colour = (marks[0] === "dormant" && this.recording.colourOf(force.look.polity)) || marks[0];
      if (!Number.isNaN(angle) && !crowded) {
        context.strokeStyle = ink(colour);
        context.beginPath();
        context.moveTo(x, y);
        context.lineTo(x + 11 * size * Math.cos(angle), y + 11 * size * Math.sin(angle));
        context.stroke();
      }
      drawMark(context, marks[0], x, y, rank > 0 && !crowded ? 1 : size, colour);
      if (marks.includes("pinned")) drawMark(context, "pinned", x, y - 11, 0.8);
    }
  }

  /** Each observer's bands for every profile in use, and the areas that are pinned. @param {CanvasRenderingContext2D} context @param {number} tick */
  drawBands(context, tick) {
    /** @param {number[]} at @param {number} radius @param {string} colour @param {number[]} dashes @param {string} label
     *   @param {number} side Whether the label is at the top, -1, or the bottom. */
    const ring = (at, radius, colour, dashes, label, side = -1) => {
      const [x, y, pixels] = [this.screenX(at[0]), this.screenY(at[2]), radius * this.camera.scale];
      const off = Math.hypot(x - this.width / 2, y - this.height / 2);
      if (Math.abs(off - pixels) > this.width + this.height) return;
      context.strokeStyle = context.fillStyle = ink(colour);
      // Dashes on a huge circle take for ever.
      context.setLineDash(pixels < 5000 ? dashes : []);
      context.beginPath();
      context.arc(x, y, pixels, 0, 2 * Math.PI);
      context.stroke();
      context.globalAlpha = 0.045;
      context.fill();
      context.globalAlpha = 1;
      if (pixels > 55) this.captions.push({ text: label, x, y: y + side * (pixels - 9), colour });
    };
    context.save();
    context.lineWidth = 1.2;
    const rules = this.recording.rulesAt(tick);
    const profiles = new Set(
      rules.bands.some((it) => it[0])
        ? this.here(this.recording.forces, tick).map((it) => it.look.profile ?? null)
        : [null],
    );
    for (const observer of this.hidden.has("observer") ? [] : this.here(this.recording.observers, tick).slice(0, 200)) {
      const at = this.recording.position(observer, tick);
      const drawn = new Set();
      for (const [profile, kind, spawn, despawn] of rules.bands) {
        if (!profiles.has(profile) || kind !== (observer.look.class ?? null) || drawn.has(`${spawn} ${despawn}`))
          continue;
        drawn.add(`${spawn} ${despawn}`);
        const [name, side] = [profile ? `${profile}: ` : "", drawn.size % 2 ? -1 : 1];
        if (despawn > spawn) ring(at, despawn, "observer", [6, 5], `${name}despawn ${grouped(despawn / 1000)} m`, side);
        ring(at, spawn, "observer", [], `${name}spawn ${grouped(spawn / 1000)} m`, side);
      }
      if (rules.sight * this.camera.scale > 12)
        ring(at, rules.sight, "observer", [1, 4], `sight ${grouped(rules.sight / 1000)} m`);
    }
    for (const [name, location, at, radius] of this.recording.areasAt(tick)) {
      if (location === this.location && !this.hidden.has("pinned"))
        ring(at, radius, "pinned", [10, 4, 1, 4], `pinned: ${name}`);
    }
    context.restore();
  }

  /** A line from each force in a fight to the first of that fight. @param {CanvasRenderingContext2D} context @param {ForceSpot[]} forces */
  drawFights(context, forces) {
    /** @type {Map<string, Spot>} */
    const firsts = new Map();
    context.strokeStyle = ink("fighting");
    context.lineWidth = 1.5;
    context.beginPath();
    for (const spot of this.hidden.has("fighting") ? [] : forces) {
      const fight = spot.force.look.fighting;
      if (!fight) continue;
      const first = firsts.get(fight) ?? spot;
      firsts.set(fight, first);
      context.moveTo(first.x, first.y);
      context.lineTo(spot.x, spot.y);
    }
    context.stroke();
  }

  /** The selected force's way, those that it takes next, and a line to the observer that decides its presence.
   * @param {CanvasRenderingContext2D} context @param {number} tick @param {string} name */
  drawWay(context, tick, name) {
    const timeline = this.recording.named.force.get(name);
    const force = timeline?.at(tick);
    if (!timeline || force?.look.location !== this.location || force.look.eliminated) return;
    const coming = timeline.phases
      .slice(timeline.cursor, timeline.cursor + 200)
      .filter((it) => it?.look.location === this.location);
    const ways = new Set(coming.flatMap((it) => (!it || Array.isArray(it.motion) ? [] : it.motion.path)));
    context.strokeStyle = ink("chosen");
    for (const way of [...ways].slice(0, MOST_WAYS)) {
      const isPresent = !Array.isArray(force.motion) && force.motion.path === way;
      context.lineWidth = isPresent ? 2.5 : 1.2;
      context.setLineDash(isPresent ? [] : [3, 4]);
      context.beginPath();
      this.trace(context, way.runs);
      context.stroke();
    }
    context.setLineDash([]);
    const observer = this.recording.named.observer.get(this.recording.why(name, tick)?.observer ?? "")?.at(tick);
    if (!observer) return;
    context.strokeStyle = ink("faint");
    context.lineWidth = 1;
    context.beginPath();
    for (const [x, , z] of [force, observer].map((it) => this.recording.position(it, tick)))
      context.lineTo(this.screenX(x), this.screenY(z));
    context.stroke();
  }

  /** The names that fit, the most telling first. @param {CanvasRenderingContext2D} context @param {number} leastRank */
  drawLabels(context, leastRank) {
    const named = this.spots
      .filter((it) => it.rank >= leastRank || (it.family === "zone" && this.recording.zones.length <= 20))
      .sort((a, b) => b.rank - a.rank)
      .slice(0, MOST_LABELS);
    const { left: x0, top: y0 } = this.canvas.getBoundingClientRect();
    const controls = ["seek", "zoom", "scale"].map((id) => byId(id, HTMLElement).getBoundingClientRect());
    const taken = [
      ...controls.map((it) => [it.left - x0, it.top - y0, it.right - x0, it.bottom - y0]),
      ...named.filter((it) => it.family !== "zone").map(({ x, y }) => [x - 6, y - 6, x + 6, y + 6]),
    ];
    context.strokeStyle = ink("paper");
    context.lineWidth = 3;
    /** Writes at the first of some corners that has room. @param {string} text @param {string} colour @param {(width: number) => number[][]} corners */
    const write = (text, colour, corners) => {
      const { width } = context.measureText(text);
      const box = corners(width)
        .map(([left, top]) => [left, top, left + width, top + 14])
        .filter(([left, top, right, bottom]) => left >= 0 && top >= 0 && right <= this.width && bottom <= this.height)
        .find((own) => taken.every((it) => own[0] > it[2] || own[2] < it[0] || own[1] > it[3] || own[3] < it[1]));
      if (!box) return;
      taken.push(box);
      this.labels.push(box);
      context.fillStyle = ink(colour);
      context.strokeText(text, box[0], box[1] + 11);
      context.fillText(text, box[0], box[1] + 11);
    };
    const resting = this.crowded ? [] : this.spots.filter((it) => it.family === "force" && it.rank <= 0);
    for (const { name, family, x, y, rank } of named) {
      const gap = rank === 5 ? 17 : 12;
      context.font = `${rank >= 3 ? "600 12px" : "11px"} system-ui, sans-serif`;
      // A settlement's mark covers the forces that rest in it.
      const within = family === "settlement" ? resting.filter((it) => Math.hypot(it.x - x, it.y - y) < 6).length : 0;
      write(
        (name.length > 28 ? `${name.slice(0, 27)}…` : name) + (within > 0 ? ` +${within}` : ""),
        family === "zone" ? "zone" : rank > 0 ? "text" : "faint",
        (width) => [
          [x + gap, y - 7],
          [x - gap - width, y - 7],
          [x - width / 2, y + gap - 2],
          [x - width / 2, y - gap - 14],
          ...[y + gap - 4, y - gap - 10].flatMap((top) => [
            [x + gap - 4, top],
            [x - gap + 4 - width, top],
          ]),
        ],
      );
    }
    context.font = "11px system-ui, sans-serif";
    for (const { text, x, y, colour } of this.captions) write(text, colour, (width) => [[x - width / 2, y - 7]]);
  }

  /** The records about a pixel, the likeliest first. @param {number} x @param {number} y */
  near(x, y) {
    const off = (/** @type {Spot} */ it) => Math.hypot(it.x - x, it.y - y);
    const score = (/** @type {Spot} */ it) => off(it) - (it.rank > 0 ? 3 : 0);
    return this.spots.filter((it) => off(it) <= PICK_PIXELS).sort((a, b) => score(a) - score(b));
  }
}

/** @param {ForcePhase} force @returns {Fix} */
function newFix(force) {
  const { look, motion, name } = force;
  const rank = look.physical || look.fighting ? 2 : look.waiting || look.pins ? 1 : look.eliminated ? -1 : 0;
  // Legs are rounded down, so a force gains a little on its nominal speed.
  const speed = Array.isArray(motion) ? 0 : (1.01 * motion.mm) / motion.ms;
  return { family: "force", name, force, rank, speed, tick: NaN, east: NaN, north: NaN, x: NaN, y: NaN, angle: NaN };
}
