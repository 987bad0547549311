// The list of facts: a window on those that match the search, which keeps to the present tick.

import { byId, element, patch } from "./elements.js";
import { icon } from "./symbols.js";
import { grouped, showRoughly, showTime } from "./text.js";

/** The rows on each side of the present. */
const REACH = 30;
/** How many causes or effects are listed at first, and how many times more each click lists. */
const [FIRST_KIN, MORE_KIN] = [12, 10];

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
  ["road_closed", "closure"],
]);

/** A button that goes to a fact. @param {import("./history.js").Facts} facts @param {number | string} fact */
export function factRow(facts, fact) {
  if (typeof fact === "string") return element("p", {}, `${fact}, which is not on this page`);
  const { tick, n, kind, subject, fields, cause } = facts.get(fact);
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

export class FactList {
  /** @param {import("./history.js").Facts} facts */
  constructor(facts) {
    this.facts = facts;
    this.list = byId("facts", HTMLElement);
    this.query = "";
    this.found = facts.search("");
    /** How many rows the reader has paged from the present. */
    this.shift = 0;
    /** The fact that was last stepped to or clicked, and the one whose causes and effects are shown, or -1. */
    this.current = -1;
    this.open = -1;
    this.mostKin = FIRST_KIN;
    /** Whether the current fact is still to be brought into view. */
    this.reveal = false;
    /** What the list last showed, and the row that it was last scrolled to. */
    this.shown = "";
    this.cursor = -1;
  }

  /** @param {string} query */
  search(query) {
    this.query = byId("search", HTMLInputElement).value = query;
    this.found = this.facts.search(query);
    this.shift = 0;
    this.shown = "";
    this.cursor = -1;
  }

  /** The fact found after the current one, or else after a tick; or before. @param {number} tick @param {boolean} later @returns {number | undefined} */
  neighbour(tick, later) {
    const at = this.facts.ticks[this.current] === tick ? this.found.indexOf(this.current) : -1;
    if (at >= 0) return this.found[later ? at + 1 : at - 1];
    return this.found[later ? this.facts.past(this.found, tick) : this.facts.past(this.found, tick - 1) - 1];
  }

  /** @param {number} pages */
  page(pages) {
    this.shift += pages * 2 * REACH;
    this.list.scrollTop = pages > 0 ? 0 : this.list.scrollHeight;
  }

  /** Brings a fact into view, with or without its causes and effects. @param {number} fact @param {boolean} isOpen */
  go(fact, isOpen) {
    if (!this.found.includes(fact)) this.search("");
    [this.current, this.open, this.mostKin, this.reveal] = [fact, isOpen ? fact : -1, FIRST_KIN, true];
  }

  more() {
    this.mostKin *= MORE_KIN;
  }

  kin() {
    const [causes, effects] = [this.facts.chain(this.open), this.facts.effects(this.open)];
    const rows = (/** @type {(number | string)[]} */ all) => [
      ...all.slice(0, this.mostKin).map((fact) => factRow(this.facts, fact)),
      all.length > this.mostKin &&
        element("button", { class: "more", "data-act": "more-kin" }, `${grouped(all.length - this.mostKin)} more`),
    ];
    return element(
      "div",
      { class: "kin" },
      element("h3", {}, causes.length > 0 ? "Because of" : "No other fact caused it"),
      ...rows(causes),
      effects.length > 0 && element("h3", {}, `It led to · ${grouped(effects.length)}`),
      ...rows(effects),
    );
  }

  /** @param {number} tick @param {boolean} scroll Whether to bring the present into view. */
  show(tick, scroll) {
    const [cursor, count] = [this.facts.past(this.found, tick), this.found.length];
    if (scroll && cursor !== this.cursor) this.shift = 0;
    // While the reader works in the list, its rows stay where they are.
    if (!scroll && this.cursor >= 0) this.shift += this.cursor - cursor;
    if (this.reveal) this.shift = this.found.indexOf(this.current) - cursor;
    const state = [cursor, this.shift, this.open, this.current, this.mostKin].join();
    if (state === this.shown && !this.reveal) return;
    const first = Math.max(0, Math.min(count - 2 * REACH, cursor + this.shift - REACH));
    const last = Math.min(count, first + 2 * REACH);
    const rows = this.found.slice(first, last).map((fact, index) => {
      const when = first + index < cursor - 1 ? "past" : first + index < cursor ? "past latest" : "future";
      const own = { class: fact === this.current ? `${when} current` : when };
      return element("li", own, factRow(this.facts, fact), fact === this.open && this.kin());
    });
    /** @param {string} act @param {number} more @param {string} word */
    const pager = (act, more, word) =>
      element("li", { class: "pager" }, more > 0 && element("button", { "data-act": act }, `${grouped(more)} ${word}`));
    const none =
      count === 0 &&
      element(
        "li",
        { class: "none", role: "status" },
        this.query ? `No fact matches “${this.query}”.` : "There are no facts.",
      );
    patch(this.list, [pager("earlier", first, "earlier"), ...rows, none, pager("later", count - last, "later")]);
    const leftOut = this.facts.leftOut.map(([kind, more]) => `; ${grouped(more)} later ${kind} left out`).join("");
    const all = this.facts.count;
    byId("fact-count", HTMLElement).textContent =
      `${count < all ? `${grouped(count)} of ` : ""}${grouped(all)}${leftOut}`;

    const row = this.list.querySelector(this.reveal ? ".current" : ".latest");
    if (this.reveal || (scroll && cursor !== this.cursor)) {
      const above = this.reveal && this.open >= 0 ? 0 : 0.45 * this.list.clientHeight;
      this.list.scrollTop = row instanceof HTMLElement ? row.offsetTop - above : 0;
    }
    [this.shown, this.cursor, this.reveal] = [state, cursor, false];
  }
}
