// Ticks, letters, record names and tracks. Each is drawn as if for the x axis, in a turned frame.

const FONT = "11px system-ui, sans-serif", LANE = 8, LABELS = 14, GRAPH = 36;

const rowDepth = (row) => 4 + (row.values ? GRAPH : row.laneCount * LANE + LABELS * row.named);
const marginDepth = (axis, tracks) =>
  (tracks ? axis.rows.reduce((sum, row) => sum + rowDepth(row), 0) : 0) + (axis.names.length > 1 ? 24 : 8);

// Writes those of the labels `[text, from, to]` that fit without touching, the widest span's first.
function drawLabels(context, axis, labels, y) {
  const taken = [];
  context.fillStyle = "#222";
  for (const [text, from, to] of labels.sort((a, b) => b[2] - b[1] - (a[2] - a[1])).slice(0, 200)) {
    const shown = text.length > 24 ? `${text.slice(0, 16)}…${text.slice(-7)}` : text;
    const half = context.measureText(shown).width / 2 + 4;
    const centre = clamp((Math.max(from, 0) + Math.min(to, axis.pixels)) / 2, half - 8, axis.pixels - half + 8);
    if (taken.some(([other, reach]) => Math.abs(other - centre) < reach + half)) continue;
    taken.push([centre, half]);
    context.fillText(shown, centre, y);
  }
}

// `side` is 1 where the margin lies towards growing y, and -1 where it lies the other way.
function drawTicks(context, axis, side) {
  const [first, last] = axis.visible, lettered = axis.codes && axis.scale >= 9;
  context.fillStyle = "#222";
  for (let k = first; lettered && k < last; k++) {
    const centre = axis.toPixel(k + 0.5), symbol = axis.symbols[axis.codes[k]];
    if (centre < 0 || centre > axis.pixels) continue;
    context.save();
    context.translate(centre, 10 * side);
    const upright = side < 0 && symbol.length === 1;
    if (upright) context.rotate(Math.PI / 2);
    context.fillText(symbol, 0, 0, axis.scale - 1);
    context.restore();
  }
  // Ticks count within each record that is wide enough for any.
  const record = axis.record(first), within = record === axis.record(last - 1);
  const least = Math.max(1, (within ? 90 : 60) / axis.scale), power = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map((k) => k * power).find((size) => size >= least);
  const [factor, unit] = axis.units.findLast(([size]) => size <= step * 2);
  const start = lettered ? 18 : 0;
  let taken = -Infinity;
  eachRecord(axis, (k, from, to) => {
    if (!within && to - from < step * axis.scale) return;
    const shift = axis.starts[k] - axis.offsets[k], end = Math.min(last, axis.offsets[k + 1]) + shift;
    for (let tick = Math.ceil((Math.max(first, axis.offsets[k]) + shift + 1) / step) * step; tick <= end; tick += step) {
      const pixel = axis.toPixel(tick - shift - 0.5), text = number(tick / factor);
      const half = context.measureText(text).width / 2 + 2;
      if (pixel < 0 || pixel > axis.pixels || pixel - half < taken) continue;
      taken = pixel + half;
      context.fillRect(Math.round(pixel), start * side, 1, 4 * side);
      context.fillText(text, pixel, (start + 13) * side);
    }
  });
  const named = within && axis.names.length > 1 ? axis.names[record] : "";
  const name = [axis.label, named].filter(Boolean).join(": ").slice(0, 80);
  context.fillText(`${name} (${unit}${within ? "" : " within each record"})`, axis.pixels / 2, 47 * side);
}

