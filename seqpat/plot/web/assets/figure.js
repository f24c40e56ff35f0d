// The canvas: titles, the plot and its margins. All that qualifies a view is in it, to be saved with it.
//
// A "point" is in CSS pixels along the two axes, from where they start. In a triangle that square is
// turned, so that a dot lies above the midpoint of its two positions.

import { clamp } from "./data.js";
import { drawLegend } from "./legend.js";
import { drawTicks, drawTracks, fitted, gridOf, INK, tickDepth, trackDepth } from "./margins.js";
import { eachLine, nearestLine, Raster } from "./raster.js";

const FONT = "system-ui, sans-serif";
const [TITLES, LEGEND, BUTTONS] = [46, 32, 40]; // pixels
const NARROW = 560; // a canvas on which the buttons go below, and tracks along one axis only
const MARKED = "#d4148c";

export class Figure {
  constructor(canvas, state, source) {
    Object.assign(this, { canvas, state, source, context: canvas.getContext("2d") });
    this.sheet = document.createElement("canvas");
  }

  // The plot's size never depends on what is drawn or selected.
  resize() {
    const { canvas, state } = this;
    const { x, y, triangle, tracks } = state;
    const [width, height, ratio] = [canvas.clientWidth, canvas.clientHeight, devicePixelRatio];
    const isNarrow = width < NARROW;
    this.isNarrow = isNarrow;
    const left = triangle ? 58 : tickDepth(y);
    const right =
      (triangle ? 12 : trackDepth(y, tracks && !isNarrow, !isNarrow)) + (isNarrow ? 0 : BUTTONS);
    const above = TITLES + (triangle ? 0 : trackDepth(x, tracks));
    this.below = tickDepth(x) + (triangle ? trackDepth(x, tracks) : 0);
    const room = [
      width - left - right,
      height - above - this.below - LEGEND - isNarrow * BUTTONS,
    ].map((n) => Math.max(n, 50));
    const shape = triangle ? 0.5 : clamp(y.length / x.length, isNarrow ? 0.7 : 0.4, 1.4);
    x.pixels = Math.floor(Math.min(room[0], room[1] / shape));
    this.height = Math.floor(x.pixels * shape);
    y.pixels = triangle ? x.pixels : this.height;
    this.spare = Math.floor((room[1] - this.height) / 2);
    const corner = [left + Math.floor((room[0] - x.pixels) / 2), above + this.height + this.spare];
    [this.left, this.bottom] = corner;
    this.turn = new DOMMatrix([...(triangle ? [0.5, 0.5, 0.5, -0.5] : [1, 0, 0, -1]), ...corner]);
    [canvas.width, canvas.height] = [Math.round(width * ratio), Math.round(height * ratio)];
    this.raster = new Raster(state, ratio);
    [this.sheet.width, this.sheet.height] = [this.raster.width, this.raster.height];
  }

  pointAt(offsetX, offsetY) {
    const { x, y } = this.turn.inverse().transformPoint({ x: offsetX, y: offsetY });
    return [x, y];
  }

  // Where a zoom about this point holds still.
  pivot(point) {
    const pivot = this.state.triangle ? point.map(() => (point[0] + point[1]) / 2) : point;
    return this.state.axes.map((axis, k) => clamp(pivot[k], 0, axis.pixels));
  }

  get centre() {
    const { x, y, triangle } = this.state;
    return triangle ? [x.pixels / 4, x.pixels * 0.75] : [x.pixels / 2, y.pixels / 2];
  }

  contains([px, py]) {
    const { x, y, triangle } = this.state;
    return px >= 0 && px < x.pixels && py >= (triangle ? px - 4 : 0) && py < y.pixels;
  }

