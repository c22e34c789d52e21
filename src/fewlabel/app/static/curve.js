// The estimate and its 95% interval, against the number of labels.

import { svg } from "./dom.js";
import { _, amount, count, percent } from "./words.js";

const WIDTH = 280;
const HEIGHT = 120;
const PLOT = { left: 40, right: WIDTH - 8, top: 8, bottom: HEIGHT - 20 };

const scale = (from, to, start, end) => (value) =>
  start + ((value - from) / (to - from || 1)) * (end - start);

/** Each point is a number of labels, the estimate, and the ends of its interval. */
export function curve(points, isAccuracy, goal) {
  const [first, last] = [points[0][0], points.at(-1)[0]];
  const lowest = Math.min(...points.map((point) => point[2]), goal ?? Infinity);
  const bottom = isAccuracy ? Math.floor(10 * lowest) / 10 : 0;
  const top = isAccuracy ? 1 : Math.max(...points.map((point) => point[3]));
  const x = first === last ? () => PLOT.right - 8 : scale(first, last, PLOT.left, PLOT.right);
  const y = scale(bottom, top, PLOT.bottom, PLOT.top);
  const along = (part) => points.map((point) => `${x(point[0])},${y(point[part])}`);
  const level = (value, kind) =>
    svg("line", { class: kind, x1: PLOT.left, x2: PLOT.right, y1: y(value), y2: y(value) });
  const text = (words, at, height, anchor) =>
    svg("text", { x: at, y: height, "text-anchor": anchor }, words);
  const worded = isAccuracy ? percent : amount;
  const [, estimate, low, high] = points.at(-1);

  return svg(
    "svg",
    {
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      role: "img",
      "aria-label": _("The estimate, as the labels grew"),
    },
    [bottom, top].map((value) => [
      level(value, "grid"),
      text(worded(value), PLOT.left - 6, y(value) + 4, "end"),
    ]),
    svg("polygon", { class: "band", points: [...along(2), ...along(3).reverse()].join(" ") }),
    goal && level(goal, "goal"),
    svg("polyline", { class: "line", points: along(1).join(" ") }),
    svg("line", { class: "line", x1: x(last), x2: x(last), y1: y(low), y2: y(high) }),
    svg("circle", { cx: x(last), cy: y(estimate), r: 3.5 }),
    first < last && text(count(first), PLOT.left, HEIGHT - 4, "start"),
    text(_("Labels: {count}", { count: count(last) }), PLOT.right, HEIGHT - 4, "end"),
  );
}
