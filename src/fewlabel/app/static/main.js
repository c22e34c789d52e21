// The frame of the page: its header, its banner, and the screen that is in view.

import { classesScreen } from "./classes.js";
import { fill, h, onChange } from "./dom.js";
import { finishScreen } from "./finish.js";
import { labelScreen } from "./label.js";
import { change, follow, isReachable, request, state, update } from "./server.js";
import { standingPanel } from "./standing.js";
import { startScreen } from "./start.js";
import { tableScreen } from "./table.js";
import { totalsScreen } from "./totals.js";
import { _, learnPhrases } from "./words.js";

learnPhrases(await (await request("phrases")).json());

const start = startScreen();
const standing = standingPanel();
const screens = {
  label: { title: _("Label"), ...labelScreen() },
  table: { title: _("Table"), ...tableScreen() },
  classes: { title: _("Classes"), ...classesScreen() },
  totals: { title: _("Totals"), ...totalsScreen() },
  finish: { title: _("Finish"), ...finishScreen() },
};
const subject = h("p", { class: "subject" });
const navigation = h("nav", { "aria-label": _("Screens") });
const saved = h("p", { class: "saved", id: "saved" });
const banner = h("div", { role: "alert" });
const main = h("main", {}, h("p", { class: "empty" }, _("Loading…")));
const body = h("div", { class: "body" }, main);
fill(
  document.body,
  h("header", {}, h("h1", {}, "fewlabel"), subject, navigation, saved),
  banner,
  body,
);

const drawHeader = onChange((file, label, names, current, canLeave) => {
  document.title = `${label} · ${file} · fewlabel`;
  const leave = h("button", { type: "button", onclick: () => change("leave") }, _("Change"));
  fill(subject, h("strong", {}, label), ` · ${file} `, canLeave && leave);
  const link = (name) => {
    const attributes = {
      href: `#${name}`,
      "data-key": name,
      "aria-current": name === current && "page",
    };
    return h("a", attributes, screens[name].title);
  };
  fill(navigation, names.map(link));
});

const drawBanner = onChange((lost, unstored, refusal, isUnsaved) => {
  const stopped = isUnsaved
    ? _("The server has stopped, and your last change is not saved. Run the same command to go on.")
    : _("The server has stopped. Your answers are saved; run the same command to go on.");
  const text = lost ? stopped : (unstored ?? refusal);
  const dismiss = h(
    "button",
    { type: "button", onclick: () => update({ refusal: null }) },
    _("Close"),
  );
  fill(
    banner,
    text && h("p", { class: "banner" }, h("span", {}, text), text === refusal && dismiss),
  );
});

function show(screen) {
  const isNew = main.firstChild !== screen.element;
  if (isNew) fill(main, screen.element);
  screen.draw(state.view.labeling ?? state.view.start, isNew);
}

function draw() {
  const { labeling } = state.view;
  drawBanner(state.lost, state.unstored, state.refusal, state.pending.length > 0);
  for (const part of [subject, navigation, saved, standing.element]) part.hidden = !labeling;
  if (state.view.start) show(start);
  if (!labeling) return;

  const names = Object.keys(screens).filter((name) => name !== "classes" || labeling.has_classes);
  const current = names.find((name) => location.hash === `#${name}`) ?? "label";
  drawHeader(labeling.file, labeling.label, names, current, labeling.can_leave);
  const unsaved = isReachable() ? _("Saving…") : _("Not saved");
  saved.textContent = state.pending.length ? unsaved : _("Saved");
  if (!standing.element.isConnected) body.append(standing.element);
  show(screens[current]);
  standing.draw(labeling);
}

addEventListener("hashchange", draw);
addEventListener("beforeunload", (event) => state.pending.length && event.preventDefault());
follow(draw);
