// The controls with which a row is answered: the classes, or a field for a number.

import { fill, form, h, isComposing, options } from "./dom.js";
import { _, folded, percent, typedNumber } from "./words.js";

const MOST_WITH_KEYS = 9;
const MOST_LISTED = 9;
const LONG_NAME = 16;

/**
 * `answer` takes the label, and `firstAmount` a number that shows the column to hold no classes.
 * The controls are drawn anew for each row, and for each keystroke.
 */
export function classControls(answer, firstAmount) {
  const input = h("input", { type: "text", id: "answer", autocomplete: "off", maxlength: 200 });
  const list = h("div", { class: "choices", role: "group", "aria-label": _("Classes") });
  const more = h("p", { class: "hint" });
  const element = h("div", {}, form({}, submit, input), list, more);
  let classes = [];
  let ranking = new Map();
  let offered = [];
  let active = -1;

  const areDigits = () => classes.every((name) => /^\d$/.test(name));
  const areFew = () => classes.length <= MOST_WITH_KEYS;
  // Where a name such as "1 star" starts with a digit, a digit may be the start of typing it.
  const areWords = () => !classes.some((name) => /^-?\d/.test(name));
  const hasKeys = () => classes.length > 0 && ((areFew() && areWords()) || areDigits());
  const keyOf = (name) => (areDigits() ? name : String(classes.indexOf(name) + 1));

  function matching(typed) {
    if (hasKeys() && !typed) return classes;
    const rank = (name) => (folded(name) === typed ? 2 : (ranking.get(name) ?? 0));
    const words = typed.split(/\s+/);
    const found = classes.filter((name) => words.every((word) => folded(name).includes(word)));
    return found.sort((a, b) => rank(b) - rank(a) || a.localeCompare(b));
  }

  function choice(name, position) {
    let text = classes.includes(name) ? name : _("New class: {name}", { name });
    if (typeof name === "number") text = _("An amount, not a class: {name}", { name });
    const shortcut = hasKeys() && !input.value && keyOf(name);
    const key = shortcut || (position === active && "↵");
    const attributes = { type: "button", "data-key": name, "data-active": position === active };
    return h(
      "button",
      {
        ...attributes,
        "aria-keyshortcuts": shortcut,
        onclick: () => give(name),
      },
      key && h("kbd", { "aria-hidden": "true" }, key),
      h("span", {}, text),
      ranking.has(name) && h("small", {}, percent(ranking.get(name))),
    );
  }

  /** Among a few classes, what starts none of them is more likely new than a part of one. */
  function withNew(listed, name) {
    const amount = classes.length ? null : typedNumber(name);
    if (amount !== null) return /^\d$/.test(name) ? [name, amount] : [amount, name];
    const begun = listed.filter((one) => folded(one).startsWith(folded(name)));
    if (!areFew()) return [...listed, name];
    return [...begun, name, ...listed.filter((one) => !begun.includes(one))];
  }

  function offer(step = 0) {
    const typed = folded(input.value);
    const found = matching(typed);
    const isNew = typed && !classes.some((name) => folded(name) === typed);
    const listed = hasKeys() ? found : found.slice(0, MOST_LISTED);
    offered = isNew ? withNew(listed, input.value.trim()) : listed;
    list.dataset.long = classes.some((name) => name.length > LONG_NAME);
    const hasLeader = typed || (!hasKeys() && ranking.size > 0);
    if (step) active = (Math.max(active + step, -1) + offered.length) % offered.length;
    else active = hasLeader ? 0 : -1;
    fill(list, offered.map(choice));
    more.textContent = found.length > listed.length ? _("Type to find the other classes.") : "";
  }

  function give(name) {
    (typeof name === "number" ? firstAmount : answer)(name);
  }

  function submit() {
    if (active >= 0) give(offered[active]);
  }

  input.addEventListener("input", () => offer());
  input.addEventListener("keydown", (event) => {
    if (isComposing(event)) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) offer(step);
    if (step || (event.key === "Enter" && event.repeat)) event.preventDefault();
    if (event.key === "Escape") input.blur();
  });

  return {
    element,
    input,
    draw(names, question) {
      const hadKeys = hasKeys();
      classes = names;
      if (hasKeys() && !hadKeys && !input.value) input.blur();
      ranking = new Map(question.ranking ?? []);
      const prompt = classes.length ? _("Find or add a class") : _("Type this row's class");
      input.placeholder = prompt;
      input.setAttribute("aria-label", prompt);
      offer();
    },
    clear() {
      input.value = "";
      offer();
    },
    focus: () => (hasKeys() && !input.value ? input.blur() : input.focus()),
    /** Whether a key outside any field was used up. Any other goes on into the field. */
    press(key) {
      const name = hasKeys() && classes.find((one) => keyOf(one) === key);
      if (name) give(name);
      else if (/^[\p{L}\d/]$/u.test(key)) input.focus();
      return Boolean(name) || key === "/";
    },
  };
}

export function numberControls(answer) {
  const attributes = { type: "text", id: "answer", inputmode: "decimal", autocomplete: "off" };
  const input = h("input", {
    ...attributes,
    "aria-label": _("This row's value"),
    placeholder: _("This row's value"),
  });
  const hint = h("p", { class: "hint" });
  const submit = () => {
    const number = typedNumber(input.value);
    if (number === null) hint.textContent = _("Type a number, such as 12.5.");
    else answer(number);
  };
  const button = h("button", { class: "primary" }, _("Save"));
  return {
    element: h("div", {}, form({ class: "inline" }, submit, input, button), hint),
    input,
    draw(_names, question) {
      hint.textContent = question.guess ? _("Our guess: {guess}", question) : "";
    },
    clear() {
      input.value = "";
    },
    focus: () => input.focus(),
    press: () => false,
  };
}

/** A control that changes or withdraws the label of one row, in a list or a table. */
export function labelEditor(labeling, { row, number, label }, save) {
  const attributes = {
    "aria-label": _("Label of row {number}", { number }),
    "data-key": `row ${row}`,
  };
  if (!labeling.has_classes) {
    const onchange = ({ target }) => {
      const value = typedNumber(target.value);
      if (value !== null || !target.value.trim()) save(value);
      else target.value = label ?? "";
    };
    return h("input", {
      ...attributes,
      type: "text",
      value: label,
      placeholder: _("(none)"),
      onchange,
    });
  }
  const names = labeling.classes.map(({ name }) => [name, name]);
  const onchange = ({ target }) => save(target.value || null);
  return h(
    "select",
    { ...attributes, onchange },
    options([["", _("(none)")], ...names], label ?? ""),
  );
}
