// Times, names and numbers, written as the command line writes them.

/** @type {[string, number][]} */
const UNITS = [
  ["y", 31_536_000_000],
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["m", 60_000],
  ["s", 1000],
  ["ms", 1],
];

/** @param {number} tick */
export function showTime(tick) {
  let text = "";
  for (const [unit, length] of UNITS) {
    if (tick >= length) text += Math.floor(tick / length) + unit;
    tick %= length;
  }
  return text || "0s";
}

/** Its three largest units. @param {number} tick */
export function showRoughly(tick) {
  const largest = UNITS.findIndex(([, length]) => length <= tick);
  return showTime(tick - (tick % (UNITS[largest + 2]?.[1] ?? 1)));
}

/** The tick that some text such as `1h30m` names, if it names one. @param {string} text */
export function readTime(text) {
  const part = /\s*(\d+(?:\.\d+)?)\s*(ms|[ydhms])\s*/gy;
  const parts = [...text.matchAll(part)];
  if (!text || parts.map((it) => it[0]).join("") !== text) return undefined;
  const lengths = new Map(UNITS);
  return Math.round(parts.reduce((sum, it) => sum + Number(it[1]) * (lengths.get(it[2]) ?? 0), 0));
}

/** @typedef {{ clockStarts: number, dayLength: number }} Day */

const DAY_MS = 86_400_000;

/** What the world's clock shows, as in `07:30`. @param {number} tick @param {Day} day */
export function showClock(tick, { clockStarts, dayLength }) {
  const minutes = Math.floor(((((tick % dayLength) * DAY_MS) / dayLength + clockStarts) % DAY_MS) / 60_000);
  return [Math.floor(minutes / 60), minutes % 60].map((it) => String(it).padStart(2, "0")).join(":");
}

/** The tick at which the clock shows some text such as `07:30`, within the day that a tick is in.
 * @param {string} text @param {number} tick @param {Day} day */
export function readClock(text, tick, { clockStarts, dayLength }) {
  const parts = /^\s*([01]?\d|2[0-3]):([0-5]\d)\s*$/.exec(text);
  if (!parts) return undefined;
  const sinceStart = ((Number(parts[1]) * 60 + Number(parts[2])) * 60_000 - clockStarts + DAY_MS) % DAY_MS;
  return tick - (tick % dayLength) + Math.ceil((sinceStart * dayLength) / DAY_MS);
}

/** A round interval of at least this many ticks. @param {number} least */
export function roundInterval(least) {
  const seconds = [1, 2, 5, 10, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200];
  const days = [1, 2, 5, 10, 30, 73];
  const steps = [1, 10, 100, ...seconds.map((it) => it * 1000), ...days.map((it) => it * 86_400_000)];
  return steps.find((step) => step >= least) ?? roundNumber(least / UNITS[0][1]) * UNITS[0][1];
}

/** The least of 1, 2 and 5 times a power of ten that is at least this. @param {number} least */
export function roundNumber(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return [1, 2, 5].map((it) => it * power).find((it) => it >= least) ?? 10 * power;
}

/** @param {number} count */
export function grouped(count) {
  return count.toLocaleString("en");
}

/** @param {number[]} at in millimetres */
export function showPoint(at) {
  return `[${at.map((mm) => mm / 1000).join(", ")}]`;
}

/** A noun as it stands after a count. @param {number} count @param {string} one @param {string} many */
export function noun(count, one, many = `${one}s`) {
  return count === 1 ? one : many;
}
