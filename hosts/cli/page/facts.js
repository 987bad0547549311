// The list of facts: a window on those that match the search, which keeps to the present tick.

import { byId, element, patch } from "./elements.js";
import { firstThat } from "./geometry.js";
import { Facts } from "./recording.js";
import { icon } from "./symbols.js";
import { grouped, showRoughly, showTime } from "./text.js";

/** The rows on each side of the present. */
const REACH = 30;
const MOST_KIN = 12;

/** @type {Map<string, import("./symbols.js").Mark>} */
const FACT_MARKS = new Map([
  ["materialised", "physical"],
  ["dematerialised", "dormant"],
  ["spawn_refused", "refused"],
  ["pinned", "pinned"],
  ["area_pinned", "pinned"],
  ["eliminated", "eliminated"],
  ["casualties", "fighting"],
  ["met", "fighting"],
  ["siege_began", "fighting"],
  ["changed_hands", "settlement"],
]);

export class FactList {
  /** @param {Facts} facts */
  constructor(facts) {
    this.facts = facts;
    this.list = byId("facts", HTMLElement);
    this.found = facts.search("");
    /** How many rows the reader has paged from the present. */
    this.shift = 0;
    /** The fact whose causes and effects are shown, or -1. */
    this.open = -1;
    /** @type {import("./elements.js").Child} */
    this.kin = undefined;
    /** What the list last showed, and the row that it was last scrolled to. */
    this.shown = "";
    this.cursor = -1;
  }

  /** @param {string} query */
  search(query) {
    this.found = this.facts.search(query);
    this.shift = 0;
    this.shown = "";
    this.cursor = -1;
  }

  /** How many of the facts found have happened by a tick. @param {number} tick */
  past(tick) {
    return firstThat(0, this.found.length, (it) => this.facts.ticks[this.found[it]] > tick);
  }

  /** The tick of the nearest fact found that is later, or earlier. @param {number} tick @param {boolean} later @returns {number | undefined} */
  neighbour(tick, later) {
    return this.facts.ticks[this.found[later ? this.past(tick) : this.past(tick - 1) - 1]];
  }

  /** @param {number} pages */
  page(pages) {
    this.shift += pages * 2 * REACH;
    this.list.scrollTop = pages > 0 ? 0 : this.list.scrollHeight;
  }

  /** @param {number} fact */
  row(fact) {
    const { tick, n, kind, subject, fields, cause } = this.facts.get(fact);
    const mark = FACT_MARKS.get(kind);
    return element(
      "button",
      { class: "fact", "data-fact": String(fact), title: fields },
      element("time", { title: showTime(tick) }, showRoughly(tick)),
      element("span", { class: "what" }, mark && icon(mark), element("b", {}, kind), " ", subject),
      element("span", { class: "number" }, n),
      element("span", { class: "fields" }, fields),
      cause && element("span", { class: "number cause" }, `from ${cause}`),
    );
  }

  /** Shows a fact's chain of causes and its effects, or hides them again. @param {number} fact */
  toggle(fact) {
    const { facts } = this;
    this.open = this.open === fact ? -1 : fact;
    /** @type {import("./elements.js").Child[][]} */
    const [causes, effects] = [[], []];
    for (let code = facts.causes[fact]; code > 0 && causes.length < MOST_KIN;) {
      const cause = facts.find(code);
      causes.push(
        cause === undefined ? element("p", {}, `${Facts.numberOf(code)}, which is not on this page`) : this.row(cause),
      );
      code = cause === undefined ? 0 : facts.causes[cause];
    }
    for (let at = facts.causes.indexOf(facts.codes[fact], fact); at >= 0 && effects.length < MOST_KIN;) {
      effects.push(this.row(at));
      at = facts.causes.indexOf(facts.codes[fact], at + 1);
    }
    this.kin = element(
      "div",
      { class: "kin" },
      element("h3", {}, causes.length > 0 ? "Because of" : "No other fact caused it"),
      ...causes,
      effects.length > 0 && element("h3", {}, "It led to"),
      ...effects,
    );
  }

  /** @param {number} tick @param {boolean} scroll Whether to bring the present into view. */
  show(tick, scroll) {
    const [cursor, count] = [this.past(tick), this.found.length];
    if (scroll && cursor !== this.cursor) this.shift = 0;
    // While the reader works in the list, its rows stay where they are.
    if (!scroll && this.cursor >= 0) this.shift += this.cursor - cursor;
    const state = [cursor, this.shift, this.open].join();
    if (state === this.shown) return;
    const first = Math.max(0, Math.min(count - 2 * REACH, cursor + this.shift - REACH));
    const last = Math.min(count, first + 2 * REACH);
    const rows = this.found.slice(first, last).map((fact, index) => {
      const when = first + index < cursor - 1 ? "past" : first + index < cursor ? "past latest" : "future";
      const kin = fact === this.open && this.kin instanceof Node && this.kin.cloneNode(true);
      return element("li", { class: when }, this.row(fact), kin);
    });
    /** @param {string} act @param {number} more @param {string} word */
    const pager = (act, more, word) =>
      element("li", { class: "pager" }, more > 0 && element("button", { "data-act": act }, `${grouped(more)} ${word}`));
    patch(this.list, [pager("earlier", first, "earlier"), ...rows, pager("later", count - last, "later")]);
    const leftOut = this.facts.leftOut.map(([kind, more]) => `; ${grouped(more)} later ${kind} left out`).join("");
    const all = this.facts.count;
    byId("fact-count", HTMLElement).textContent =
      `${count < all ? `${grouped(count)} of ` : ""}${grouped(all)}${leftOut}`;

    const latest = this.list.querySelector(".latest");
    if (scroll && cursor !== this.cursor) {
      this.list.scrollTop = latest instanceof HTMLElement ? latest.offsetTop - 0.55 * this.list.clientHeight : 0;
    }
    this.shown = state;
    this.cursor = cursor;
  }
}
