// The plot under the map: agents against the budget, owners and wars, stocks or meters. It is drawn once, and a cursor moves over it.

import { byId, element, freshContext, ink, patch } from "./elements.js";
import { drawOwners, holdings } from "./owners.js";
import { allAt, stockOf } from "./recording.js";
import { grouped, roundInterval, roundNumber, showTime } from "./text.js";

const DASHES = [[], [7, 3], [1.5, 3], [9, 3, 1.5, 3], [3, 3], [14, 4]];
/** @type {Record<string, string>} */
const TABS = { agents: "Agents", owners: "Owners and wars", stocks: "Stocks", meters: "Meters" };
/** The room below a plot for its times. */
const AXIS = 16;

export class Plots {
  /** @param {import("./recording.js").Recording} recording */
  constructor(recording) {
    this.recording = recording;
    /** The ticks that the plots span. */
    this.window = [recording.from, recording.until];
    this.canvas = byId("plot", HTMLCanvasElement);
    /** Whose stocks or meters are plotted. @type {import("./elements.js").Choice | undefined} */
    this.selected = undefined;
    /** The goods or meters that are plotted. @type {string[]} */
    this.series = [];
    /** The one of them that is plotted, on a scale of its own. @type {string | undefined} */
    this.only = undefined;
    const hasStocks = recording.settlements.some((it) => it.phases.some((phase) => phase?.look.flows));
    const hasOwners = recording.polities.length > 0;
    this.hasStage =
      recording.observers.length > 0 || recording.stage.peak.some((it) => it > 0) || !(hasStocks || hasOwners);
    const has = {
      agents: this.hasStage,
      owners: hasOwners,
      stocks: hasStocks,
      meters: recording.meters.some((it) => it.size > 0),
    };
    /** The plots that this run has, and the one that is shown. */
    this.tabs = Object.entries(has).flatMap(([tab, isThere]) => (isThere ? tab : []));
    this.tab = this.tabs[0];
  }

  /** @param {string | null} tab */
  show(tab) {
    if (tab && this.tabs.includes(tab)) this.tab = tab;
    this.draw();
  }

  /** Turns to the plot that says most of a new selection. @param {import("./elements.js").Choice | undefined} choice */
  follow(choice) {
    const isNew = choice?.name !== this.selected?.name || choice?.family !== this.selected?.family;
    this.selected = choice;
    if (!isNew) return;
    const own = choice?.family === "settlement" ? "stocks" : choice?.family === "polity" ? "owners" : "";
    const meters = this.recording.metersOf(choice) && (this.tab === "meters" || !this.tabs.includes(own));
    this.show(meters ? "meters" : own);
  }

  /** How far across the plots a tick is, from 0 to 1. @param {number} tick */
  share(tick) {
    return (tick - this.window[0]) / Math.max(1, this.window[1] - this.window[0]);
  }

  /** @param {number} share */
  tickAt(share) {
    return Math.round(this.window[0] + Math.min(1, Math.max(0, share)) * (this.window[1] - this.window[0]));
  }

  /** Spans so many ticks, with this one at this share of the way. @param {number} ticks @param {number} tick @param {number} share */
  frame(ticks, tick, share) {
    const { from, until } = this.recording;
    const length = Math.min(until - from, Math.max(10_000, Math.round(ticks)));
    const start = Math.min(until - length, Math.max(from, Math.round(tick - share * length)));
    this.window = [start, start + length];
    this.draw();
  }

  /** Plots one good or meter alone, or all again. @param {string} good */
  single(good) {
    this.only = this.only === good ? undefined : good;
    this.draw();
  }

  draw() {
    const context = freshContext(this.canvas);
    if (this.tab === "agents") this.drawAgents(context);
    else if (this.tab === "owners") drawOwners(this, context);
    else this.drawSeries(context);
  }

