// Motion, in the engine's integer arithmetic. Every length is in whole millimetres.

/**
 * @typedef {{ x: number[], y: number[], z: number[], lengths: number[], paths: number[][] }} PackedLines
 * @typedef {{ looped: boolean, runs: number[], ends: Float64Array, length: number }} Path
 * @typedef {{ path: Path, offset: number, since: number, mm: number, ms: number, lead: number[] }} Course
 *   A lead is its start, its end, its length and how far along the path it ends.
 * @typedef {number[] | Course} Motion A point, or a course.
 * @typedef {{ at: number[], east: number, north: number }} Pose Where it is, and which way it goes.
 */

/** `a · b / c`, cut toward zero, and exact however large the product. @param {number} a @param {number} b @param {number} c */
function scaled(a, b, c) {
  const product = a * b;
  // Below 2⁵² a quotient is never rounded up to the next whole number, and this is far quicker than `%`.
  return Math.abs(product) < 2 ** 52 ? Math.trunc(product / c) : Number((BigInt(a) * BigInt(b)) / BigInt(c));
}

/** @param {number[]} steps */
function totals(steps) {
  let sum = 0;
  return Float64Array.from(steps, (step) => (sum += step));
}

/** The first of `from..to` that passes a test which, once passed, stays so. @param {number} from @param {number} to @param {(at: number) => boolean} test */
export function firstThat(from, to, test) {
  while (from < to) {
    const middle = (from + to) >>> 1;
    if (test(middle)) to = middle;
    else from = middle + 1;
  }
  return from;
}

/** @param {number[]} a @param {number[]} b @param {boolean} spherical */
export function distanceSquared(a, b, spherical) {
  return [0, 1, 2].reduce((sum, axis) => (axis === 1 && !spherical ? sum : sum + BigInt(a[axis] - b[axis]) ** 2n), 0n);
}

/** Rounded down. @param {bigint} squared */
export function squareRoot(squared) {
  let root = BigInt(Math.floor(Math.sqrt(Number(squared))));
  while (root * root > squared) root--;
  while ((root + 1n) ** 2n <= squared) root++;
  return Number(root);
}

/** @returns {Pose} */
export function newPose() {
  return { at: [0, 0, 0], east: 0, north: 0 };
}

/** The pool of points that all roads and paths run through. */
export class Lines {
  /** @param {PackedLines} packed */
  constructor(packed) {
    this.axes = [packed.x, packed.y, packed.z].map(totals);
    this.along = totals(packed.lengths);
    /** @type {Path[]} */
    this.paths = packed.paths.map(([looped, ...runs]) => {
      let length = 0;
      const ends = Float64Array.from({ length: runs.length / 2 }, (_, run) => {
        const [start, legs] = [runs[2 * run], runs[2 * run + 1]];
        return (length += Math.abs(this.along[start + legs] - this.along[start]));
      });
      return { looped: looped === 1, runs, ends, length };
    });
  }

  /** Writes into `pose`, since this runs for every force in every frame. @param {Motion} motion @param {number} tick @param {Pose} pose */
  locate(motion, tick, pose) {
    const at = pose.at;
    pose.east = pose.north = 0;
    if (Array.isArray(motion)) {
      for (let axis = 0; axis < 3; axis++) at[axis] = motion[axis];
      return pose;
    }
    const { path, lead, mm, ms } = motion;
    const covered = scaled(mm, tick - motion.since, ms);
    let along = motion.offset + covered;
    if (lead.length > 0 && along < lead[7]) {
      const done = Math.max(0, along + lead[6] - lead[7]);
      for (let axis = 0; axis < 3; axis++)
        at[axis] = lead[axis] + (done && scaled(lead[3 + axis] - lead[axis], done, lead[6]));
      if (mm > 0) [pose.east, pose.north] = [lead[3] - lead[0], lead[5] - lead[2]];
      return pose;
    }
    if (!path.looped || path.length === 0) along = Math.min(Math.max(along, 0), path.length);
    else if (Math.abs(along) < 2 ** 52) along -= Math.floor(along / path.length) * path.length;
    else
      along = Number(
        (BigInt(motion.offset) + (BigInt(mm) * BigInt(tick - motion.since)) / BigInt(ms)) % BigInt(path.length),
      );

    const run = firstThat(0, path.ends.length, (it) => path.ends[it] > along);
    if (run === path.ends.length) {
      for (let axis = 0; axis < 3; axis++) at[axis] = this.axes[axis][path.runs[2 * run - 2] + path.runs[2 * run - 1]];
      return pose;
    }
    const start = path.runs[2 * run];
    const way = Math.sign(path.runs[2 * run + 1]);
    const within = along - (run > 0 ? path.ends[run - 1] : 0);
    const reach = (/** @type {number} */ legs) => Math.abs(this.along[start + way * legs] - this.along[start]);
    const leg = firstThat(1, Math.abs(path.runs[2 * run + 1]), (it) => reach(it) > within);
    const to = start + way * leg;
    const before = reach(leg - 1);
    for (let axis = 0; axis < 3; axis++) {
      const from = this.axes[axis][to - way];
      const step = this.axes[axis][to] - from;
      at[axis] = from + scaled(step, within - before, reach(leg) - before);
      if (mm > 0 && axis === 0) pose.east = step;
      if (mm > 0 && axis === 2) pose.north = step;
    }
    return pose;
  }
}