  // The line or the dot nearest to a point, with the few symbols about it as a box; or null.
  hit(point, reach, { lines, wantsLine }) {
    const line = lines && nearestLine(this.state, lines, wantsLine, point, reach);
    const dot = this.raster.nearest(point, reach);
    const found = line && line.distance <= Math.max(dot?.distance ?? reach, 3) ? line : dot;
    if (!found) return null;
    const box = this.state.axes.map((axis, k) => {
      const slack = found === line ? 5 : axis.scale * axis.step >= 4 ? 0 : 2.5;
      const [from, to] = [-slack, slack].map((shift) =>
        Math.floor(axis.toPosition(found.point[k] + shift)),
      );
      const more = axis.step - 1;
      return [clamp(from - more, 0, axis.length - 1), clamp(to + 1 + more, 1, axis.length)];
    });
    return { ...found, box };
  }

  // Runs `paint` with the origin at this place of the canvas, turned for the y axis if `upright`.
  inFrame(left, top, upright, paint) {
    this.context.save();
    this.context.translate(left, top);
    if (upright) this.context.rotate(-Math.PI / 2);
    paint();
    this.context.restore();
  }

  // Adds a path through points, which are given as x and y in turn.
  trace(points) {
    for (let k = 0; k < points.length; k += 2) {
      const { x, y } = this.turn.transformPoint({ x: points[k], y: points[k + 1] });
      this.context[k ? "lineTo" : "moveTo"](x, y);
    }
  }

  stroke(paths, colour, width) {
    Object.assign(this.context, { strokeStyle: colour, lineWidth: width, lineJoin: "round" });
    this.context.beginPath();
    for (const path of paths) this.trace(path);
    this.context.stroke();
  }

  // Returns the key and the ramp that the legend explains.
  paint({ filter, cut, pictures, runs, under, lines, wantsLine }) {
    const [{ raster }, { ramps }, { triangle }] = [this, this.state.about, this.state];
    const firm = lines && (lines.aligned || !filter) && (triangle ? ramps.heat : ramps.firm);
    const ramp = firm
      ? ramps.faint
      : triangle
        ? ramps.heat
        : filter?.crowded
          ? ramps.wide
          : ramps.plain;
    raster.clear();
    if (under) {
      raster.picture(under, cut - 1e-4);
      raster.lay(ramps.faint);
      raster.ranks.fill(0);
    }
    for (const picture of pictures) raster.picture(picture, cut - 1e-4, filter.crowded);
    if (runs) runs.paint(raster, cut);
    raster.lay(ramp);
    if (lines) raster.lines(lines, wantsLine, firm);
    this.sheet.getContext("2d").putImageData(raster.image, 0, 0);
    return firm ? [lines, firm] : [filter, ramp];
  }

  drawPlot(selection) {
    const { context, state } = this;
    const [wide, high] = state.axes.map((axis) => axis.pixels);
    const outline = state.triangle
      ? [0, 0, wide, high, 0, high, 0, 0]
      : [0, 0, wide, 0, wide, high, 0, high, 0, 0];
    context.save();
    context.beginPath();
    this.trace(outline);
    context.clip();
    const [across, up] = state.axes.map(gridOf);
    for (const [k, colour] of ["#eee", "#d5d5d5"].entries()) {
      this.stroke(
        [...across[k].map((x) => [x, 0, x, high]), ...up[k].map((y) => [0, y, wide, y])],
        colour,
        1,
      );
    }
    const marked = selection?.path && this.inView(selection);
    if (marked) this.stroke(marked, `${MARKED}55`, 9);
    context.save();
    context.setTransform(
      context.getTransform().multiply(this.turn).translate(0, high).scale(1, -1),
    );
    context.imageSmoothingEnabled = state.triangle;
    context.drawImage(this.sheet, 0, 0, wide, high);
    context.restore();
    if (marked) this.stroke(marked, MARKED, 1);
    if (this.canvas.matches(":focus-visible")) {
      const [x, y] = this.centre;
      this.stroke(
        [
          [x - 9, y, x + 9, y],
          [x, y - 9, x, y + 9],
        ],
        INK,
        1,
      );
    }
    context.restore();
    this.stroke([outline], INK, 1);
  }

