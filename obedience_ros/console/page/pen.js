// Drawing on a canvas in metres, with line widths and text in CSS pixels.

const drawn = new WeakMap();
const pictures = new WeakMap();

export class Pen {
  // A pen on a cleared canvas, or null if the canvas is hidden or already shows these parts.
  static ifChanged(canvas, ...parts) {
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
    const style = getComputedStyle(canvas);
    const wanted = [width, height, style.color, ...parts];
    if (!width || wanted.every((part, index) => part === drawn.get(canvas)?.[index])) return null;
    drawn.set(canvas, wanted);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const context = Object.assign(canvas.getContext("2d"), { lineCap: "round", lineJoin: "round" });
    context.resetTransform();
    context.clearRect(0, 0, width, height);
    return Object.assign(new Pen(), { context, style, width, height });
  }

  // Put `centre` at this share of the height, with `scale` device pixels to a metre and the heading `up` at the top.
  look([x, y], scale, up, share = 0.5) {
    this.pixel = devicePixelRatio / scale;
    this.context.setTransform(0, -scale, -scale, 0, this.width / 2, share * this.height);
    this.context.rotate(-up);
    this.context.translate(-x, -y);
  }

  // Draw in the frame of this pose.
  at([x, y, yaw], draw) {
    this.context.save();
    this.context.translate(x, y);
    this.context.rotate(yaw);
    draw();
    this.context.restore();
  }

  lines(lines, closed = false) {
    this.context.beginPath();
    for (const points of lines) {
      points.forEach(([x, y], index) => (index ? this.context.lineTo(x, y) : this.context.moveTo(x, y)));
      if (closed) this.context.closePath();
    }
    return this;
  }

  discs(centres, radius) {
    this.context.beginPath();
    for (const [x, y] of centres) {
      this.context.moveTo(x + radius, y);
      this.context.arc(x, y, radius, 0, 2 * Math.PI);
    }
    return this;
  }

  dots(points, colour, size) {
    const side = size * this.pixel;
    this.context.fillStyle = this.#colour(colour);
    for (const [x, y] of points) this.context.fillRect(x - side / 2, y - side / 2, side, side);
  }

  // Paint the whole canvas, and then clear the free cells of a grid: beyond a map, all is solid.
  solid(grid, colour) {
    const { context } = this;
    context.save();
    context.resetTransform();
    context.fillStyle = this.#colour(colour);
    context.fillRect(0, 0, this.width, this.height);
    context.restore();
    context.save();
    context.transform(grid.step[0], grid.step[1], -grid.step[1], grid.step[0], ...grid.origin);
    Object.assign(context, { globalCompositeOperation: "destination-out", imageSmoothingEnabled: Math.hypot(...grid.step) < this.pixel });
    context.drawImage(freeCells(grid), 0, 0);
    context.restore();
  }

  fill(colour) {
    this.context.fillStyle = this.#colour(colour);
    this.context.fill();
    return this;
  }

  stroke(colour, thickness, dashes = []) {
    Object.assign(this.context, { strokeStyle: this.#colour(colour), lineWidth: thickness * this.pixel });
    this.context.setLineDash(dashes.map((length) => length * this.pixel));
    this.context.stroke();
    return this;
  }

  // Upright text, centred `below` pixels under a point.
  label(text, [x, y], colour, below = 0) {
    const { context } = this;
    const place = context.getTransform().transformPoint({ x, y });
    context.save();
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, place.x, place.y);
    Object.assign(context, { font: "bold 13px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
    context.fillStyle = this.#colour(colour);
    context.fillText(text, 0, below);
    context.restore();
  }

  #colour(name) {
    return this.style.getPropertyValue(`--${name}`);
  }
}

// A picture with one pixel for each cell, which is opaque where the cell is free.
function freeCells(grid) {
  if (!pictures.has(grid)) {
    const { width, height } = grid;
    const [bits, image] = [atob(grid.bits), new ImageData(width || 1, height || 1)];
    for (let cell = 0; cell < width * height; cell++) {
      image.data[4 * cell + 3] = (bits.charCodeAt(cell >> 3) << (cell & 7)) & 128 ? 0 : 255;
    }
    const canvas = Object.assign(document.createElement("canvas"), { width: image.width, height: image.height });
    canvas.getContext("2d").putImageData(image, 0, 0);
    pictures.set(grid, canvas);
  }
  return pictures.get(grid);
}

export const centroid = (points) => [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
