// The robot from above, facing up the page. Lengths are metres in the base frame: x ahead, y to the left.

import { drawNearby } from "./map.js";
import { Pen } from "./pen.js";

const ARC_SECONDS = 2;
const ARC_STEPS = 24;
const SHADOW_METRES = 100;
const SURFACE_RADIANS = 0.06;
const MAX_SWEEP = 0.75 * Math.PI;
const PERSON_METRES = 0.32;
const MARK_RADIANS = 1; // The width of the arc on the side of what is in the way.
const ROBOT_AT = 0.66; // Of the view's height.

export function drawView(canvas, { body, scan, people, drops, decision, obstruction, scene, run, simulator }) {
  const pen = Pen.ifChanged(canvas, body, scan, people, drops, decision, obstruction, scene, run, simulator);
  if (!pen) return;
  const reach = Math.max(0.05, ...(body?.outline ?? [[0.3, 0]]).map(([x, y]) => Math.hypot(x, y)));
  const range = Math.max(5 * reach, 2 * reach + 2.2 * ARC_SECONDS * (body?.max_speed ?? 1));
  const scale = (ROBOT_AT * Math.min(pen.width, pen.height)) / range;
  const points = [...pairs(scan ?? [])];

  pen.look([0, 0], scale, 0, ROBOT_AT);
  for (const surface of scene ? [] : surfaces(points)) {
    const behind = surface.map(([x, y]) => [x, y].map((axis) => (axis * SHADOW_METRES) / (Math.hypot(x, y) || 1)));
    pen.lines([[...surface, ...behind.reverse()]]).fill("unseen");
  }
  if (scene && run) {
    pen.look(run.pose, scale, run.pose[2], ROBOT_AT);
    drawNearby(pen, scene, run);
    if (simulator.contact) pen.discs([run.last_contact.at], 14 * pen.pixel).fill("stop");
    pen.look([0, 0], scale, 0, ROBOT_AT);
  }
  for (let metres = 1; metres < Math.min(2 * range, 30); metres++) pen.discs([[0, 0]], metres).stroke("ring", 1);
  pen.dots(points, "ink", 3);
  pen.dots(pairs(drops ?? []), "stop", 6);
  for (const [index, [x, y, vx, vy]] of (people ?? []).entries()) {
    // Each sensor tracks people for itself.
    if (people.slice(0, index).some((other) => Math.hypot(other[0] - x, other[1] - y) < PERSON_METRES)) continue;
    pen.discs([[x, y]], PERSON_METRES).stroke("person", 2);
    pen.lines([[[x, y], [x + vx, y + vy]]]).stroke("person", 3);
    pen.label("Person", [x, y], "person", PERSON_METRES / pen.pixel + 10);
  }
  if (body) {
    pen.lines([body.outline], true).fill(simulator?.contact ? "drop" : "page").stroke("ink", 2);
    pen.lines([[[0, 0.25 * reach], [0.3 * reach, 0], [0, -0.25 * reach]]]).stroke("edge", 2);
  }
  if (obstruction) {
    const radius = reach + 9 * pen.pixel;
    const bearings = [-2, -1, 0, 1, 2].map((step) => obstruction.bearing + (step * MARK_RADIANS) / 4);
    pen.lines([bearings.map((bearing) => [radius * Math.cos(bearing), radius * Math.sin(bearing)])]).stroke("stop", 7);
  }
  for (const [motion, ...line] of [[decision?.command, "chosen", 7], [decision?.order, "ordered", 3, [7, 7]]]) {
    if (motion?.some(Boolean)) pen.lines([arc(motion, reach)]).stroke(...line);
  }
}

// Points travel as flat lists of centimetres.
function* pairs(flat) {
  for (let index = 0; index < flat.length; index += 2) yield [flat[index] / 100, flat[index + 1] / 100];
}

// Runs of returns from neighbouring directions, which hide what is behind them.
function surfaces(points) {
  const runs = [];
  points.forEach(([x, y], index) => {
    const [lastX, lastY] = points[index - 1] ?? [-x, -y];
    const apart = Math.abs(Math.atan2(lastX * y - lastY * x, lastX * x + lastY * y));
    if (index && apart < SURFACE_RADIANS) runs.at(-1).push([x, y]);
    else runs.push([[x, y]]);
  });
  return runs;
}

// The path of the base or, since a spin has none, of a point just ahead of the body.
function arc([speed, turn, sideways], reach) {
  const seconds = Math.min(ARC_SECONDS, MAX_SWEEP / Math.abs(turn));
  const spin = Math.hypot(speed, sideways) < 0.1 * reach * Math.abs(turn);
  return Array.from({ length: ARC_STEPS + 1 }, (_, step) => {
    const time = (seconds * step) / ARC_STEPS;
    const [sin, cos] = [Math.sin(turn * time), Math.cos(turn * time)];
    if (spin) return [1.3 * reach * cos, 1.3 * reach * sin];
    const [along, across] = Math.abs(turn) < 1e-3 ? [time, 0] : [sin / turn, (1 - cos) / turn];
    return [speed * along - sideways * across, speed * across + sideways * along];
  });
}
