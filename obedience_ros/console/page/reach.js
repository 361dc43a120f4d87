// An arm from above and from the side, and the belief about which object is meant.
// Objects are numbered from 0, as in the reacher's reasons.

import { $, onChange, percent, showBars, write } from "./dom.js";
import { Pen } from "./pen.js";

const MAX_ROWS = 8;
const MIN_SPAN = 0.5; // Metres.
const LABEL_SPACING = 22; // Pixels within which objects share one label.
const AXES = { x: "forwards", y: "sideways", z: "height", roll: "roll", pitch: "pitch", yaw: "turn" };

// A pen has its first axis up the page and its second to the left.
const VIEWS = { workspace: ([x, y]) => [x, y], elevation: ([x, , z]) => [z, -x] };

// Two fingers, a palm and a wrist, in the tool's frame.
const HAND = [
  [[0, -0.055, 0], [0, -0.055, -0.07], [0, 0.055, -0.07], [0, 0.055, 0]],
  [[0, 0, -0.07], [0, 0, -0.2]],
];

export const describeMode = (mode) => mode.split("/").map((axis) => AXES[axis.replace("-", "")] ?? axis).join(" and ");

export function showReach({ reach, arm }) {
  showBelief(reach);
  write("reach-mode", reach?.mode && !arm ? `The stick drives: ${describeMode(reach.mode)}` : "");
  for (const [id, project] of Object.entries(VIEWS)) {
    const pen = Pen.ifChanged($(id), reach, arm);
    if (pen && (reach || arm)) draw(pen, project, reach?.objects ?? [], arm?.tool ?? reach?.tool, arm);
  }
}

function draw(pen, project, objects, tool, arm) {
  const corners = arm ? [[0, -0.6, -0.03], [0.92, 0.55, 0.62]] : [[0, 0, 0], ...objects.map(({ at }) => at), ...(tool ? [tool] : [])];
  const places = corners.map(project);
  const bounds = [0, 1].map((axis) => [Math.min, Math.max].map((pick) => pick(...places.map((place) => place[axis]))));
  const [tall, wide] = bounds.map(([low, high]) => (arm ? 1.1 : 1.8) * Math.max(MIN_SPAN, high - low));
  pen.look(bounds.map(([low, high]) => (low + high) / 2), Math.min(pen.height / tall, pen.width / wide), 0);
  const hand = (pose, width = 1) => HAND.map((line) => line.map(([x, y, z]) => project(place(pose, [x, width * y, z]))));
  if (arm) {
    arm.solids.forEach((solid, index) => pen.lines([outline(solid, project)], true).fill(index ? "ring" : "unseen").stroke("edge", 1));
    pen.lines([outline(arm.cup, project)], true).fill("ordered");
    if (!arm.finished) pen.lines(hand(arm.target)).stroke("goal", 3, [5, 5]).discs([project(arm.target)], 0.02).stroke("goal", 2);
  } else {
    pen.label("Base", [0, 0], "quiet");
  }
  drawObjects(pen, project, objects);
  if (!tool) return;
  const colour = arm?.touching ? "stop" : "ink";
  pen.lines(hand(tool, arm?.closed ? 0.45 : 1)).stroke(colour, 4).discs([project(tool)], 3 * pen.pixel).fill(colour);
}

// Objects that lie behind each other in this view share a label, so that none is hidden.
function drawObjects(pen, project, objects) {
  const groups = [];
  for (const { number, at, chance } of objects) {
    const spot = project(at);
    pen.discs([spot], (5 + 14 * chance) * pen.pixel).stroke("chosen", 2);
    const near = groups.find((group) => Math.hypot(group.spot[0] - spot[0], group.spot[1] - spot[1]) < LABEL_SPACING * pen.pixel);
    (near ?? groups[groups.push({ spot, numbers: [] }) - 1]).numbers.push(number);
  }
  for (const { spot, numbers } of groups) pen.label(numbers.slice(0, 4).join(", ") + (numbers.length > 4 ? "…" : ""), spot, "ink", 26);
}

function outline([x, y, z, dx, dy, dz], project) {
  const [[a, b], [c, d]] = [project([x - dx, y - dy, z - dz]), project([x + dx, y + dy, z + dz])];
  return [[a, b], [a, d], [c, d], [c, b]];
}

// A point of the tool's frame, in the base frame.
function place([x, y, z, i, j, k, w], point) {
  const cross = ([a, b, c]) => [j * c - k * b, k * a - i * c, i * b - j * a];
  const [once, twice] = [cross(point), cross(cross(point))];
  return [x, y, z].map((origin, axis) => origin + point[axis] + 2 * (w * once[axis] + twice[axis]));
}

const showBelief = onChange((reach) => {
  const objects = (reach?.objects ?? []).map(({ name, chance }) => [name, chance]);
  const likeliest = [...objects].sort((one, other) => other[1] - one[1]).slice(0, MAX_ROWS);
  const rows = reach ? [...objects.filter((one) => likeliest.includes(one)), ["None of these", reach.unlisted]] : [];
  showBars("belief", rows.map(([name, chance]) => [name, chance, percent(chance)]));
});
