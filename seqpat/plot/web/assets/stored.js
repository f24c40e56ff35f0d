// The source of a file's page: all that it can show was stored in it.
//
// A source gives the `scene` of a state, and answers `pick`, `table` and `symbolAt`. live.js has the other.

import { counted, fromBase64, number, rounded, unpack } from "./data.js";
import { eachLine } from "./raster.js";
import { Runs } from "./runs.js";
import { PLACE_COLUMNS, tableOf } from "./tables.js";
import { filterText, scoreText, shadeText } from "./texts.js";

const SHARP = 1.6; // CSS pixels up to which a picture's pixel passes for a point
const BLURRED = 8; // and from which it only marks a place
const CLOSER = 2; // times enlarged, from which what an overview may leave out is worth a warning
const MOST_PAIRS = 20000;

const spansOf = (ends, k) =>
  [0, 1].map((side) => [ends[4 * k + side], ends[4 * k + 2 + side]].sort((a, b) => a - b));

// The whole alignment or given pair that a line is part of.
export function matchOfLine(lines, k) {
  const { ends, shades } = lines.wholes || lines;
  const value = lines.isIdentity ? { identity: rounded(shades[k] / 100, 6) } : { score: shades[k] };
  const path = [...ends.subarray(4 * k, 4 * k + 4)];
  return {
    spans: spansOf(ends, k),
    reverse: lines.reverse[k],
    path,
    facts: shadeText(lines, shades[k]),
    ...value,
  };
}

export function tableOfLines(state, { lines, wantsLine }) {
  const found = new Map();
  eachLine(state, lines, wantsLine, (k) => {
    const match = matchOfLine(lines, k);
    found.set(`${match.path}`, match);
  });
  const flipped = state.about.options.order ? ["b_flipped"] : [];
  return tableOf(
    state.axes,
    [...PLACE_COLUMNS, lines.isIdentity ? "identity" : "score", ...flipped],
    [...found.values()],
  );
}

export class Stored {
  static async open(packed) {
    const parts = Object.entries(packed).map(async ([key, text]) => [
      key,
      await unpack(fromBase64(text)),
    ]);
    const { content, ...rest } = Object.fromEntries(await Promise.all(parts));
    return Object.assign(new Stored(), content, rest);
  }

  attach(state) {
    this.state = state;
    this.runs &&= new Runs(this.runs, this.filter, state.axes);
    this.linesName = this.runs && this.lines && (this.lines.aligned ? "Alignments" : "Given pairs");
  }

  update() {}

  // CSS pixels for one of a picture's, along the axis on which they are larger.
  coarseness({ size }) {
    return Math.max(...this.state.axes.map((axis, k) => (axis.scale * axis.length) / size[k]));
  }

  // The slider of a page without dots is for its lines.
  get slider() {
    const { filter, lines } = this;
    if (filter) return { min: filter.cut, max: filter.top, step: filter.step };
    const least = lines.shades.reduce((low, shade) => Math.min(low, shade), lines.stops[0]);
    const name = lines.isIdentity ? "Identity, %" : "Score";
    return { min: Math.floor(least), max: Math.ceil(lines.stops.at(-1)), step: 1, name };
  }

  scene() {
    const { state, filter, runs, slider } = this;
    const cut = Math.max(state.cut ?? slider.min, slider.min);
    const isCoarse = this.lines?.aligned && state.enlargement > this.lines.finest;
    const lines = (!runs || (state.lines ?? !isCoarse)) && this.lines;
    const wantsLine = (k) => state.strands[lines.reverse[k]] && (runs || lines.shades[k] >= cut);
    const scene = {
      filter,
      slider,
      cut,
      lines,
      wantsLine,
      pictures: [],
      lack: this.lack(lines, isCoarse),
    };
    if (!runs)
      return {
        ...scene,
        settings: this.settings + (cut > slider.min ? `; from ${shadeText(lines, cut)}` : ""),
      };

    const picture =
      this.coarseness(this.picture) <= SHARP ? this.picture : (this.finer ?? this.picture);
    const [size, isWhole] = [this.coarseness(picture), runs.count === runs.total];
    if (size <= SHARP || (!isWhole && size < BLURRED)) scene.pictures = [picture];
    else Object.assign(scene, { runs, under: !isWhole && picture });
    scene.partial = !isWhole;
    if (!isWhole && size > SHARP) {
      const held = `this page holds only the longest ${number(runs.count)} of ${counted(runs.total, "run")}`;
      scene.lack = `Incomplete: ${held}, and squares mark where dots were found.`;
    }
    const over =
      lines && (lines.aligned ? "alignments, over dots of " : "given pairs, over dots of ");
    return { ...scene, settings: (over || "") + filterText(filter, cut, state.about) };
  }

