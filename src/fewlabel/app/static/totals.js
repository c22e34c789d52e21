// The screen that says how many rows of each class the whole table has, and each group of it.

import { column, fill, h, onChange, table } from "./dom.js";
import { _ } from "./words.js";

function figures({ header, rows }) {
  const line = ([name, ...cells]) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, name),
      cells.map((text) => h("td", {}, text)),
    );
  return table(
    header.map((text) => column(text)),
    rows.map(line),
  );
}

export function totalsScreen() {
  const body = h("div", { id: "totals" });
  const element = h("section", { class: "narrow" }, h("h2", {}, _("Totals")), body);

  const drawBody = onChange((sentences, tables) => {
    const waiting = h("p", { class: "empty" }, _("The totals appear with the first estimate."));
    const words = sentences.map((text) => h("p", {}, text));
    fill(body, words.length ? words : waiting, tables.map(figures));
  });

  return { element, draw: (labeling) => drawBody(labeling.about_totals, labeling.totals) };
}