  // A selection's path, and again for each lap that it goes round a circle. Each piece is cut near
  // the view, as a canvas loses a line of many million pixels.
  inView({ path, spans }) {
    const { axes } = this.state;
    const laps = axes.map((axis, k) => {
      const record = axis.record(spans[k][0]);
      const length = axis.offsets[record + 1] - axis.offsets[record];
      const count = Math.min(Math.ceil((spans[k][1] - axis.offsets[record]) / length), 8);
      return Array.from({ length: count }, (_, lap) => lap * length);
    });
    const ends = laps[0].flatMap((across) =>
      laps[1].flatMap((up) =>
        Array.from(
          { length: 2 * path.length - 4 },
          (_, k) => path[(k >> 2) * 2 + (k & 3)] - (k & 1 ? up : across),
        ),
      ),
    );
    const pieces = [];
    eachLine(
      this.state,
      { ends },
      () => true,
      (_, ...piece) => pieces.push(piece),
    );
    return pieces;
  }

  drawMargins() {
    const { context, state, left, bottom } = this;
    const { x, y, tracks, triangle } = state;
    const symbols = (k) => (position) => this.source.symbolAt(k, position);
    this.inFrame(left, bottom, false, () => drawTicks(context, x, 1, symbols(0)));
    if (triangle)
      return this.inFrame(left, bottom + tickDepth(x), false, () =>
        drawTracks(context, x, 1, tracks),
      );
    this.inFrame(left, bottom, true, () => drawTicks(context, y, -1, symbols(1)));
    this.inFrame(left, bottom - this.height, false, () => drawTracks(context, x, -1, tracks));
    this.inFrame(left + x.pixels, bottom, true, () =>
      drawTracks(context, y, 1, tracks && !this.isNarrow, !this.isNarrow),
    );
  }

  write(text, y, font, colour) {
    const { context, canvas } = this;
    Object.assign(context, { font: `${font} ${FONT}`, fillStyle: colour });
    const room = canvas.clientWidth - 12;
    context.fillText(fitted(context, text, room * 1.3), canvas.clientWidth / 2, y, room);
  }

  // A strip across the top of the plot.
  banner(text, paper, colour) {
    const { context, state, left } = this;
    const lines = [""];
    context.font = `12px ${FONT}`;
    for (const word of text.split(" ")) {
      if (lines.at(-1) && context.measureText(lines.at(-1) + word).width > state.x.pixels - 16)
        lines.push("");
      lines[lines.length - 1] += `${word} `;
    }
    const width = Math.max(...lines.map((line) => context.measureText(line).width)) + 12;
    const [middle, top] = [left + state.x.pixels / 2, this.bottom - this.height + 4];
    context.fillStyle = paper;
    context.fillRect(middle - width / 2, top, width, 16 * lines.length + 6);
    context.fillStyle = colour;
    for (const [k, line] of lines.entries()) context.fillText(line, middle + 2, top + 12 + 16 * k);
  }

  draw(scene, selection) {
    const { context, canvas, state } = this;
    context.setTransform(this.raster.ratio, 0, 0, this.raster.ratio, 0, 0);
    Object.assign(context, {
      fillStyle: "#fff",
      font: `11px ${FONT}`,
      textAlign: "center",
      textBaseline: "middle",
    });
    context.fillRect(0, 0, canvas.width, canvas.height * 4);
    const [key, ramp] = this.paint(scene);
    this.drawPlot(selection);
    this.drawMargins();
    if (key)
      this.inFrame(0, this.bottom + this.below + 2, false, () =>
        drawLegend(context, state, key, ramp, canvas.clientWidth),
      );
    this.write(state.about.title, this.spare + 15, "15px", INK);
    this.write(scene.settings, this.spare + 33, "12px", "#5c5c5c");
    if (scene.lack) this.banner(scene.lack, "#fff3d6ee", "#7a2400");
    else if (scene.wait) this.banner(scene.wait, "#eeeeeedd", "#444");
  }
}