  lack(lines, isCoarse) {
    if (lines && lines.total > lines.shades.length)
      return "Incomplete: this page holds only the longest lines.";
    if (lines && isCoarse)
      return "Coarse: these lines skip the gaps that would show at this scale.";
    if (this.state.enlargement < CLOSER) return "";
    if (this.filter?.sampled) return "Sampled: weak or repeated runs may be missing here.";
    return !this.runs && lines.aligned
      ? "Alignments only: this page has no dots, and no short repeats."
      : "";
  }

  status({ cut, partial }) {
    if (!this.runs || partial) return "";
    const { axes, strands } = this.state;
    return `${counted(
      this.runs.within(
        axes.map((axis) => axis.visible),
        strands,
        cut,
      ).length,
      "run",
    )} in view`;
  }

  side(k) {
    return this.letters.sides[k] ?? this.letters.sides[0];
  }

  symbolAt(k, position) {
    return this.letters && this.side(k).symbols[this.side(k).codes[position]];
  }

  // What so many cells of a match hold from its cell `first`, in the order in which they are paired.
  cells(k, { spans, backs }, first, count) {
    const [axis, { codes, symbols, complement }] = [this.state.axes[k], this.side(k)];
    const [[from, to], record, size] = [spans[k], axis.record(spans[k][0]), symbols.length];
    const at = (position) => codes[axis.around(position, record)];
    const code = (letter) => (backs[k] ? complement[at(to - 1 - letter)] : at(from + letter));
    const codon = (cell) =>
      this.letters.codons[(code(3 * cell) * size + code(3 * cell + 1)) * size + code(3 * cell + 2)];
    return Array.from({ length: count }, (_, cell) =>
      axis.step > 1 ? codon(first + cell) : symbols[code(first + cell)],
    );
  }

  pairs(match) {
    const count = Math.min(match.cells, MOST_PAIRS);
    const first = Math.max(0, Math.min(match.at - (count >> 1), match.cells - count));
    const rows = [0, 1].map((k) => this.cells(k, match, first, count));
    const same = rows[0].map(
      (symbol, k) => symbol === rows[1][k] && !this.letters.unknown.includes(symbol),
    );
    const strides = this.state.axes.map((axis, k) => (match.backs[k] ? -axis.step : axis.step));
    const borders = this.state.axes.map((axis, k) => {
      const [span, back] = [match.spans[k], +match.backs[k]];
      return axis.around(span[back] + first * strides[k] - back, axis.record(span[0])) + back;
    });
    return {
      rows,
      same,
      strides,
      borders,
      focus: match.at - first,
      isExcerpt: count < match.cells,
    };
  }

  async pick({ line, box, reverse }, { cut, lines }) {
    if (line !== undefined)
      return { ...matchOfLine(lines, line), remark: "This page holds its ends, but not its path." };
    const found = this.runs.within(box, [!reverse, reverse], cut);
    if (!found.length) return { problem: "This page does not hold the runs of that dot." };
    const match = found.reduce((best, other) => (other.cells > best.cells ? other : best));
    const [[left, right], [low, high]] = match.spans;
    const path = match.reverse ? [left, high, right, low] : [left, low, right, high];
    const facts = `best window ${scoreText(this.filter, match.score)}`;
    if (!this.letters)
      return {
        ...match,
        path,
        facts,
        remark: "The letters were left out to keep this page small.",
      };
    const pairs = this.pairs(match);
    const share = rounded((100 * pairs.same.filter(Boolean).length) / pairs.same.length, 3);
    return {
      ...match,
      path,
      pairs,
      facts: pairs.isExcerpt ? facts : `${share}% identical without gaps, ${facts}`,
    };
  }

  async table(scene) {
    const { axes, strands } = this.state;
    if (!this.runs) return tableOfLines(this.state, scene);
    if (scene.partial)
      throw new Error("this page does not hold all the runs; give the command below -o runs.tsv");
    return tableOf(
      axes,
      this.runs.columns,
      this.runs.within(
        axes.map((axis) => axis.visible),
        strands,
        scene.cut,
      ),
    );
  }
}
