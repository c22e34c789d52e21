// The screen before labeling begins: a file, its sheet, the label column and the classes.

import { column, field, fill, form, h, onChange, options, table } from "./dom.js";
import { change, report, request, state, update } from "./server.js";
import { _ } from "./words.js";

const MOST_BYTES = 200_000_000; // as the server has it; a larger file is not even sent

function dropZone(status) {
  async function upload(file) {
    if (!file) return;
    if (file.size > MOST_BYTES)
      return report(new Error(_("That file is over 200 MB; name it on the command line instead.")));
    update({ refusal: null });
    status.textContent = _("Reading it…");
    await request(`upload?name=${encodeURIComponent(file.name)}`, file).catch(report);
    status.textContent = "";
  }

  const picker = h("input", { type: "file", id: "file", onchange: () => upload(picker.files[0]) });
  const zone = h(
    "label",
    { class: "drop" },
    h("strong", {}, _("Drop a table here, or choose one")),
    h("span", { class: "hint" }, _("Excel, CSV, Parquet or JSON. It stays on this machine.")),
    picker,
  );
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    if (zone.isConnected) upload(event.dataTransfer.files[0]);
  });
  return zone;
}

function preview({ columns, rows }) {
  const line = (cells) =>
    h(
      "tr",
      {},
      cells.map((text) => h("td", { dir: "auto" }, h("div", {}, text))),
    );
  const attributes = {
    class: "grid-frame",
    tabindex: 0,
    role: "region",
    "aria-label": _("The first rows"),
  };
  return h(
    "div",
    attributes,
    table(
      columns.map((name) => column(name)),
      rows.map(line),
    ),
  );
}

function settings({ columns, sheets, sheet }, label) {
  const onchange = ({ target }) => change("choose", { options: { sheet: target.value } });
  const sheetMenu = h(
    "select",
    { id: "sheet", "data-key": "sheet", onchange },
    options(
      sheets.map((name) => [name, name]),
      sheet,
    ),
  );
  const existing = h(
    "select",
    { id: "column" },
    options([["", _("A new column")], ...columns.map((name) => [name, name])], label),
  );
  const name = h("input", {
    type: "text",
    id: "name",
    value: columns.includes(label) ? _("label") : (label ?? _("label")),
  });
  const task = h(
    "select",
    { id: "task" },
    options([
      ["", _("Find out")],
      ["classification", _("Classes")],
      ["regression", _("Amounts")],
    ]),
  );
  const classes = h("textarea", { id: "classes", rows: 3 });
  const nameField = field(_("Its name"), name);
  const classesField = field(_("Classes, one a line; you can add more later"), classes);

  const showWhatApplies = () => {
    nameField.hidden = Boolean(existing.value);
    classesField.hidden = task.value === "regression";
  };
  const begin = () => {
    const names = classes.value.split("\n").filter((text) => text.trim());
    const kind = task.value || (names.length ? "classification" : null);
    change("begin", { label: existing.value || name.value, task: kind, classes: names });
  };
  showWhatApplies();
  return form(
    { class: "settings", onchange: showWhatApplies },
    begin,
    h(
      "div",
      { class: "filters" },
      sheets.length > 1 && field(_("Sheet"), sheetMenu),
      field(_("Column to label"), existing),
      nameField,
      field(_("The labels are"), task),
    ),
    classesField,
    h("button", { class: "primary", id: "begin" }, _("Start labeling")),
  );
}

function choice({ question, answers }) {
  const button = ([text, chosen]) =>
    h("button", { type: "button", onclick: () => change("choose", { options: chosen }) }, text);
  return h(
    "fieldset",
    { class: "card", id: "choice" },
    h("legend", {}, question),
    h("div", { class: "inline" }, answers.map(button)),
  );
}

export function startScreen() {
  const status = h("p", { class: "hint", role: "status" });
  const others = h("div", { class: "inline" });
  const chosen = h("div", {});
  const question = h("div", {});
  const intro = h(
    "p",
    {},
    _("Label a few rows. fewlabel fills in the rest, and tells you when you can stop."),
  );
  const element = h(
    "section",
    { class: "start" },
    h("h2", {}, _("Start with a table")),
    intro,
    dropZone(status),
    others,
    status,
    chosen,
    question,
  );

  const drawOthers = onChange((unfinished) => {
    const button = (text, ...action) =>
      h("button", { type: "button", onclick: () => change(...action) }, text);
    const resume = ({ key, file }) => button(_("Go on with {file}", { file }), "resume", { key });
    fill(others, unfinished.map(resume), button(_("Try it on made-up tickets"), "demo"));
  });
  const drawChosen = onChange((file, found) => {
    fill(
      chosen,
      file && h("h3", {}, file),
      found && [preview(found), settings(found, state.view.start.label)],
    );
  });
  const drawQuestion = onChange((open) => {
    fill(question, open && choice(open));
    question.querySelector("button")?.focus();
  });
  const drawBusy = onChange((isBusy) => fill(status, isBusy && _("Reading it…")));

  function draw(start) {
    drawOthers(start.unfinished);
    drawChosen(start.file, start.preview);
    drawQuestion(start.choice);
    drawBusy(state.pending.length > 0);
  }

  return { element, draw };
}