function drawFeatures(context, axis, row, base, side) {
  const labels = [], drawnTo = new Array(row.laneCount).fill(-1);
  for (let k = 0, end = countUpTo(row.starts, axis.to); k < end; k++) {
    if (row.ends[k] <= axis.from) continue;
    const from = Math.max(0, axis.toPixel(row.starts[k])), lane = row.lanes[k];
    const to = Math.min(axis.pixels, Math.max(from + 1, axis.toPixel(row.ends[k])));
    if (to < drawnTo[lane] + 0.5 && to - from < 2) continue;
    drawnTo[lane] = to;
    const head = Math.min(4, (to - from) * 0.6), low = base + lane * LANE;
    const left = from + head * (row.strands[k] === "-"), right = to - head * (row.strands[k] === "+");
    context.fillStyle = row.colour;
    if (to - from < 3) {
      context.fillRect(from, low * side, to - from, 7 * side);
    } else {
      context.beginPath();
      [[from, 3.5], [left, 0], [right, 0], [to, 3.5], [right, 7], [left, 7]]
        .forEach(([along, away]) => context.lineTo(along, (low + away) * side));
      context.fill();
    }
    if (row.labels[k] && to - from > 1) labels.push([row.labels[k], from, to]);
  }
  drawLabels(context, axis, labels, (base + row.laneCount * LANE + 7) * side);
}

function drawGraph(context, axis, row, base, side) {
  const columns = Math.ceil(axis.pixels), lows = new Float64Array(columns), highs = new Float64Array(columns);
  row.values.forEach((value, k) => {
    const last = Math.min(columns, Math.ceil(axis.toPixel(row.ends[k])));
    for (let c = Math.max(0, Math.floor(axis.toPixel(row.starts[k]))); c < last; c++) {
      lows[c] = Math.min(lows[c], value);
      highs[c] = Math.max(highs[c], value);
    }
  });
  const scale = GRAPH / (row.high - row.low || 1);
  context.fillStyle = row.colour;
  lows.forEach((low, c) =>
    context.fillRect(c, (base + (low - row.low) * scale) * side, 1, (highs[c] - low) * scale * side));
}

// Calls `visit(record, from, to)` in pixels for the records in view that are wide enough to see.
function eachRecord(axis, visit) {
  for (let k = axis.record(axis.from), last = axis.record(axis.to); k <= last; k++) {
    const from = axis.toPixel(axis.offsets[k]), to = axis.toPixel(axis.offsets[k + 1]);
    if (to - from >= 3) visit(k, from, to);
  }
}

function drawTracks(context, axis, side, tracks) {
  let base = 4;
  for (const row of tracks ? axis.rows : []) {
    (row.values ? drawGraph : drawFeatures)(context, axis, row, base, side);
    context.fillStyle = row.colour;
    context.textAlign = "right";
    context.fillText(row.title, -5, (base + (row.values ? GRAPH : row.laneCount * LANE) / 2) * side, 58);
    context.textAlign = "center";
    base += rowDepth(row);
  }
  const labels = [];
  eachRecord(axis, (k, from, to) => {
    context.fillStyle = "#7a5195";
    const left = Math.max(from, 0);
    if (axis.flipped[k]) context.fillRect(left, base * side, Math.min(to, axis.pixels) - left, 3 * side);
    if (axis.names.length > 1 && to - from > 12) labels.push([axis.names[k], from, to]);
  });
  drawLabels(context, axis, labels, (base + 12) * side);
}

function drawBorders(context, axis, across, side) {
  const line = (pixel) => pixel > 0 && pixel < axis.pixels && context.fillRect(Math.round(pixel), 0, 1, -across * side);
  context.fillStyle = "#0001";
  const [first, last] = axis.visible;
  for (let k = first; axis.scale >= 9 && k < last; k++) line(axis.toPixel(k));
  context.fillStyle = "#0002";
  eachRecord(axis, (_, from, to) => [from, to].forEach(line));
}

function drawLegend(context, plot, y) {
  context.fillStyle = "#222";
  plot.strands.forEach((reverse, k) => {
    const left = plot.x.pixels / 2 + 200 * (k - plot.strands.length / 2) + 66;
    plot.ramps[reverse].forEach((colour, level, all) => {
      context.fillStyle = `rgb(${colour.slice(0, 3)})`;
      context.fillRect(left + level * 120 / all.length, y, 120 / all.length + 0.5, 8);
    });
    context.fillStyle = "#222";
    context.fillText(plot.strands.length > 1 || reverse ? ["forward", "reverse"][reverse] : "score", left - 26, y + 4);
    plot.legend.forEach(([at, text]) => context.fillText(text, left + 120 * at, y + 17));
  });
}
