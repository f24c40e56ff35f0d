// Records end to end, and the part of them that is in view: `from` to `to`, over `pixels`.

const WIDEST_SYMBOL = 30; // pixels

class Axis {
  constructor(stored, letters) {
    Object.assign(this, stored);
    this.length = this.offsets.at(-1);
    this.codes = letters && new (this.symbols.length > 256 ? Uint32Array : Uint8Array)(letters);
    this.pixels = 1;
    this.show(0, this.length);
  }

  get scale() { return this.pixels / (this.to - this.from); }
  toPixel(position) { return (position - this.from) * this.scale; }
  toPosition(pixel) { return this.from + pixel / this.scale; }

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
    const fixed = this.toPosition(pixel);
    const span = Math.max((this.to - this.from) / factor, this.pixels / WIDEST_SYMBOL);
    const from = fixed - span * pixel / this.pixels;
    this.show(from, from + span);
  }

  record(position) {
    return clamp(countUpTo(this.offsets, position) - 1, 0, this.names.length - 1);
  }

  // A position past the end of a circular record, as one on it.
  around(position, record) {
    const first = this.offsets[record];
    return first + (position - first) % (this.offsets[record + 1] - first);
  }

  // The 1-based coordinate of the symbol at a position, as tables give it.
  coordinate(position, record = this.record(position)) {
    return Math.floor(position) - this.offsets[record] + this.starts[record] + 1;
  }

  describe(from, to, last = this.record(to - 1)) {
    const first = this.record(from);
    const name = (k) => this.names[k] + (this.flipped[k] ? " (flipped)" : "");
    const start = `${name(first)}:${number(this.coordinate(from))}`, end = number(this.coordinate(to - 1, last));
    if (to - from <= 1) return start;
    return first === last ? `${start}-${end}` : `${start} to ${name(last)}:${end}`;
  }

  // The symbols in view, as whole positions.
  get visible() {
    return [Math.floor(this.from + 1e-6), Math.min(this.length, Math.ceil(this.to - 1e-6))];
  }

  featuresAt(position, slack) {
    return this.rows.filter((row) => row.labels).flatMap((row) => {
      const found = [];
      for (let k = countUpTo(row.starts, position + slack) - 1; k >= 0 && found.length < 3; k--) {
        if (row.ends[k] > position - slack) found.push(`${row.title} ${row.labels[k]}`.trim());
      }
      return found;
    });
  }

  // The positions of `name`, `name:start-end`, `start-end` or a feature's label.
  find(text) {
    const whole = this.names.indexOf(text);
    if (whole >= 0) return [this.offsets[whole], this.offsets[whole + 1]];
    for (const row of this.rows) {
      const k = row.labels?.findIndex((label) => label.toLowerCase() === text.toLowerCase()) ?? -1;
      if (k >= 0) return [row.starts[k], row.ends[k]];
    }
    const parts = /^(?:(.*):)?\s*(\d[\d,]*)\s*(?:-|\.\.)\s*(\d[\d,]*)$/.exec(text);
    if (!parts) return null;
    const record = parts[1] === undefined && this.names.length === 1 ? 0 : this.names.indexOf(parts[1]);
    if (record < 0) return null;
    const [start, end] = parts.slice(2).map((digits) => +digits.replaceAll(",", "") - this.starts[record]);
    const [first, last] = this.offsets.slice(record, record + 2);
    const span = [Math.max(first, first + start - 1), Math.min(last, first + end)];
    return span[0] < span[1] ? span : null;
  }

  // What a run's cells hold, in the order in which they are paired.
  cells(from, length, reversed, codons, most) {
    const count = Math.min(length / this.step, most);
    const record = this.record(from), at = (k) => this.codes[this.around(from + k, record)];
    const code = (k) => reversed ? this.complement[at(length - 1 - k)] : at(k);
    const size = this.symbols.length;
    return Array.from({ length: count }, (_, k) => this.step === 1
      ? this.symbols[code(k)]
      : codons[(code(3 * k) * size + code(3 * k + 1)) * size + code(3 * k + 2)]);
  }
}
