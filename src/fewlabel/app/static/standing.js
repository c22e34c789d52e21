// The panel that is always in view: how good the predictions are, and whether one can stop.

import { curve } from "./curve.js";
import { column, field, fill, h, onChange, options, table } from "./dom.js";
import { change } from "./server.js";
import { _, amount, count, percent } from "./words.js";

const GOALS = [0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99];

const sentence = (text) => h("p", {}, text);

export function standingPanel() {
  const busy = h("small", { id: "updating" });
  const estimate = h("div", { id: "estimate" });
  const goal = h("section", {});
  const classes = h("section", {});
  const notes = h("section", {});
  const title = h("h2", {}, _("Can I stop?"), busy);
  const element = h(
    "aside",
    { "aria-label": _("Can I stop?") },
    h("section", {}, title, estimate),
    goal,
    notes,
    classes,
  );

  const drawEstimate = onChange((points, sentences, hasClasses, wanted, isKnown) => {
    const [labels, value, low, high] = points.at(-1) ?? [];
    const worded = hasClasses ? percent : amount;
    estimate.dataset.labels = labels ?? "";
    const figure = isKnown && [
      h(
        "p",
        { class: "figure" },
        h("strong", {}, worded(value)),
        h(
          "span",
          {},
          hasClasses ? _("Accuracy") : _("RMSE"),
          h("br"),
          _("95% interval: {low} to {high}", { low: worded(low), high: worded(high) }),
        ),
      ),
      curve(points, hasClasses, wanted),
    ];
    const waiting = _(
      "Label a few rows. An estimate appears once eight of them were drawn at random.",
    );
    fill(estimate, figure, sentences.length ? sentences.map(sentence) : sentence(waiting));
  });

  const drawGoal = onChange((wanted, sentences, accepted, blanks) => {
    const values = [...new Set([...GOALS, wanted ?? GOALS[0]])].sort();
    const pairs = [
      ["", _("None")],
      ...values.map((share) => [share, `${+(100 * share).toFixed(2)}%`]),
    ];
    const onchange = ({ target }) => change("goal", { accuracy: Number(target.value) || null });
    const menu = h(
      "select",
      { id: "goal", "data-key": "goal", onchange },
      options(pairs, wanted ?? ""),
    );
    const counted =
      wanted &&
      accepted !== null &&
      _("Rows that reach it, with 90% certainty: {accepted} of {blanks}", {
        accepted: count(accepted),
        blanks: count(blanks),
      });
    fill(
      goal,
      field(_("Accuracy that I need"), menu),
      counted && [
        h("progress", { value: accepted, max: blanks || 1, "aria-label": counted }),
        h("p", { id: "accepted" }, h("strong", {}, counted)),
      ],
      wanted && sentences.map(sentence),
    );
  });

  const drawClasses = onChange((found) => {
    const number = (value) => h("td", { class: "number" }, count(value));
    const row = (one) =>
      h(
        "tr",
        {},
        h("th", { scope: "row" }, one.name),
        number(one.n_labels),
        number(one.n_predicted),
      );
    const header = [
      column(_("Class")),
      column(_("Labels"), { class: "number" }),
      column(_("Predicted rows"), { class: "number" }),
    ];
    fill(classes, found.length > 0 && table(header, found.map(row)));
  });

  const drawNotes = onChange((texts, nRecheck) => {
    const text = _("Labels that look wrong: {count}", { count: count(nRecheck) });
    const review = () => dispatchEvent(new Event("recheck"));
    const link = nRecheck > 0 && h("p", {}, h("a", { href: "#table", onclick: review }, text));
    fill(
      notes,
      link,
      texts.map((note) => h("p", { class: "note" }, note)),
    );
  });

  function draw(labeling) {
    busy.textContent = labeling.is_updating ? labeling.stage || _("Updating…") : "";
    const { curve: points, goal: wanted, has_classes: hasClasses } = labeling;
    drawEstimate(
      points,
      labeling.standing,
      hasClasses,
      wanted,
      labeling.has_estimate && points.length > 0,
    );
    if (hasClasses)
      drawGoal(wanted, labeling.toward_goal, labeling.n_accepted, labeling.n_predicted);
    drawClasses(labeling.classes);
    drawNotes(labeling.notes, labeling.n_recheck);
  }

  return { element, draw };
}
