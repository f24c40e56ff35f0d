// Ticks, letters, record names and tracks. Each is drawn as if for the x axis, in a turned frame.
// `side` is 1 where the margin lies towards growing y, and -1 where it lies the other way.

import { clamp, countUpTo, number } from "./data.js";

export const INK = "#222";
export const FLIPPED = "#7a5195";
const [LANE, LABELS, GRAPH, WORDS, NAMES, LETTER] = [8, 14, 36, 64, 136, 8]; // pixels
const LETTERED = 10; // pixels for a symbol, from which it is written

const rowDepth = (row) => 4 + (row.values ? GRAPH : row.laneCount * LANE + LABELS * row.named);
const letterDepth = (axis) => (axis.wordy ? WORDS : 0);
const nameDepth = (axis) => Math.min(NAMES, LETTER * (axis.longestName + 1));

export const tickDepth = (axis) => 58 + letterDepth(axis);
// Where there is room, the names of records `standOut` from their axis, so that many more fit.
export const trackDepth = (axis, tracks, standOut) =>
  (tracks ? axis.rows.reduce((sum, row) => sum + rowDepth(row), 0) : 0) +
  (axis.names.length > 1 ? (standOut ? nameDepth(axis) + 14 : 24) : 8);

// Shortened in the middle until it fits.
export function fitted(context, text, width) {
  let [shown, kept] = [text.slice(0, 200), Math.min(text.length, 200)];
  while (kept > 1 && context.measureText(shown).width > width) {
    kept -= 1 + (kept >> 4);
    shown = `${text.slice(0, Math.ceil(kept * 0.7))}…${text.slice(text.length - Math.floor(kept * 0.3))}`;
  }
  return shown;
}

// Writes those of the labels `[text, from, to]` that fit without touching, the widest span's first.
function drawLabels(context, axis, labels, y) {
  const taken = [];
  context.fillStyle = INK;
  for (const [text, from, to] of labels.sort((a, b) => b[2] - b[1] - (a[2] - a[1])).slice(0, 200)) {
    const shown = fitted(context, text, Math.min(axis.pixels, Math.max(150, to - from)));
    const half = context.measureText(shown).width / 2 + 5;
    const centre = clamp((from + to) / 2, half - 5, axis.pixels - half + 5);
    const isAway = centre < from - half / 2 || centre > to + half / 2;
    if (isAway || taken.some(([other, reach]) => Math.abs(other - centre) < reach + half)) continue;
    taken.push([centre, half]);
    context.fillText(shown, centre, y);
  }
}

// Letters stand upright, and words stand out from their axis. Returns whether there were any.
function drawSymbols(context, axis, side, symbolAt) {
  const [first, last] = axis.visible;
  if (axis.scale < LETTERED || symbolAt(first) === undefined) return false;
  for (let k = first; k < last; k++) {
    const centre = axis.toPixel(k + 0.5);
    if (centre < 0 || centre > axis.pixels) continue;
    context.save();
    context.translate(centre, (axis.wordy ? 4 : 10) * side);
    if (axis.wordy || side < 0) context.rotate((-side * Math.PI) / 2);
    if (axis.wordy) context.textAlign = "right";
    context.fillText(fitted(context, symbolAt(k) ?? "", WORDS + 12), 0, 0);
    context.restore();
  }
  return true;
}

// Ticks count within each record that is wide enough for any.
export function drawTicks(context, axis, side, symbolAt) {
  context.fillStyle = INK;
  const start = drawSymbols(context, axis, side, symbolAt) ? 18 + letterDepth(axis) : 0;
  const [first, last] = axis.visible;
  const [record, within] = [axis.record(first), axis.record(first) === axis.record(last - 1)];
  const least = Math.max(1, Math.min(within ? 90 : 60, axis.pixels / 3) / axis.scale);
  const step = [1, 2, 5, 10]
    .map((k) => k * 10 ** Math.floor(Math.log10(least)))
    .find((size) => size >= least);
  const [factor, unit] = axis.units.findLast(([size]) => size <= step * 2);
  let taken = side < 0 ? -2 : -1e9; // the corner is the other axis's
  for (const [k, from, to] of axis.visibleRecords()) {
    if (!within && to - from < step * axis.scale) continue;
    const shift = axis.starts[k] - axis.offsets[k];
    const end = Math.min(last, axis.offsets[k + 1]) + shift;
    for (
      let tick = Math.ceil((Math.max(first, axis.offsets[k]) + shift + 1) / step) * step;
      tick <= end;
      tick += step
    ) {
      const [pixel, text] = [axis.toPixel(tick - shift - 0.5), number(tick / factor)];
      const half = context.measureText(text).width / 2 + 2;
      if (pixel < 0 || pixel > axis.pixels || pixel - half < taken) continue;
      taken = pixel + half;
      context.fillRect(Math.round(pixel), start * side, 1, 4 * side);
      context.fillText(text, pixel, (start + 13) * side);
    }
  }
  const named = within && (axis.names.length > 1 || axis.flipped[record]) ? axis.name(record) : "";
  const suffix = ` (${unit}${within ? "" : " within each record"})`;
  const room = Math.max(axis.pixels + 40 - context.measureText(suffix).width, 60);
  const name = fitted(context, [axis.label, named].filter(Boolean).join(": "), room);
  context.fillText(name + suffix, axis.pixels / 2, (start ? start + 29 : 34) * side);
}

