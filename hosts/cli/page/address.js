// What outlives the page: the view in its address, so that a link leads to the same sight, and the theme.

import { FAMILIES } from "./elements.js";
import { readTime, showTime } from "./text.js";

/** Browsers limit how often an address may change. */
const ADDRESS_EVERY = 350;
const THEME = "farfield-theme";

export class Address {
  /** @param {import("./page.js").Page} page */
  constructor(page) {
    this.page = page;
    this.isDue = false;
    /** The address as it was last read or written. Any other has been typed, and is about to be read. */
    this.known = location.hash;
  }

  write() {
    if (this.isDue) return;
    this.isDue = true;
    setTimeout(() => {
      this.isDue = false;
      if (location.hash !== this.known) return;
      const { tick, selected, facts, map, plots, following, recording } = this.page;
      const { x, z, scale } = map.camera;
      const given = new URLSearchParams({ t: showTime(tick), ...(selected && { [selected.family]: selected.name }) });
      const others = {
        q: facts.query,
        view: [x / 1000, z / 1000, scale * 1000].map((it) => Number(it.toPrecision(8))).join("_"),
        location: this.page.locations.length > 1 && map.location,
        plot: plots.tabs.length > 1 && plots.tab,
        span:
          plots.window[1] - plots.window[0] < recording.until - recording.from && plots.window.map(showTime).join("_"),
        follow: following && "yes",
      };
      for (const [key, value] of Object.entries(others)) if (value) given.set(key, value);
      history.replaceState(null, "", `#${given}`);
      this.known = location.hash;
    }, ADDRESS_EVERY);
  }

  /** Goes to the view in the address, and says whether that names a time. */
  read() {
    const [{ page }, given] = [this, new URLSearchParams(location.hash.slice(1))];
    this.known = location.hash;
    const family = FAMILIES.find((it) => given.has(it));
    page.seek(readTime(given.get("t") ?? ""));
    page.select(family && { family, name: given.get(family) ?? "" }, true);
    page.following = given.has("follow") && family !== undefined;
    page.facts.search(given.get("q") ?? "");
    const place = page.locations.find((it) => it === given.get("location"));
    if (place) page.place.value = page.map.location = place;
    const [x, z, scale] = (given.get("view") ?? "").split("_").map(Number);
    if (Math.abs(x) < 1e12 && Math.abs(z) < 1e12 && scale >= 1e-7 && scale <= 100)
      page.map.camera = { x: x * 1000, z: z * 1000, scale: scale / 1000 };
    const [from, to] = (given.get("span") ?? "").split("_").map(readTime);
    if (from !== undefined && to !== undefined) page.plots.frame(to - from, from, 0);
    page.plots.show(given.get("plot"));
    return given.has("t");
  }

  /** @param {string} theme */
  keepTheme(theme) {
    try {
      localStorage.setItem(THEME, theme);
    } catch {
      // A browser that blocks storage forgets it.
    }
  }

  recallTheme() {
    try {
      const theme = localStorage.getItem(THEME);
      if (theme) document.documentElement.dataset.theme = theme;
    } catch {
      // Likewise.
    }
  }
}
