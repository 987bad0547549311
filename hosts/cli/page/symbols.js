// The marks of the map. Each state has a shape of its own, so that none depends on colour.

import { element, ink } from "./elements.js";

/** @typedef {keyof typeof SYMBOLS} Mark */

/** Outlines about the origin, in pixels. A hollow one is filled with the paper's colour. */
export const SYMBOLS = {
  dormant: { hollow: true, outline: "M-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0" },
  physical: { hollow: false, outline: "M-5-5h10v10h-10z" },
  refused: { hollow: true, outline: "M0-7 7 6h-14zM0-1.5v2.5M0 3.4v.2" },
  pinned: { hollow: false, outline: "M0 7C-2 3-6 0-6-3.5a6 6 0 0 1 12 0C6 0 2 3 0 7z" },
  fighting: {
    hollow: false,
    outline: "M0-9 2.2-3.8 7.8-4.5 4.4 0 7.8 4.5 2.2 3.8 0 9-2.2 3.8-7.8 4.5-4.4 0-7.8-4.5-2.2-3.8z",
  },
  parked: { hollow: true, outline: "M-2.2-4v8M2.2-4v8" },
  eliminated: { hollow: true, outline: "M-3.5-3.5l7 7M3.5-3.5l-7 7" },
  observer: { hollow: false, outline: "M0-8 8 0 0 8-8 0z" },
  closure: { hollow: true, outline: "M-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0M-3.2 0h6.4" },
  zone: { hollow: true, outline: "M-6-4-1-7 6-3 5 5-4 6z" },
  settlement: { hollow: false, outline: "M-6 6V-1L0-7l6 6v7z" },
};

/**
 * The marks of a force: its state, and then any that go beside it.
 * @param {import("./recording.js").ForceLook} look
 * @returns {Mark[]}
 */
export function marksOf(look) {
  /** @type {Mark[]} */
  const marks = [
    look.eliminated
      ? "eliminated"
      : look.physical
        ? "physical"
        : look.waiting
          ? "refused"
          : look.parked
            ? "parked"
            : "dormant",
  ];
  if (look.fighting || look.inCombat) marks.push("fighting");
  if (look.pins) marks.push("pinned");
  return marks;
}

/** @type {Map<Mark, Path2D>} */
const outlines = new Map();

/** @param {CanvasRenderingContext2D} context @param {Mark} mark @param {number} x @param {number} y @param {number} size @param {string} colour */
export function drawMark(context, mark, x, y, size = 1, colour = mark) {
  const outline = outlines.get(mark) ?? new Path2D(SYMBOLS[mark].outline);
  outlines.set(mark, outline);
  const [paper, own] = [ink("paper"), ink(colour)];
  context.save();
  context.translate(x, y);
  context.scale(size, size);
  [context.fillStyle, context.strokeStyle] = SYMBOLS[mark].hollow ? [paper, own] : [own, paper];
  context.lineWidth = SYMBOLS[mark].hollow ? 1.7 : 1.2;
  context.fill(outline);
  context.stroke(outline);
  context.restore();
}

/** The same mark, to stand in text. @param {Mark} mark */
export function icon(mark) {
  const [picture, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  picture.setAttribute("viewBox", "-10 -10 20 20");
  path.setAttribute("d", SYMBOLS[mark].outline);
  picture.append(path);
  const kind = SYMBOLS[mark].hollow ? "hollow" : "solid";
  return element("span", { class: `icon ${kind}`, style: `color: var(--${mark})`, "aria-hidden": "true" }, picture);
}
