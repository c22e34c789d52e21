// The screen on which rows are labeled one at a time. The next row is always at hand already.

import { classControls, labelEditor, numberControls } from "./answers.js";
import { cells, columnMenu } from "./card.js";
import { fill, h, isComposing, onChange } from "./dom.js";
import { change, isReachable, state } from "./server.js";
import { _, count } from "./words.js";

export function labelScreen() {
  const reasons = {
    start: _("A typical row"),
    uncertain: _("The model is unsure of it"),
    random: _("Drawn at random, to check the accuracy"),
    skipped: _("Skipped earlier"),
  };
  const heading = h("h2", { id: "row" });
  const menu = columnMenu();
  const body = h("div", { class: "cells", "aria-live": "polite", tabindex: 0 });
  const why = h("p", { class: "hint", id: "why", dir: "auto" });
  const card = h(
    "section",
    { class: "card", "aria-labelledby": "row" },
    h("div", { class: "bar" }, heading, menu.element),
    body,
    why,
  );
  const answering = h("div", { class: "answering" });
  const button = (text, key, name, onclick) =>
    h(
      "button",
      { type: "button", "aria-keyshortcuts": name, onclick },
      h("kbd", { "aria-hidden": "true" }, key),
      text,
    );
  const undoButton = button(_("Undo"), "←", "ArrowLeft", undo);
  const skipButton = button(_("Skip"), "→", "ArrowRight", skip);
  const recent = h("ol", { class: "recent" });
  const element = h(
    "div",
    { class: "label-screen" },
    card,
    answering,
    h("div", { class: "bar" }, undoButton, skipButton),
    h("section", {}, h("h2", {}, _("Recent answers")), recent),
  );
  let controls;
  let hasClasses;
  let question = null;
  let undoing = null;

  function answer(label) {
    settle("answer", { label });
  }

  function skip() {
    settle("skip", {});
  }

  async function settle(action, fields) {
    controls.clear(); // now, since what is typed from here on is for the next row
    if (undoing) await undoing; // a key right after an undo is meant for the row that comes back
    if (!question || !isReachable()) return;
    const { row, kind } = question;
    question = null;
    change(action, { row, kind, ...fields });
  }

  function undo() {
    if (!isReachable()) return;
    controls.clear();
    const undone = change("undo").then((reply) => {
      if (undoing === undone) undoing = null;
      if (!reply?.again) return;
      question = reply.again;
      draw(state.view.labeling);
    });
    undoing = undone;
  }

  function nextQuestion(labeling) {
    const isPending = (row) => state.pending.some((entry) => entry.row === row);
    return labeling.queue.find(({ row }) => !isPending(row)) ?? null;
  }

  const drawCard = onChange((shown, columns, shownColumns, isWaiting) => {
    card.dataset.row = shown?.number ?? "";
    card.dataset.kind = shown?.kind ?? "";
    why.textContent = shown?.why ? _("Why {guess}: {why}", shown) : "";
    if (!shown) {
      fill(heading, isWaiting ? _("Saving…") : _("Every row has a label"));
      return fill(body, !isWaiting && h("a", { href: "#finish" }, _("Download the results")));
    }
    fill(
      heading,
      _("Row {number}", { number: count(shown.number) }),
      h("small", {}, reasons[shown.kind]),
    );
    fill(body, cells(shown, columns, shownColumns, state.view.labeling.image_column));
    body.scrollTop = 0;
  });

  let drawnRow = null;
  const drawControls = onChange((names, shown) => {
    const isNewRow = shown?.row !== drawnRow;
    drawnRow = shown?.row;
    answering.hidden = !shown;
    if (shown) controls.draw(names, shown);
    if (shown && isNewRow) controls.focus();
  });

  const drawRecent = onChange((steps) => {
    const { labeling } = state.view;
    const item = (step) => {
      if (step.row === undefined) return h("li", {}, h("span", { class: "hint" }, step.text));
      const save = (label) => {
        change("answer", { row: step.row, label });
        document.activeElement.blur(); // or the next keys would change this row again
        controls.focus();
      };
      const number = h("span", { class: "hint" }, count(step.number));
      return h(
        "li",
        {},
        number,
        h("span", { dir: "auto" }, step.text),
        labelEditor(labeling, step, save),
      );
    };
    fill(
      recent,
      steps.length
        ? steps.map(item)
        : h("li", { class: "hint" }, _("Nothing yet. Each answer is saved at once.")),
    );
  });

  function draw(labeling, isNew = false) {
    if (hasClasses !== labeling.has_classes) {
      hasClasses = labeling.has_classes;
      const firstAmount = (label) => settle("first-amount", { label });
      controls = hasClasses ? classControls(answer, firstAmount) : numberControls(answer);
      fill(answering, controls.element);
      drawnRow = null;
    }
    const isAnswered = (row) =>
      labeling.answered_row === row ||
      labeling.recent.some((step) => step.row === row && step.label !== null);
    const isAnsweredElsewhere = question && isAnswered(question.row); // in the table, or another tab
    if (isNew || isAnsweredElsewhere) {
      question = null;
      controls.clear();
    }
    question ??= nextQuestion(labeling);
    state.shownRow = question?.row ?? null;

    const names = labeling.classes.map(({ name }) => name);
    drawCard(question, labeling.columns, labeling.shown, !question && state.pending.length > 0);
    drawControls(names, question, hasClasses);
    drawRecent(labeling.recent, names);
    menu.draw(labeling.columns, labeling.shown);
    undoButton.disabled = !isReachable() || !(labeling.recent.length || state.pending.length);
    skipButton.disabled = !isReachable() || !question;
    answering.inert = !isReachable();
    if (isNew) controls.focus();
  }

  addEventListener("keydown", (event) => {
    if (!element.isConnected || isComposing(event) || event.repeat || event.altKey) return;
    const isInField = event.target.matches("select, input:not([type=checkbox])");
    const isInEmptyAnswer = event.target === controls.input && !controls.input.value;
    if (isInField && !isInEmptyAnswer) return;
    const hasModifier = event.ctrlKey || event.metaKey;
    if (hasModifier ? event.key === "z" : event.key === "ArrowLeft") undo();
    else if (hasModifier) return;
    else if (event.key === "ArrowRight") skip();
    else if (isInField || !controls.press(event.key)) return;
    event.preventDefault();
  });

  return { element, draw };
}
