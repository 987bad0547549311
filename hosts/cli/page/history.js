// The facts of a page, and the ways to find them.

import { firstThat } from "./geometry.js";

/** @typedef {{ leftOut: [string, number][], texts: string[], columns: number[][] }} PackedFacts */

/** Every fact, by its place in the order of events. */
export class Facts {
  /** @param {PackedFacts} packed */
  constructor({ leftOut, texts, columns: [steps, numbers, kinds, subjects, fields, causes, others] }) {
    this.leftOut = leftOut;
    this.texts = texts;
    this.kinds = kinds;
    this.subjects = subjects;
    this.fields = fields;
    this.others = others;
    /** @type {Map<string, number[]>} */
    this.stories = new Map();
    this.count = steps.length;
    this.ticks = new Float64Array(this.count);
    /** Twice its number, and 1 more in the presence layer; and the same for its cause, or 0. */
    this.codes = new Float64Array(this.count);
    this.causes = new Float64Array(this.count);
    /** The facts of each layer. @type {number[][]} */
    this.layers = [[], []];
    const last = [0, 1];
    for (let fact = 0, tick = 0; fact < this.count; fact++) {
      const [layer, causeLayer] = [numbers[fact] % 2, causes[fact] % 2];
      this.ticks[fact] = tick += steps[fact];
      this.codes[fact] = last[layer] += numbers[fact] - layer;
      if (causes[fact] >= 0) this.causes[fact] = last[causeLayer] - (causes[fact] - causeLayer);
      this.layers[layer].push(fact);
    }
  }

  /** As in `w17`. @param {number} code */
  static numberOf(code) {
    return "wp"[code % 2] + Math.floor(code / 2);
  }

  /** The fact with this code, if the page has it. @param {number} code */
  find(code) {
    const layer = this.layers[code % 2];
    const fact = layer[firstThat(0, layer.length, (it) => this.codes[layer[it]] >= code)];
    return this.codes[fact] === code ? fact : undefined;
  }

  /** @param {number} fact */
  get(fact) {
    const [kind, subject, fields] = [this.kinds, this.subjects, this.fields].map((column) => this.texts[column[fact]]);
    const cause = this.causes[fact] > 0 ? Facts.numberOf(this.causes[fact]) : undefined;
    return { tick: this.ticks[fact], n: Facts.numberOf(this.codes[fact]), kind, subject, fields, cause };
  }

  /** The facts about a record, and those that go to it or come from it. @param {string} name */
  about(name) {
    let story = this.stories.get(name);
    if (!story) {
      const text = this.texts.indexOf(name);
      story = [];
      for (let fact = 0; fact < this.count && text >= 0; fact++)
        if (this.subjects[fact] === text || this.others[fact] === text) story.push(fact);
      this.stories.set(name, story);
    }
    return story;
  }

  /** How many of these facts have happened by a tick. @param {number[]} facts @param {number} tick */
  past(facts, tick) {
    return firstThat(0, facts.length, (it) => this.ticks[facts[it]] > tick);
  }

  /** A fact's cause, the cause of that and so on. The last is a number as text if it is not on this page. @param {number} fact */
  chain(fact) {
    /** @type {(number | string)[]} */
    const causes = [];
    for (let code = this.causes[fact]; code > 0;) {
      const cause = this.find(code);
      causes.push(cause ?? Facts.numberOf(code));
      code = cause === undefined ? 0 : this.causes[cause];
    }
    return causes;
  }

  /** @param {number} fact */
  effects(fact) {
    const effects = [];
    for (let at = fact; (at = this.causes.indexOf(this.codes[fact], at + 1)) >= 0;) effects.push(at);
    return effects;
  }

  /**
   * The facts that have every word in their kind, subject or fields, or as their number. A word in
   * double quotes must be the whole subject or kind.
   * @param {string} query
   */
  search(query) {
    let found = Array.from({ length: this.count }, (_, fact) => fact);
    for (const [, whole, part] of query.toLowerCase().matchAll(/"((?:[^"]|"\S)+)"(?!\S)|(\S+)/g)) {
      const hits = Uint8Array.from(this.texts, (text) =>
        Number(whole ? text.toLowerCase() === whole : text.toLowerCase().includes(part)),
      );
      const code = /^[wp]\d+$/.test(part) ? 2 * Number(part.slice(1)) + Number(part[0] === "p") : -1;
      found = found.filter(
        (it) =>
          hits[this.kinds[it]] ||
          hits[this.subjects[it]] ||
          (!whole && hits[this.fields[it]]) ||
          this.codes[it] === code,
      );
    }
    return found;
  }
}
