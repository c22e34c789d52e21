// One row, set for reading, and the menu of the columns that are shown.

import { fill, h, onChange } from "./dom.js";
import { change, imageAddress } from "./server.js";
import { _ } from "./words.js";

const WIDE_CHARACTER = /[\u2e80-\ud7af\uff00-\uffef]/g;
const PROSE_WIDTH = 32;

const isProse = (text) => text.replace(WIDE_CHARACTER, "xx").length > PROSE_WIDTH;

/** The image of a row, or words that say that there is none. */
export function image(row, path, isSmall = false) {
  const onerror = () => element.replaceWith(h("p", { class: "hint" }, _("No readable image")));
  const src = imageAddress(row, isSmall);
  const loading = isSmall && "lazy";
  const element = h("img", { loading, src, alt: path ?? "", title: path, onerror });
  return element;
}

export function cells(question, columns, shown, imageColumn) {
  const pairs = columns
    .map((name, position) => [name, question.cells[position]])
    .filter(([name]) => shown.includes(name) && name !== imageColumn);
  const path = question.cells[columns.indexOf(imageColumn)];
  const prose = pairs.filter(([, text]) => text && (isProse(text) || pairs.length === 1));
  const facts = pairs.filter((pair) => !prose.includes(pair));
  const entry = ([name, text]) =>
    h("div", {}, h("dt", {}, name), h("dd", { dir: "auto" }, text ?? "–"));
  return [
    imageColumn && image(question.row, path),
    prose.length > 0 && h("dl", { class: "prose" }, prose.map(entry)),
    facts.length > 0 && h("dl", { class: "facts" }, facts.map(entry)),
  ];
}

export function columnMenu() {
  const list = h("div", { class: "menu", role: "group", "aria-label": _("Columns to show") });
  const element = h("details", {}, h("summary", {}, _("Columns")), list);
  list.addEventListener("change", () => {
    change("show", { columns: [...list.querySelectorAll(":checked")].map((box) => box.value) });
  });
  element.addEventListener(
    "keydown",
    (event) => event.key === "Escape" && element.removeAttribute("open"),
  );
  const draw = onChange((columns, shown) => {
    const box = (name) => {
      const attributes = {
        type: "checkbox",
        value: name,
        "data-key": name,
        checked: shown.includes(name),
      };
      return h("label", {}, h("input", attributes), name);
    };
    fill(list, columns.map(box));
  });
  return { element, draw };
}
