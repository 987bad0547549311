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
