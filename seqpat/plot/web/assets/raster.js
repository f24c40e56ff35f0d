// Dots and lines to pixels. Writing into an image is many times faster than asking a canvas for them.
//
// A layer is painted as ranks, of which the higher wins a pixel, and then laid on the image. A rank
// holds a weight, above a level of the ramp, above the strand.

import { countUpTo } from "./data.js";

export const LEVELS = 64;
const THICK = 2; // CSS pixels of a line
const SPECKLED = 0.03; // the share of a picture from which its dots stay thin

export const rankOf = (weight, level, reverse) => (weight << 8) | (2 * level + 2 - reverse);

export class Raster {
  constructor(state, ratio) {
    Object.assign(this, { state, ratio });
    [this.width, this.height] = state.axes.map((axis) => Math.round(axis.pixels * ratio));
    this.image = new ImageData(this.width, this.height);
    this.pixels = new Uint32Array(this.image.data.buffer);
    this.ranks = new Uint16Array(this.pixels.length);
    this.scores = new Float32Array(this.pixels.length);
    this.thick = Math.round(THICK * ratio);
  }

  clear() {
    this.pixels.fill(0);
    this.ranks.fill(0);
  }

  // Device pixels for a symbol, along each axis.
  get scales() {
    return this.state.axes.map((axis) => axis.scale * this.ratio);
  }

  // A rectangle about a centre, with y counted upwards. It may be kept to pixels that are blank.
  stamp(x, y, width, height, rank, score, onlyBlank = false) {
    const [left, top] = [Math.round(x - width / 2), Math.round(this.height - y - height / 2)];
    const right = Math.min(Math.round(x + width / 2), this.width);
    const bottom = Math.min(Math.round(this.height - y + height / 2), this.height);
    const { ranks, scores } = this;
    for (let row = Math.max(top, 0); row < bottom; row++) {
      for (
        let k = row * this.width + Math.max(left, 0), end = row * this.width + right;
        k < end;
        k++
      ) {
        if (onlyBlank ? !ranks[k] : rank > ranks[k]) {
          ranks[k] = rank;
          scores[k] = score;
        }
      }
    }
  }

  // Colours the ranks by one of the ramps.
  lay(ramp) {
    const shades = new Uint32Array(ramp.buffer);
    const palette = Uint32Array.from(
      { length: 256 },
      (_, k) => shades[(k & 1) * LEVELS + ((k - 1) >> 1)],
    );
    const { ranks, pixels } = this;
    for (let k = 0; k < ranks.length; k++) if (ranks[k]) pixels[k] = palette[ranks[k] & 255];
  }

  // The side of a dot that spans so many pixels: a line's, or with a seam between letters.
  dot(size, thin = false) {
    return size > 8 * this.ratio
      ? size - this.ratio
      : Math.max(size, thin ? this.ratio : this.thick);
  }

  // The filled pixels of a picture from Python whose best window reaches `cut`. It covers its box.
  // An area keeps its texture, as in a figure: its dots are painted as they are, and then grown
  // only into the holes.
  picture({ box, size: [columns, rows], places, best, levels, weights }, cut, isArea) {
    const { x, y, strands } = this.state;
    const [xScale, yScale] = this.scales;
    const [wide, high] = [
      ((box[0][1] - box[0][0]) * xScale) / columns,
      ((box[1][1] - box[1][0]) * yScale) / rows,
    ];
    const [left, low] = [(box[0][0] - x.from) * xScale, (box[1][0] - y.from) * yScale];
    const thin = places.length > SPECKLED * columns * rows;
    const grown = [this.dot(wide, thin), this.dot(high, thin)];
    const keepsTexture = isArea && Math.max(wide, high) < this.ratio;
    const passes = keepsTexture
      ? [
          [wide, high],
          [this.ratio, this.ratio, true],
        ]
      : [grown];
    const first = Math.max(0, Math.floor(-left / wide) - 1);
    const last = Math.min(columns, Math.ceil((this.width - left) / wide) + 1);
    this.erase(left, low, wide * columns, high * rows);
    const layers = passes.flatMap((pass) =>
      [0, 1].filter((k) => strands[k]).map((k) => [k, ...pass]),
    );
    for (const [reverse, width, height, onlyBlank] of layers) {
      const [start, end] = [first, last].map((column) =>
        countUpTo(places, (reverse * columns + column) * rows - 1),
      );
      for (let k = start; k < end; k++) {
        const row = places[k] % rows;
        const atY = low + (row + 0.5) * high;
        if (best[k] < cut || atY < -height || atY > this.height + height) continue;
        const atX = left + ((places[k] - row) / rows - reverse * columns + 0.5) * wide;
        this.stamp(
          atX,
          atY,
          width,
          height,
          rankOf(weights[k], levels[k], reverse),
          best[k],
          onlyBlank,
        );
      }
    }
  }

