// The runs that a file holds, with the score of each window: painted, found, and cut at the slider.

import { countUpTo } from "./data.js";
import { LEVELS, rankOf } from "./raster.js";

export class Runs {
  constructor(stored, filter, axes) {
    Object.assign(this, stored, { filter, axes, count: stored.windows.length });
    this.firsts = new Uint32Array(this.count + 1);
    for (let k = 0; k < this.count; k++) this.firsts[k + 1] = this.firsts[k] + this.windows[k];
    this.pieces = [];
    for (let k = 0; k < this.count; k++) this.addPieces(k);
  }

  cells(run) {
    return this.windows[run] + (this.closed[run] ? 0 : this.filter.window - 1);
  }

  isBack(run, side) {
    return (side ? this.bBack : this.aBack)[run];
  }

  // The low position of so many cells of a run, from its cell `first`. They may go round a circle.
  place(run, side, first, count) {
    const [axis, start] = [this.axes[side], (side ? this.y : this.x)[run]];
    const cell = this.isBack(run, side) ? this.cells(run) - first - count : first;
    return axis.around(start + cell * axis.step, axis.record(start));
  }

  // A straight piece for each stretch of its dots between origins. x and y are its first dot's centre.
  addPieces(run) {
    const half = this.closed[run] ? 0 : (this.filter.window - 1) >> 1;
    for (let first = 0; first < this.windows[run]; ) {
      let count = this.windows[run] - first;
      const [[x, dx], [y, dy]] = this.axes.map((axis, side) => {
        const [low, back] = [this.place(run, side, first + half, 1), this.isBack(run, side)];
        const record = axis.record(low);
        const room = back ? low - axis.offsets[record] + 1 : axis.offsets[record + 1] - low;
        count = Math.min(count, Math.ceil(room / axis.step));
        return [low + axis.step / 2, back ? -axis.step : axis.step];
      });
      this.pieces.push({ run, first, count, x, y, dx, dy, reverse: +(dx * dy < 0) });
      first += count;
    }
  }

  // Calls `visit(piece, from, to)` with the windows of each piece whose dots lie in a box.
  eachIn([[left, right], [low, high]], strands, visit) {
    for (const piece of this.pieces) {
      const { x, y, dx, dy, count } = piece;
      const [a, b] = [(left - x) / dx, (right - x) / dx];
      if (Math.max(a, b) < 0 || Math.min(a, b) >= count || !strands[piece.reverse]) continue;
      const [c, d] = [(low - y) / dy, (high - y) / dy];
      const from = Math.ceil(Math.max(0, Math.min(a, b), Math.min(c, d)));
      const to = Math.floor(Math.min(count - 1, Math.max(a, b), Math.max(c, d))) + 1;
      if (from < to) visit(piece, from, to);
    }
  }

  // Stored scores count steps from the plot's own cut.
  toSteps(score) {
    return Math.ceil((score - this.filter.cut) / this.filter.step - 1e-6);
  }
  toScore(steps) {
    return this.filter.cut + steps * this.filter.step;
  }

  level(score) {
    const { stops } = this.filter;
    if (stops[0] >= stops.at(-1)) return LEVELS * 0.75;
    const k = Math.max(0, Math.min(countUpTo(stops, score) - 1, stops.length - 2));
    const share =
      (k + Math.min(1, (score - stops[k]) / (stops[k + 1] - stops[k]))) / (stops.length - 1);
    return Math.round(Math.max(0, share) * (LEVELS - 1));
  }

  // A pixel takes the mean of the windows in it that pass. Longer runs lie on top.
  paint(raster, cut) {
    const { x, y, strands } = raster.state;
    const [xScale, yScale] = raster.scales;
    const [width, height] = [raster.dot(xScale * x.step), raster.dot(yScale * y.step)];
    const stride = Math.max(1, Math.floor(1 / Math.max(xScale * x.step, yScale * y.step)));
    const [least, { scores }] = [this.toSteps(cut), this];
    const box = this.axes.map((axis) => [axis.from - axis.step / 2, axis.to + axis.step / 2]);
    this.eachIn(box, strands, (piece, from, to) => {
      const [offset, weight] = [this.firsts[piece.run] + piece.first, 32 - Math.clz32(piece.count)];
      for (let first = from; first < to; first += stride) {
        const last = Math.min(first + stride, to);
        let [sum, passed, best] = [0, 0, 0];
        for (let k = offset + first; k < offset + last; k++) {
          if (scores[k] < least) continue;
          sum += scores[k];
          passed++;
          if (scores[k] > best) best = scores[k];
        }
        if (!passed) continue;
        const middle = (first + last - 1) / 2;
        const [atX, atY] = [
          piece.x + middle * piece.dx - x.from,
          piece.y + middle * piece.dy - y.from,
        ];
        const rank = rankOf(weight, this.level(this.toScore(sum / passed)), piece.reverse);
        raster.stamp(atX * xScale, atY * yScale, width, height, rank, this.toScore(best));
      }
    });
  }

  // The stretch of windows that reach `least` steps, around one of a run's. A closed run goes round.
  stretch(run, window, least) {
    const [offset, total, closed] = [this.firsts[run], this.windows[run], this.closed[run]];
    const score = (k) =>
      closed
        ? this.scores[offset + ((k + total) % total)]
        : k < 0 || k >= total
          ? -1
          : this.scores[offset + k];
    let [first, last, best] = [window, window, 0];
    for (; last - first < total && score(last) >= Math.max(least, 0); last++)
      best = Math.max(best, score(last));
    for (; last - first < total && score(first - 1) >= Math.max(least, 0); first--)
      best = Math.max(best, score(first - 1));
    const isWhole = last - first === total;
    const cells = isWhole ? this.cells(run) : last - first + this.filter.window - 1;
    const cell = isWhole ? 0 : first - (closed ? (this.filter.window - 1) >> 1 : 0);
    const spans = this.axes.map((axis, side) => {
      const low = this.place(run, side, cell, cells);
      return [low, low + cells * axis.step];
    });
    const backs = [0, 1].map((side) => Boolean(this.isBack(run, side)));
    return {
      spans,
      cells,
      backs,
      reverse: backs[0] !== backs[1],
      score: this.toScore(best),
      last,
      at: window - first,
    };
  }

  // The runs at a cut that have a dot in a box.
  within(box, strands, cut) {
    const [least, found] = [this.toSteps(cut), new Map()];
    this.eachIn(box, strands, ({ run, first }, from, to) => {
      for (let window = first + from; window < first + to; window++) {
        if (this.scores[this.firsts[run] + window] < least) continue;
        const stretch = this.stretch(run, window, least);
        found.set(`${run} ${stretch.spans}`, stretch);
        window = stretch.last;
      }
    });
    return [...found.values()];
  }
}
