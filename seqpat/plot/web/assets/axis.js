// Records end to end, and the part of them that is in view: `from` to `to`, over `pixels`.

import { clamp, countUpTo, number } from "./data.js";

const WIDEST_SYMBOL = 30; // pixels

export class Axis {
  constructor(stored) {
    Object.assign(this, stored);
    this.length = this.offsets.at(-1);
    this.longestName = this.names.reduce((most, name) => Math.max(most, name.length), 0);
    this.pixels = 1;
    this.show(0, this.length);
  }

  get span() {
    return this.to - this.from;
  }
  get scale() {
    return this.pixels / this.span;
  }
  toPixel(position) {
    return (position - this.from) * this.scale;
  }
  toPosition(pixel) {
    return this.from + pixel / this.scale;
  }

  // The symbols in view, as whole positions.
  get visible() {
    return [Math.floor(this.from + 1e-4), Math.min(this.length, Math.ceil(this.to - 1e-4))];
  }

  show(from, to) {
    const span = Math.min(this.length, Math.max(to - from, this.pixels / WIDEST_SYMBOL));
    this.from = clamp((from + to - span) / 2, 0, this.length - span);
    this.to = this.from + span;
  }

  pan(pixels) {
    const shift = pixels / this.scale;
    this.show(this.from + shift, this.to + shift);
  }

  // Keeps the position under this pixel in place.
  zoom(factor, pixel) {
    const span = Math.max(this.span / factor, this.pixels / WIDEST_SYMBOL);
    const from = this.toPosition(pixel) - (span * pixel) / this.pixels;
    this.show(from, from + span);
  }

  record(position) {
    return clamp(countUpTo(this.offsets, position) - 1, 0, this.names.length - 1);
  }

  // A position beyond an end of a circular record, as one on it.
  around(position, record) {
    const first = this.offsets[record];
    const length = this.offsets[record + 1] - first;
    return first + ((((position - first) % length) + length) % length);
  }

  // The 1-based coordinate of the symbol at a position, as tables give it.
  coordinate(position, record = this.record(position)) {
    return Math.floor(position) - this.offsets[record] + this.starts[record] + 1;
  }

  name(record) {
    return this.names[record] + (this.flipped[record] ? " (flipped)" : "");
  }

  describe(from, to, last = this.record(to - 1)) {
    const first = this.record(from);
    const start = `${this.name(first)}:${number(this.coordinate(from))}`;
    const end = number(this.coordinate(to - 1, last));
    if (to - from <= 1) return start;
    return first === last ? `${start}-${end}` : `${start} to ${this.name(last)}:${end}`;
  }

  // The reading frame of a stretch: 1 to 3 from its record's start, or -1 to -3 from its end.
  frame(from, to, back) {
    const record = this.record(from);
    const [first, last] = this.offsets.subarray(record, record + 2);
    return back
      ? -(((this.around(first + last - to, record) - first) % 3) + 1)
      : ((from - first) % 3) + 1;
  }

  // The records in view, each as `[record, from, to]` with the pixels of its visible part.
  *visibleRecords() {
    const [first, last] = this.visible;
    for (let k = this.record(first), stop = this.record(last - 1); k <= stop; k++) {
      const from = Math.max(0, this.toPixel(this.offsets[k]));
      const to = Math.min(this.pixels, this.toPixel(this.offsets[k + 1]));
      if (to - from >= 3) yield [k, from, to];
    }
  }

  featuresAt(position, slack) {
    return this.rows
      .filter((row) => row.labels)
      .flatMap((row) => {
        const found = [];
        for (let k = countUpTo(row.starts, position + slack) - 1; k >= 0 && found.length < 3; k--) {
          if (row.ends[k] > position - slack) found.push(`${row.title} ${row.labels[k]}`.trim());
        }
        return found;
      });
  }
}