function drawFeatures(context, axis, row, base, side) {
  const [labels, drawnTo] = [[], new Array(row.laneCount).fill(-1)];
  context.fillStyle = row.colour;
  for (let k = 0, end = countUpTo(row.starts, axis.to); k < end; k++) {
    if (row.ends[k] <= axis.from) continue;
    const [from, lane] = [Math.max(0, axis.toPixel(row.starts[k])), row.lanes[k]];
    const to = Math.min(axis.pixels, Math.max(from + 1, axis.toPixel(row.ends[k])));
    if (from >= to || (to < drawnTo[lane] + 0.5 && to - from < 2)) continue;
    drawnTo[lane] = to;
    const [head, low] = [Math.min(4, (to - from) * 0.6), base + lane * LANE];
    const [left, right] = [
      from + head * (row.strands[k] === "-"),
      to - head * (row.strands[k] === "+"),
    ];
    if (to - from < 3) {
      context.fillRect(from, low * side, to - from, 7 * side);
    } else {
      context.beginPath();
      for (const [along, away] of [
        [from, 3.5],
        [left, 0],
        [right, 0],
        [to, 3.5],
        [right, 7],
        [left, 7],
      ]) {
        context.lineTo(along, (low + away) * side);
      }
      context.fill();
    }
    if (row.labels[k] && to - from > 1) labels.push([row.labels[k], from, to]);
  }
  drawLabels(context, axis, labels, (base + row.laneCount * LANE + 7) * side);
}

function drawGraph(context, axis, row, base, side) {
  const columns = Math.ceil(axis.pixels);
  const [lows, highs] = [new Float64Array(columns), new Float64Array(columns)];
  for (const [k, value] of row.values.entries()) {
    const last = Math.min(columns, Math.ceil(axis.toPixel(row.ends[k])));
    for (let c = Math.max(0, Math.floor(axis.toPixel(row.starts[k]))); c < last; c++) {
      lows[c] = Math.min(lows[c], value);
      highs[c] = Math.max(highs[c], value);
    }
  }
  const scale = GRAPH / (row.high - row.low || 1);
  context.fillStyle = row.colour;
  for (const [c, low] of lows.entries()) {
    context.fillRect(
      c,
      (base + (low - row.low) * scale) * side,
      1,
      (highs[c] - low) * scale * side,
    );
  }
}

export function drawTracks(context, axis, side, tracks, standOut) {
  let base = 4;
  for (const row of tracks ? axis.rows : []) {
    (row.values ? drawGraph : drawFeatures)(context, axis, row, base, side);
    context.fillStyle = row.colour;
    context.textAlign = "right";
    context.fillText(
      row.title,
      -5,
      (base + (row.values ? GRAPH : row.laneCount * LANE) / 2) * side,
      52,
    );
    context.textAlign = "center";
    base += rowDepth(row);
  }
  const labels = [];
  context.fillStyle = FLIPPED;
  for (const [k, from, to] of axis.visibleRecords()) {
    if (axis.flipped[k]) context.fillRect(from, base * side, to - from, 3 * side);
    if (axis.names.length > 1 && to - from > 12) labels.push([axis.names[k], from, to]);
  }
  if (!standOut) return drawLabels(context, axis, labels, (base + 12) * side);
  context.rotate(Math.PI / 2);
  Object.assign(context, { fillStyle: INK, textAlign: "left" });
  for (const [name, from, to] of labels)
    context.fillText(fitted(context, name, nameDepth(axis)), base + 7, -(from + to) / 2);
}

// The pixels of the lines between letters, and of those between records.
export function gridOf(axis) {
  const [first, last] = axis.visible;
  const letters =
    axis.scale >= LETTERED
      ? Array.from({ length: last - first }, (_, k) => axis.toPixel(first + k))
      : [];
  const records = new Set([...axis.visibleRecords()].flatMap(([, from, to]) => [from, to]));
  return [letters, [...records]].map((pixels) =>
    pixels.filter((pixel) => pixel > 0 && pixel < axis.pixels),
  );
}
