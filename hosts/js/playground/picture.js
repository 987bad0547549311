// Draws the island, and turns pixels into metres.

/** @typedef {{ properties: Record<string, string>, geometry: { coordinates: number[][] } }} Road */

/** @type {Record<string, string>} */
const SIDES = { west: "series-0", east: "series-3" };

export class Picture {
  /** @param {HTMLCanvasElement} canvas @param {Road[]} roads */
  constructor(canvas, roads) {
    this.canvas = canvas;
    this.roads = roads;
    const points = roads.flatMap((road) => road.geometry.coordinates);
    const [xs, zs] = [0, 1].map((axis) => points.map((point) => point[axis]));
    this.size = [xs, zs].map((all) => Math.max(...all) - Math.min(...all));
    this.middle = [xs, zs].map((all) => (Math.max(...all) + Math.min(...all)) / 2);
  }

  /** Pixels to a metre. */
  get scale() {
    return 0.86 * Math.min(this.canvas.clientWidth / this.size[0], this.canvas.clientHeight / this.size[1]);
  }

  /** @param {number} x @param {number} z @returns {[number, number]} */
  pixel(x, z) {
    const { clientWidth, clientHeight } = this.canvas;
    return [clientWidth / 2 + (x - this.middle[0]) * this.scale, clientHeight / 2 - (z - this.middle[1]) * this.scale];
  }

  /** @param {{ offsetX: number, offsetY: number }} event @returns {import("./game.js").Spot} */
  spot({ offsetX, offsetY }) {
    const [x, y] = this.pixel(0, 0);
    return [(offsetX - x) / this.scale, (y - offsetY) / this.scale];
  }

  /** @param {import("./game.js").Game} game @param {number} now */
  draw(game, now) {
    const { canvas, scale } = this;
    [canvas.width, canvas.height] = [canvas.clientWidth * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    context.scale(devicePixelRatio, devicePixelRatio);
    context.lineJoin = "round";
    /** @type {Map<string, string>} */
    const inks = new Map();
    /** @param {string} colour A name of the theme. @param {number} width @param {number[]} dashes */
    const pen = (colour, width = 1.5, dashes = []) => {
      if (!inks.has(colour)) {
        canvas.style.color = `var(--${colour})`;
        inks.set(colour, getComputedStyle(canvas).color);
      }
      context.strokeStyle = context.fillStyle = inks.get(colour) ?? "";
      context.lineWidth = width;
      context.setLineDash(dashes);
      context.beginPath();
    };
    /** @param {number[]} at In pixels. @param {number} radius @param {number} fill Its opacity. */
    const ring = ([x, y], radius, fill = 0) => {
      context.beginPath();
      context.arc(x, y, radius, 0, 2 * Math.PI);
      context.stroke();
      context.save();
      context.globalAlpha *= fill;
      context.fill();
      context.restore();
    };
    const pixel = (/** @type {ArrayLike<number>} */ at) => this.pixel(at[0], at[at.length - 1]);
    const line = (/** @type {number[][]} */ points) => {
      for (const point of points) context.lineTo(...pixel(point));
      context.stroke();
    };

    pen("zone", 1);
    for (const zone of game.zones) ring(pixel(zone.at), zone.radius_m * scale, 0.06);
    for (const { properties, geometry } of this.roads) {
      const name = properties.highway ?? properties.class;
      pen(name === "main_road" ? "main-road" : "road", name === "main_road" ? 3 : 1.5, name === "track" ? [3, 4] : []);
      line(geometry.coordinates);
    }
    pen("observer", 1.2);
    ring(pixel(game.player), game.bands[0] * scale, 0.07);
    pen("observer", 1, [6, 5]);
    ring(pixel(game.player), game.bands[1] * scale);

    const { ids, positions, physical, eliminated } = game.world.forceTable();
    const fighting = new Set(
      game.world.query("fights").flatMap((/** @type {{ forces: object }} */ it) => Object.keys(it.forces)),
    );
    for (const [row, id] of ids.entries()) {
      if (eliminated[row]) continue;
      const [at, flash] = [pixel(positions.subarray(3 * row, 3 * row + 3)), game.flash(id, now)];
      if (id === game.selected) {
        pen("chosen", 2);
        line([[...positions.subarray(3 * row, 3 * row + 3)], ...game.world.query("remaining_route", id)]);
        ring(at, 11);
      }
      pen("fighting");
      if (fighting.has(id)) ring(at, 8, 0.3);
      pen(
        physical[row] ? "physical" : game.refused.has(id) ? "refused" : (SIDES[game.sides.get(id) ?? ""] ?? "dormant"),
      );
      if (physical[row]) context.fillRect(at[0] - 4.5, at[1] - 4.5, 9, 9);
      else ring(at, game.refused.has(id) ? 4 : 2.8, Number(game.refused.has(id)));
      context.globalAlpha = Math.max(0, 1 - flash);
      if (flash < 1) ring(at, 5 + 18 * (physical[row] ? flash : 1 - flash));
      context.globalAlpha = 1;
    }

    for (const closure of game.world.query("closures")) {
      const [x, y] = pixel(closure.at);
      pen("closure");
      ring([x, y], 7, 1);
      pen("paper");
      context.fillRect(x - 4.5, y - 1.25, 9, 2.5);
    }
    context.font = "600 12px system-ui, sans-serif";
    for (const { id, at } of [...game.places, { id: "you", at: game.player }]) {
      const [x, y] = pixel(at);
      pen("paper", 3);
      context.strokeText(id, x + 11, y - 9);
      pen("text");
      context.fillText(id, x + 11, y - 9);
    }
    const [x, y] = pixel(game.player);
    pen("observer");
    context.fill(new Path2D(`M${x} ${y - 10}l10 10-10 10-10-10z`));
  }
}