  /** Draws the axes, and returns the height at which a value is. @param {CanvasRenderingContext2D} context @param {number} most @param {number} floor */
  axes(context, most, floor) {
    const { clientWidth: width, clientHeight: height } = context.canvas;
    const step = roundInterval(((this.window[1] - this.window[0]) * 80) / Math.max(1, width));
    for (let tick = Math.ceil(this.window[0] / step) * step; tick <= this.window[1]; tick += step) {
      const x = Math.round(this.share(tick) * width);
      context.fillStyle = ink("rule");
      context.fillRect(x, 0, 1, height - 4);
      context.fillStyle = ink("faint");
      if (x < width - 40) context.fillText(showTime(tick), x + 4, height - 4);
    }
    const y = (/** @type {number} */ value) => floor - (value / Math.max(1, most)) * (floor - 15);
    context.fillStyle = ink("rule");
    context.fillRect(0, floor, width, 1);
    return y;
  }

  /** @param {CanvasRenderingContext2D} context */
  drawAgents(context) {
    const { clientWidth: width, clientHeight: height } = context.canvas;
    const { stage } = this.recording;
    // A pixel may span many changes. It shows the most, so that no peak is lost.
    const columns = Array.from({ length: width }, (_, x) => {
      const [first, last] = [x, x + 1].map((edge) => this.recording.stageRow(this.tickAt(edge / width)));
      const most = (/** @type {Float64Array} */ counts) =>
        counts.subarray(first, last + 1).reduce((a, b) => Math.max(a, b), 0);
      return {
        agents: most(stage.agents),
        budget: most(stage.budget),
        waiting: most(stage.waiting),
        late: stage.late[last] > stage.late[first],
      };
    });
    const peak = (/** @type {"agents" | "budget" | "waiting"} */ key) => Math.max(0, ...columns.map((it) => it[key]));
    // A budget that is never near would flatten the plot.
    const most = Math.max(peak("agents"), Math.min(peak("budget"), 4 * peak("agents") || Infinity));
    const [floor, waiting] = [height - AXIS - 15, peak("waiting")];
    const y = this.axes(context, most, floor);

    for (const [x, column] of columns.entries()) {
      context.fillStyle = ink("physical");
      context.globalAlpha = 0.28;
      context.fillRect(x, y(column.agents), 1, floor - y(column.agents));
      context.globalAlpha = 1;
      context.fillStyle = ink("refused");
      if (column.waiting > 0) context.fillRect(x, floor + 2, 1, 3 + (9 * column.waiting) / waiting);
      context.fillStyle = ink("fighting");
      if (column.late) context.fillRect(x - 0.5, 2, 2, 7);
    }
    /** @param {"agents" | "budget"} key @param {string} colour @param {number[]} dashes */
    const steps = (key, colour, dashes) => {
      context.strokeStyle = ink(colour);
      context.setLineDash(dashes);
      context.beginPath();
      for (const [x, column] of columns.entries()) {
        context.lineTo(x, y(column[key]));
        context.lineTo(x + 1, y(column[key]));
      }
      context.stroke();
    };
    context.lineWidth = 1.3;
    steps("agents", "physical", []);
    steps("budget", "text", [5, 4]);
    context.setLineDash([]);
  }

  get settlement() {
    return this.selected?.family === "settlement" ? this.selected.name : undefined;
  }

  /** The selection's meters, or the units of each good in the plotted settlements. @param {number} tick */
  values(tick) {
    if (this.tab === "meters") return new Map(this.recording.metersOf(this.selected)?.at(tick)?.look.meters);
    /** @type {Map<string, number>} */
    const stocks = new Map();
    for (const { name, look } of allAt(this.recording.settlements, tick)) {
      for (const flow of name === (this.settlement ?? name) ? (look.flows ?? []) : []) {
        stocks.set(flow[0], (stocks.get(flow[0]) ?? 0) + stockOf(flow, tick));
      }
    }
    return stocks;
  }

