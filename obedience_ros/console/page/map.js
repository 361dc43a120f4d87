// The simulator's true world, as a small map and under the robot's own view.

import { Pen, centroid } from "./pen.js";

const MARGIN = 1.08;
const ARROW = [[9, 0], [-6, 6], [-3, 0], [-6, -6]]; // Pixels.

// A user's map may have thousands of walls, so what moves has a canvas of its own.
export function drawMap(still, moving, { scene, run }) {
  const [under, over] = [Pen.ifChanged(still, scene), Pen.ifChanged(moving, scene, run)];
  if (!scene) return;
  const [left, bottom, right, top] = scene.bounds;
  const scale = Math.min(still.width / (right - left), still.height / (top - bottom)) / MARGIN;
  for (const pen of [under, over]) pen?.look([(left + right) / 2, (bottom + top) / 2], scale, Math.PI / 2);
  if (under) drawScene(under, scene, scene.walls);
  if (!over || !run) return;
  over.discs(run.walkers, scene.walker_radius).fill("person");
  over.at(run.pose, () => over.lines([ARROW.map((point) => point.map((axis) => axis * over.pixel))]).fill("chosen"));
}

export function drawNearby(pen, scene, { pose: [x, y], walkers }) {
  const range = (Math.hypot(pen.width, pen.height) * pen.pixel) / devicePixelRatio;
  const spans = (from, to, middle) => Math.min(from, to) < middle + range && Math.max(from, to) > middle - range;
  drawScene(pen, scene, scene.walls.filter(([x0, y0, x1, y1]) => spans(x0, x1, x) && spans(y0, y1, y)));
  pen.discs(walkers, scene.walker_radius).fill("person");
  if (scene.goal) pen.label("Goal", scene.goal, "ink");
  for (const [name, shapes] of Object.entries({ Drop: scene.drops, Table: scene.tables, Ramp: scene.ramps })) {
    for (const shape of shapes) pen.label(name, centroid(shape), "ink");
  }
}

function drawScene(pen, scene, walls) {
  if (scene.goal) pen.discs([scene.goal], Math.max(scene.goal_radius, 4 * pen.pixel)).fill("goal-area").stroke("goal", 3);
  pen.lines(scene.drops, true).fill("drop").stroke("stop", 1);
  pen.lines([...scene.tables, ...scene.ramps], true).fill("line");
  pen.lines(scene.solids, true).fill("edge");
  pen.lines(walls.map(([x0, y0, x1, y1]) => [[x0, y0], [x1, y1]])).stroke("edge", 2);
  pen.lines([scene.route]).stroke("goal", 2, [1, 7]);
}
