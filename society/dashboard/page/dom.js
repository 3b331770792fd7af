// Elements. Strings only ever become text nodes, so nothing from a journal can act as markup.

export function h(spec, attributes, ...children) {
  const [tag, ...classes] = spec.split(".");
  return filled(document.createElement(tag || "div"), { class: classes.join(" ") || null, ...attributes }, children);
}

export function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  const kept = children.flat(Infinity).filter((child) => child != null && child !== false && child !== "");
  element.replaceChildren(...kept.map((child) => (child instanceof Node ? child : plain(child))));
  return element;
}

// Control characters, and those that turn the direction of the text after them, are spelled out.
export function plain(text) {
  return String(text).replace(/(?!\n)[\p{Cc}\p{Bidi_Control}]/gu, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export const card = (title, ...children) => h("section.card", {}, title && h("h3", {}, title), children);
export const note = (...children) => h("p.faint", {}, children);
export const facts = (rows) => h("dl", {}, rows.filter(Boolean).map(([name, value]) => [h("dt", {}, name), h("dd", { "data-fact": name }, value)]));

export function table(headers, rows) {
  const line = (tag, cells) => h("tr", {}, cells.map((cell) => h(tag, {}, cell)));
  return h(".scrolls", {}, h("table", {}, h("thead", {}, line("th", headers)), h("tbody", {}, rows.map((row) => line("td", row)))));
}

// A live run draws a view again and again, and what the reader opened must stay open.
const unfolded = new Set();

export function folded(key, title, ...content) {
  const ontoggle = ({ target }) => (target.open ? unfolded.add(key) : unfolded.delete(key));
  return h("details", { open: unfolded.has(key), ontoggle }, h("summary", {}, title), content);
}