  /** @param {CanvasRenderingContext2D} context */
  drawSeries(context) {
    const { clientWidth: width, clientHeight: height } = context.canvas;
    const count = Math.max(20, Math.min(width >> 1, Math.floor(40_000 / (this.recording.settlements.length + 1))));
    const samples = Array.from({ length: count + 1 }, (_, index) => this.values(this.tickAt(index / count)));
    /** @type {Map<string, number>} */
    const peaks = new Map();
    for (const [good, units] of samples.flatMap((it) => [...it]))
      peaks.set(good, Math.max(Math.abs(units), peaks.get(good) ?? 0));
    this.series = [...peaks]
      .sort((a, b) => b[1] - a[1])
      .slice(0, DASHES.length)
      .map(([good]) => good)
      .sort();
    if (this.only && !this.series.includes(this.only)) this.only = undefined;
    const peak = Math.max(1, ...this.series.map((good) => (good === (this.only ?? good) ? (peaks.get(good) ?? 0) : 0)));
    const step = roundNumber(peak / 10);
    const most = Math.ceil(peak / step) * step;
    // A meter may be below 0.
    const least = samples.some((it) => [...it.values()].some((value) => value < 0)) ? -most : 0;
    const above = this.axes(context, most - least, height - AXIS);
    const y = (/** @type {number} */ value) => above(value - least);
    context.fillRect(0, Math.round(y(0)), width, 1);
    context.fillRect(0, Math.round(y(most)), width, 1);
    context.fillStyle = ink("faint");
    context.fillText(grouped(most), 4, y(most) - 3);
    context.lineWidth = 1.5;
    for (const [series, good] of this.series.entries()) {
      if (good !== (this.only ?? good)) continue;
      context.strokeStyle = ink(`series-${series}`);
      context.setLineDash(DASHES[series]);
      context.beginPath();
      for (const [index, sample] of samples.entries())
        context.lineTo((index / count) * width, y(sample.get(good) ?? 0));
      context.stroke();
    }
    context.setLineDash([]);
  }

  /** The numbers beside the plots. @param {number} tick */
  showKeys(tick) {
    const [stage, row] = [this.recording.stage, this.recording.stageRow(tick)];
    /** @param {string} swatch @param {string} label @param {number} value */
    const entry = (swatch, label, value) =>
      element(
        "li",
        {},
        element("i", { class: `swatch ${swatch}` }),
        element("span", {}, label),
        element("b", {}, grouped(value)),
      );
    const [title, list] = [byId("plot-title", HTMLElement), byId("plot-key", HTMLElement)];
    const tab = (/** @type {string} */ name) =>
      element("button", { "data-plot": name, "aria-pressed": String(name === this.tab) }, TABS[name]);
    patch(byId("tabs", HTMLElement), this.tabs.length > 1 ? this.tabs.map(tab) : []);
    list.className = this.tab;
    if (this.tab === "agents") {
      patch(title, ["Agents and budget"]);
      return patch(list, [
        entry("agents", "agents", stage.agents[row]),
        entry("budget", "budget", stage.budget[row]),
        entry("waiting", "forces waiting", stage.waiting[row]),
        entry("late", "late spawns", stage.late[row]),
      ]);
    }
    if (this.tab === "owners") {
      const { unit, counts } = holdings(this.recording, tick);
      patch(title, [`${unit} held; wars below`]);
      return patch(
        list,
        this.recording.polityNames
          .slice(0, DASHES.length)
          .map((name, index) => entry(`owner-${index}`, name, counts.get(name) ?? 0)),
      );
    }
    const values = this.values(tick);
    const ofMeters = this.series.length > 0 ? `Meters of ${this.selected?.name}` : "Select a record with meters";
    patch(title, [this.tab === "meters" ? ofMeters : `Stock of ${this.settlement ?? "all settlements"}`]);
    const key = (/** @type {string} */ name, /** @type {number} */ series) => {
      const attributes = { "data-good": name, "aria-pressed": String(name === this.only), title: `Plot only ${name}` };
      return element(
        "li",
        {},
        element("button", attributes, ...entry(`series-${series}`, name, values.get(name) ?? 0).childNodes),
      );
    };
    patch(list, this.series.map(key));
  }
}
