// An arm's tool and goals from above, x up the page, and the belief about which goal is meant.
// Goals are numbered from 0, as in the reacher's reasons.

import { $, onChange, percent, showBars } from "./dom.js";
import { Pen } from "./pen.js";

const MAX_ROWS = 8;
const MIN_SPAN = 0.5; // Metres.

export function showReach({ reach }) {
  showBelief(reach);
  const pen = Pen.ifChanged($("workspace"), reach);
  if (!pen || !reach) return;
  const { goals, belief, tool } = reach;
  const places = [[0, 0], ...goals, ...(tool ? [tool] : [])];
  const bounds = [0, 1].map((axis) => [Math.min, Math.max].map((pick) => pick(...places.map((place) => place[axis]))));
  const [tall, wide] = bounds.map(([low, high]) => 1.6 * Math.max(MIN_SPAN, high - low));
  pen.look(bounds.map(([low, high]) => (low + high) / 2), Math.min(pen.height / tall, pen.width / wide), 0);
  pen.label("Base", [0, 0], "quiet");
  goals.forEach((goal, index) => {
    pen.discs([goal], (13 + 16 * (belief[index] ?? 0)) * pen.pixel).fill("goal");
    pen.label(index, goal, "card");
  });
  if (!tool) return;
  pen.discs([tool], 8 * pen.pixel).fill("page").stroke("ink", 2);
  pen.label("Tool", tool, "ink", 20);
}

const showBelief = onChange((reach) => {
  const goals = (reach?.belief ?? []).map((chance, index) => [`Goal ${index}`, chance]);
  const likeliest = [...goals].sort((one, other) => other[1] - one[1]).slice(0, MAX_ROWS);
  const rows = reach ? [...goals.filter((goal) => likeliest.includes(goal)), ["None of these", reach.unlisted]] : [];
  showBars("belief", rows.map(([name, chance]) => [name, chance, percent(chance)]));
});
