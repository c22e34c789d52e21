// The whole table: search it, sort it, correct single rows, and label all that are found.

import { labelEditor } from "./answers.js";
import { image } from "./card.js";
import { column, field, fill, form, h, onChange, options, table } from "./dom.js";
import { ask, change, report, state } from "./server.js";
import { _, count, percent, typedNumber } from "./words.js";

const TYPING_MS = 150;

export function tableScreen() {
  const search = h("input", { type: "search", id: "search" });
  const byClass = h("select", { id: "by-class" });
  const sources = [
    ["", _("All")],
    ["given", _("Labeled")],
    ["predicted", _("Unlabeled")],
    ["novel", _("Unlike every class")],
    ["recheck", _("Looks wrong")],
  ];
  const bySource = h("select", { id: "by-source" }, options(sources));
  const bounds = [
    ["", _("All")],
    ["0 0.6", "≤ 60%"],
    ["0 0.8", "≤ 80%"],
    ["0.8 1", "≥ 80%"],
    ["0.95 1", "≥ 95%"],
  ];
  const byConfidence = h("select", { id: "by-confidence" }, options(bounds));
  const forClasses = [field(_("Class"), byClass), field(_("Confidence"), byConfidence)];
  const filters = form(
    { class: "filters", role: "search" },
    restart,
    field(_("Search"), search),
    field(_("Source"), bySource),
    forClasses,
  );
  const bulkLabel = h("input", {
    type: "text",
    id: "bulk-label",
    list: "class-names",
    required: true,
    autocomplete: "off",
    "aria-label": _("Label for the rows found"),
    placeholder: _("Label for the rows found"),
  });
  const names = h("datalist", { id: "class-names" });
  const bulkButton = h("button", { class: "primary", id: "bulk" });
  const undo = h("button", { type: "button", onclick: () => change("undo") }, _("Undo"));
  const bulk = form({ class: "inline" }, labelFound, bulkLabel, names, bulkButton, undo);
  const grid = h("div", {
    class: "grid-frame",
    tabindex: 0,
    role: "region",
    "aria-label": _("Table"),
  });
  const paging = h("div", { class: "bar" });
  const element = h("div", { class: "table-screen" }, filters, bulk, grid, paging);
  let order = { sort: null, descending: false };
  let offset = 0;
  let shown = null; // the query whose rows are in view, and what it found
  let nRequests = 0;
  let typing;

  function query() {
    const [lowest, highest] = byConfidence.value
      ? byConfidence.value.split(" ").map(Number)
      : [null, null];
    return {
      search: search.value,
      label: byClass.value || null,
      source: bySource.value || null,
      lowest,
      highest,
      ...order,
    };
  }

  async function load() {
    const [number, asked] = [++nRequests, query()];
    grid.setAttribute("aria-busy", "true");
    try {
      const found = await ask("rows", { query: asked, offset });
      if (number !== nRequests) return;
      shown = { query: asked, found };
      offset = found.offset;
      const { shown: columns, classes } = state.view.labeling;
      drawRows(
        found,
        asked,
        columns,
        classes.map(({ name }) => name),
      );
    } catch (error) {
      report(error);
    }
    grid.removeAttribute("aria-busy");
  }

  function restart() {
    offset = 0;
    load();
  }

  async function labelFound() {
    const label = state.view.labeling.has_classes ? bulkLabel.value : typedNumber(bulkLabel.value);
    if (label === null) return report(new Error(_("Type a number, such as 12.5.")));
    if (await change("label-found", { query: shown.query, label, expected: shown.found.to_label }))
      bulkLabel.value = "";
  }

  function sortable(text, sort) {
    const isSorted = order.sort === sort;
    const onclick = () => {
      order = { sort, descending: isSorted && !order.descending };
      restart();
    };
    const direction = isSorted && (order.descending ? "descending" : "ascending");
    return column(h("button", { type: "button", "data-key": `sort ${sort}`, onclick }, text), {
      "aria-sort": direction,
    });
  }

  function guess(row) {
    if (row.expected && row.is_given)
      return h("span", { class: "warning" }, _("Rather {label}?", { label: row.expected }));
    return row.is_given ? "" : row.label;
  }

  function line(labeling, row, positions) {
    const save = (label) => change("answer", { row: row.row, label });
    const editor = labelEditor(labeling, { ...row, label: row.is_given ? row.label : null }, save);
    return h(
      "tr",
      {},
      h("th", { scope: "row", class: "number" }, count(row.number)),
      h("td", {}, editor),
      h("td", {}, guess(row)),
      labeling.has_classes &&
        h("td", { class: "number" }, row.confidence === null ? "" : percent(row.confidence)),
      positions.map((position) => {
        const text = row.cells[position];
        if (labeling.columns[position] === labeling.image_column)
          return h("td", {}, image(row.row, text, true));
        return h("td", { dir: "auto" }, h("div", { title: text }, text));
      }),
    );
  }

  function pageButton(text, to, disabled) {
    const onclick = () => {
      offset = to;
      load();
    };
    return h("button", { type: "button", "data-key": text, disabled, onclick }, text);
  }

  const drawRows = onChange((found, asked, columns) => {
    const { labeling } = state.view;
    const positions = columns.map((name) => labeling.columns.indexOf(name));
    const header = [
      sortable(_("Row"), null),
      sortable(_("Your label"), "label"),
      column(_("Our guess")),
      labeling.has_classes && sortable(_("Confidence"), "confidence"),
      positions.map((position) => sortable(labeling.columns[position], position)),
    ];
    const lines = found.rows.map((row) => line(labeling, row, positions));
    fill(
      grid,
      lines.length ? table(header, lines) : h("p", { class: "empty" }, _("No row matches.")),
    );

    const [start, end] = [found.offset, found.offset + found.rows.length];
    const range = {
      first: count(Math.min(start + 1, end)),
      last: count(end),
      total: count(found.total),
    };
    fill(
      paging,
      pageButton(_("Previous"), start - found.page_rows, start === 0),
      h("span", { role: "status", id: "found" }, _("{first} to {last} of {total}", range)),
      pageButton(_("Next"), end, end >= found.total),
    );
    const isNarrowed = asked.search.trim() || asked.label || asked.source || asked.highest;
    bulkButton.textContent = isNarrowed
      ? _("Label these ({count})", { count: count(found.to_label) })
      : _("Search first");
    bulkButton.disabled = !(isNarrowed && found.to_label);
  });

  const drawClasses = onChange((classes) => {
    const pairs = classes.map((name) => [name, name]);
    fill(byClass, options([["", _("All")], ...pairs], byClass.value));
    fill(names, options(pairs));
  });
  const reload = onChange(load);

  filters.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(restart, TYPING_MS);
  });
  addEventListener("recheck", () => {
    filters.reset();
    byClass.value = "";
    bySource.value = "recheck";
    restart();
  });

  function draw(labeling, isNew) {
    for (const control of forClasses) control.hidden = !labeling.has_classes;
    undo.disabled = labeling.recent.length === 0;
    drawClasses(labeling.classes.map(({ name }) => name));
    reload(state.view.version);
    if (isNew) search.focus();
  }

  return { element, draw };
}
