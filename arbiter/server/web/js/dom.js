// Building elements. Strings only ever become text nodes, so no name or engine output can turn into markup.

/** @typedef {Node | string | number | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, unknown>} [attributes] A string is the class. A function is a handler, as `onclick`.
 * @param {...(Child | Child[])} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(typeof attributes === "string" ? { class: attributes } : attributes)) {
    if (typeof value === "function") Object.assign(element, { [name]: value });
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...nodes(children));
  return element;
}

/**
 * Give an element new content, changing only what differs, so that focus, selection and a click under way survive.
 * Of handlers, only `onclick` is carried over.
 * @param {Element} parent
 * @param {...(Child | Child[])} children
 */
export function render(parent, ...children) {
  nodes(children).reduce((/** @type {ChildNode | null} */ old, node) => {
    const next = old?.nextSibling ?? null;
    if (!old) parent.append(node);
    else if (old.nodeName !== node.nodeName) old.replaceWith(node);
    else if (old instanceof Element && node instanceof Element) patch(old, node);
    else if (old.nodeValue !== node.nodeValue) old.nodeValue = node.nodeValue;
    return next;
  }, parent.firstChild);
  const count = children.flat().filter(isShown).length;
  while (parent.childNodes.length > count) parent.lastChild?.remove();
}

/** @param {Element} old @param {Element} fresh */
function patch(old, fresh) {
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  if (old instanceof HTMLElement && fresh instanceof HTMLElement) old.onclick = fresh.onclick;
  render(old, [...fresh.childNodes]);
}

/** @param {Child} child */
const isShown = (child) => child !== false && child != null && child !== "";

/** @param {(Child | Child[])[]} children */
function nodes(children) {
  const shown = children.flat().filter(isShown);
  return shown.map((child) => (child instanceof Node ? child : document.createTextNode(String(child))));
}

const ICONS = {
  first: "M7 6v12M17 6l-6 6 6 6",
  back: "M15 6l-6 6 6 6",
  forward: "M9 6l6 6-6 6",
  last: "M17 6v12M7 6l6 6-6 6",
  flip: "M8 19V5M4 9l4-4 4 4M16 5v14M12 15l4 4 4-4",
  leave: "M10 5H5v14h5M10 12h10M16 8l4 4-4 4",
  sound: "M4 10v4h4l5 4V6l-5 4zM17 9a4 4 0 0 1 0 6",
  mute: "M4 10v4h4l5 4V6l-5 4zM17 10l4 4M21 10l-4 4",
  download: "M12 4v11M7 10l5 5 5-5M5 20h14",
};

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

/** @param {Child | Child[]} label @param {() => unknown} onclick @param {Record<string, unknown>} [attributes] */
export const button = (label, onclick, attributes) => h("button", { type: "button", onclick, ...attributes }, label);

/** @param {string} title @param {...(Child | Child[])} children */
export const card = (title, ...children) => h("section", "card", h("h2", {}, title), ...children);

/** @param {string} label @param {...Child} control */
export const field = (label, ...control) => h("label", "field", h("span", {}, label), ...control);

/** @param {string[][]} choices Values and labels. @param {string | null} [chosen] */
export const options = (choices, chosen) =>
  choices.map(([value, label]) => h("option", { value, selected: value === chosen }, label));

/** @param {string} selector Of something in index.html. */
export const fixture = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

const titles = { alert: "", view: "" };

export function setTitle(view = "") {
  titles.view = view;
  const parts = new Set([titles.alert, view, "Chess Arbiter"].filter(Boolean));
  document.title = (titles.alert && "● ") + [...parts].join(" · ");
}

/** It stands before the title of every view. @param {string} alert */
export function setTitleAlert(alert) {
  titles.alert = alert;
  setTitle(titles.view);
}
