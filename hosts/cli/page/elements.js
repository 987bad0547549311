// Building the page's elements. Text only ever becomes a text node, so no name can be markup.

/**
 * @typedef {(typeof FAMILIES)[number]} Family
 * @typedef {{ family: Family, name: string }} Choice A record, as the selection names it.
 * @typedef {Node | string | false | undefined} Child
 */

export const FAMILIES = /** @type {const} */ (["force", "settlement", "polity", "observer", "zone", "closure"]);

/** @template {Element} T @param {string} id @param {new () => T} type */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${id}`);
  return found;
}

/** @param {string} tag @param {Record<string, string>} attributes @param {Child[]} children */
export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

/** A button that selects a record. @param {Choice} choice @param {Child[]} children */
export function link({ family, name }, ...children) {
  return element(
    "button",
    { class: "link", "data-family": family, "data-name": name },
    ...(children.length > 0 ? children : [name]),
  );
}

/**
 * Gives an element these children, and keeps the nodes that it has where they fit. So focus, and a
 * click that has begun, outlive a frame.
 * @param {Node} parent @param {Child[]} children
 */
export function patch(parent, children) {
  const wanted = children
    .filter((child) => child !== false && child !== undefined)
    .map((it) => (it instanceof Node ? it : new Text(it)));
  for (const [index, child] of wanted.entries()) {
    const old = parent.childNodes[index];
    if (!old) parent.appendChild(child);
    else if (old.isEqualNode(child)) continue;
    else if (old instanceof Element && old.cloneNode().isEqualNode(child.cloneNode()))
      patch(old, [...child.childNodes]);
    else parent.replaceChild(child, old);
  }
  while (parent.childNodes.length > wanted.length) parent.lastChild?.remove();
}

/** A canvas's context, cleared, with one unit to a CSS pixel. @param {HTMLCanvasElement} canvas */
export function freshContext(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const pixels = [width, height].map((length) => Math.max(1, Math.round(length * devicePixelRatio)));
  if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) [canvas.width, canvas.height] = pixels;
  const context = canvas.getContext("2d");
  if (!context) throw new Error("this browser cannot draw");
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  context.font = "11px system-ui, sans-serif";
  context.lineJoin = context.lineCap = "round";
  return context;
}

/** @type {Map<string, string>} */
const inks = new Map();

/** A colour of the theme. @param {string} name */
export function ink(name) {
  let colour = inks.get(name);
  if (!colour) {
    // A custom property keeps both of its colours until something is painted with it.
    const probe = document.body.appendChild(element("i", {}));
    probe.style.color = `var(--${name})`;
    inks.set(name, (colour = getComputedStyle(probe).color));
    probe.remove();
  }
  return colour;
}

export function forgetInks() {
  inks.clear();
}
