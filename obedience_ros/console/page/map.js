// The simulator's true world, as a small map and under the robot's own view.

import { $ } from "./dom.js";
import { Pen, centroid } from "./pen.js";

const MARGIN = 1.08;
const ARROW = [[9, 0], [-6, 6], [-3, 0], [-6, -6]]; // Pixels.

const ROUTE_MARGIN = 0.15; // Of the route's larger side.
const ZOOMS = [0.125, 0.25, 0.5, 1, 2, 4, 8];

let zoom = 1;

$("zoom-in").onclick = () => (zoom = ZOOMS.find((next) => next > zoom) ?? zoom);
$("zoom-out").onclick = () => (zoom = ZOOMS.filter((next) => next < zoom).at(-1) ?? zoom);

// A user's map may have thousands of walls, so what moves has a canvas of its own.
export function drawMap(still, moving, { scene, run }) {
  const [left, bottom, right, top] = scene ? homeView(scene) : [0, 0, 1, 1];
  const [wide, tall] = [right - left, top - bottom].map((side) => (side * MARGIN) / zoom);
  // Zoomed in, it follows the robot in steps, so that the walls are seldom drawn again.
  const stride = Math.min(wide, tall) / 4;
  const followed = zoom > 1 && run?.pose.slice(0, 2).map((axis) => stride * Math.round(axis / stride));
  const centre = followed || [(left + right) / 2, (bottom + top) / 2];
  const [under, over] = [Pen.ifChanged(still, scene, zoom, ...centre), Pen.ifChanged(moving, scene, zoom, run)];
  if (!scene) return;
  for (const pen of [under, over]) pen?.look(centre, Math.min(pen.width / wide, pen.height / tall), Math.PI / 2);
  if (under) drawScene(under, scene, scene.grid ? [] : scene.walls);
  if (!over || !run) return;
  over.discs(run.walkers, scene.walker_radius).fill("person");
  over.at(run.pose, () => over.lines([ARROW.map((point) => point.map((axis) => axis * over.pixel))]).fill("chosen"));
}

// A generated world is shown whole, and of a user's map the part about the route.
function homeView({ grid, bounds, route, goal }) {
  if (!grid) return bounds;
  const axes = [0, 1].map((axis) => [goal, ...route].map((point) => point[axis]));
  const [low, high] = [Math.min, Math.max].map((pick) => axes.map((values) => pick(...values)));
  const margin = 1 + ROUTE_MARGIN * Math.max(high[0] - low[0], high[1] - low[1]);
  return [...low.map((side) => side - margin), ...high.map((side) => side + margin)];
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
  if (scene.grid) pen.solid(scene.grid, "solid");
  if (scene.goal) pen.discs([scene.goal], Math.max(scene.goal_radius, 4 * pen.pixel)).fill("goal-area").stroke("goal", 3);
  pen.lines(scene.drops, true).fill("drop").stroke("stop", 1);
  pen.lines([...scene.tables, ...scene.ramps], true).fill("line");
  pen.lines(scene.solids, true).fill("edge");
  pen.lines(walls.map(([x0, y0, x1, y1]) => [[x0, y0], [x1, y1]])).stroke("edge", 2);
  pen.lines([scene.route]).stroke("goal", 3, [1, 6]);
}
