// The screen on which classes are added, renamed, merged and deleted.

import { column, fill, form, h, onChange, table } from "./dom.js";
import { change } from "./server.js";
import { _, count } from "./words.js";

export function classesScreen() {
  const list = h("div", {});
  const input = h("input", {
    type: "text",
    id: "new-class",
    required: true,
    "aria-label": _("New class"),
    placeholder: _("New class"),
  });
  const add = async () => {
    if (await change("add-class", { name: input.value })) input.value = "";
  };
  const undo = h("button", { type: "button", onclick: () => change("undo") }, _("Undo"));
  const element = h(
    "section",
    { class: "narrow" },
    h("h2", {}, _("Classes")),
    h(
      "p",
      { class: "hint" },
      _(
        "Give a class the name of another to merge them. Deleting one makes its rows blank. All of this can be undone.",
      ),
    ),
    list,
    form({ class: "inline" }, add, input, h("button", { class: "primary" }, _("Add")), undo),
  );

  function row({ name, n_labels }, position) {
    const attributes = {
      type: "text",
      value: name,
      required: true,
      list: "merge-names",
      "data-key": `name ${position}`,
    };
    const newName = h("input", { ...attributes, "aria-label": _("Name of {name}", { name }) });
    const rename = () =>
      newName.value !== name && change("rename-class", { name, to: newName.value });
    const onclick = () => change("delete-class", { name });
    return h(
      "tr",
      {},
      h("td", {}, form({ class: "inline" }, rename, newName, h("button", {}, _("Rename")))),
      h("td", { class: "number" }, count(n_labels)),
      h(
        "td",
        { class: "number" },
        h(
          "button",
          { type: "button", "aria-label": _("Delete {name}", { name }), onclick },
          _("Delete"),
        ),
      ),
    );
  }

  const drawList = onChange((classes) => {
    const header = [column(_("Class")), column(_("Labels"), { class: "number" }), h("td")];
    const names = h(
      "datalist",
      { id: "merge-names" },
      classes.map(({ name }) => h("option", { value: name })),
    );
    fill(
      list,
      classes.length
        ? [table(header, classes.map(row)), names]
        : h("p", { class: "empty" }, _("No class yet.")),
    );
  });

  function draw(labeling) {
    undo.disabled = labeling.recent.length === 0;
    drawList(labeling.classes.map(({ name, n_labels }) => ({ name, n_labels })));
  }

  return { element, draw };
}
