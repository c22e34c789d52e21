// The screen on which classes are added, described, renamed, merged and deleted.

import { column, fill, form, h, onChange, table } from "./dom.js";
import { change, state } from "./server.js";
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
    { class: "classes-screen" },
    h("h2", {}, _("Classes")),
    h(
      "p",
      { class: "hint" },
      _(
        "Give a class the name of another to merge them. Deleting one makes its rows blank. Both can be undone.",
      ),
    ),
    h(
      "p",
      { class: "hint" },
      _(
        "A description, or keywords with semicolons between them, helps most while labels are few.",
      ),
    ),
    list,
    form({ class: "inline" }, add, input, h("button", { class: "primary" }, _("Add")), undo),
  );

  /** The two fields of one class. Leaving either saves both. */
  function hints({ name, description, keywords }, position) {
    const save = () =>
      change("describe-class", { name, description: fields[0].value, keywords: fields[1].value });
    const texts = [
      [_("Description of {name}", { name }), description, _("Description")],
      [_("Keywords of {name}", { name }), keywords.join("; "), _("Keywords")],
    ];
    const fields = texts.map(([label, value, placeholder], at) =>
      h("input", {
        type: "text",
        value,
        placeholder,
        "aria-label": label,
        "data-key": `${at} ${position}`,
        onchange: save,
      }),
    );
    return h("td", { class: "hints" }, fields);
  }

  function row(one, position) {
    const { name, n_labels } = one;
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
      hints(one, position),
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

  // It is not drawn again for a description, which would wipe what is being typed beside it.
  const drawList = onChange(() => {
    const { classes } = state.view.labeling;
    const header = [
      column(_("Class")),
      column(_("Description and keywords")),
      column(_("Labels"), { class: "number" }),
      h("td"),
    ];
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

  let nVisits = 0;
  function draw(labeling, isNew) {
    if (isNew) nVisits += 1;
    undo.disabled = labeling.recent.length === 0;
    drawList(
      labeling.classes.map(({ name, n_labels }) => ({ name, n_labels })),
      nVisits,
    );
  }

  return { element, draw };
}