  erase(left, low, width, height) {
    const [from, to] = [
      Math.max(0, Math.round(left)),
      Math.min(this.width, Math.round(left + width)),
    ];
    for (
      let up = Math.max(0, Math.round(low));
      from < to && up < Math.min(this.height, low + height);
      up++
    ) {
      const row = (this.height - 1 - up) * this.width;
      this.ranks.fill(0, row + from, row + to);
    }
  }

  // Straight onto the image, in their order. Without a ramp they are thin and black.
  lines(lines, wanted, ramp) {
    const shades = ramp && new Uint32Array(ramp.buffer);
    const side = Math.round((ramp ? THICK + 0.5 : 1) * this.ratio);
    const { width, height, pixels, ratio } = this;
    eachLine(this.state, lines, wanted, (k, x0, y0, x1, y1) => {
      const colour = ramp ? shades[lines.reverse[k] * LEVELS + lines.levels[k]] : 0xff222222;
      const steps = Math.ceil(Math.max(Math.abs(x1 - x0), Math.abs(y1 - y0), 0.1) * ratio);
      for (let step = 0; step <= steps; step++) {
        const left = Math.round((x0 + ((x1 - x0) * step) / steps) * ratio - side / 2);
        const top = Math.round(height - (y0 + ((y1 - y0) * step) / steps) * ratio - side / 2);
        for (let row = Math.max(top, 0); row < Math.min(top + side, height); row++) {
          for (let c = Math.max(left, 0); c < Math.min(left + side, width); c++)
            pixels[row * width + c] = colour;
        }
      }
    });
  }

  // The dot nearest to a point and within `reach` of it, all in CSS pixels; or null.
  nearest([px, py], reach) {
    const { width, height, ranks, ratio } = this;
    const [x, y, far] = [px * ratio, height - py * ratio, reach * ratio];
    let [found, least] = [-1, far];
    for (let row = Math.max(0, Math.floor(y - far)); row < Math.min(height, y + far); row++) {
      for (
        let column = Math.max(0, Math.floor(x - far));
        column < Math.min(width, x + far);
        column++
      ) {
        const distance = ranks[row * width + column]
          ? Math.hypot(column + 0.5 - x, row + 0.5 - y)
          : far;
        if (distance < least) [found, least] = [row * width + column, distance];
      }
    }
    if (found < 0) return null;
    const point = [
      ((found % width) + 0.5) / ratio,
      (height - Math.floor(found / width) - 0.5) / ratio,
    ];
    return { point, reverse: ranks[found] & 1, score: this.scores[found], distance: least / ratio };
  }
}

// Calls `visit(k, x0, y0, x1, y1)` with the pixels of each wanted line's part in view.
export function eachLine({ x, y }, { ends }, wanted, visit) {
  for (let k = 0; 4 * k < ends.length; k++) {
    const [x0, x1] = [x.toPixel(ends[4 * k]), x.toPixel(ends[4 * k + 2])];
    if (Math.max(x0, x1) <= 0 || Math.min(x0, x1) >= x.pixels || !wanted(k)) continue;
    const y0 = y.toPixel(ends[4 * k + 1]);
    const [dx, dy] = [x1 - x0 || 1e-9, y.toPixel(ends[4 * k + 3]) - y0 || 1e-9];
    const [a, b, c, d] = [-x0 / dx, (x.pixels - x0) / dx, -y0 / dy, (y.pixels - y0) / dy];
    const enter = Math.max(0, Math.min(a, b), Math.min(c, d));
    const leave = Math.min(1, Math.max(a, b), Math.max(c, d));
    if (enter < leave) visit(k, x0 + enter * dx, y0 + enter * dy, x0 + leave * dx, y0 + leave * dy);
  }
}

// Likewise for the line nearest to a point; of equally near ones, that on top.
export function nearestLine(state, lines, wanted, [px, py], reach) {
  let found = null;
  eachLine(state, lines, wanted, (line, x0, y0, x1, y1) => {
    const [dx, dy] = [x1 - x0, y1 - y0];
    const along = Math.max(0, Math.min(1, ((px - x0) * dx + (py - y0) * dy) / (dx * dx + dy * dy)));
    const point = [x0 + along * dx, y0 + along * dy];
    const distance = Math.max(1, Math.hypot(point[0] - px, point[1] - py));
    if (distance <= (found?.distance ?? reach))
      found = { line, point, reverse: lines.reverse[line], distance };
  });
  return found;
}
