// Building elements. Strings only ever become text, never markup.

const SVG = "http://www.w3.org/2000/svg";

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  fill(element, children);
  return element;
}

export function h(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS(SVG, tag), attributes, children);
}

/** Replace an element's children. A control with a `data-key` keeps the focus. */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  if (focused) element.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus();
}

/** A function that draws again only when its data differ, which leaves open menus alone. */
export function onChange(draw) {
  let last;
  return (...data) => {
    const now = JSON.stringify(data);
    if (now !== last) draw(...data);
    last = now;
  };
}

export function field(text, control) {
  return h("label", { class: "field" }, h("span", {}, text), control);
}

/** The options of a menu, from pairs of a value and its text. */
export function options(pairs, selected) {
  return pairs.map(([value, text]) => h("option", { value, selected: value === selected }, text));
}

export function form(attributes, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit(event);
  };
  return h("form", { ...attributes, onsubmit }, children);
}

export function table(header, rows, attributes = {}) {
  const head = h("thead", {}, h("tr", {}, header));
  return h("table", attributes, head, h("tbody", {}, rows));
}

export function column(text, attributes = {}) {
  return h("th", { scope: "col", ...attributes }, text);
}

/** Whether a key belongs to an input method, such as Pinyin, that is composing a word. */
export function isComposing(event) {
  return event.isComposing || event.keyCode === 229;
}
