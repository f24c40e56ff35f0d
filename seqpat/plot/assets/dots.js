// Runs to pixels. Writing into an image is many times faster than asking the canvas for lines.

// Calls `visit(k, left, bottom, right, top)` with the dots' box, in pixels, of each run in view.
function eachVisible(plot, runs, filter, visit) {
  const { x, y } = plot, own = runs === plot.runs;
  const xScale = x.scale, yScale = y.scale, xFrom = x.from, yFrom = y.from;
  const xPixels = x.pixels, yPixels = y.pixels, xStep = x.step, yStep = y.step;
  const lead = own ? (plot.window - 1) >> 1 : 0, trail = own ? plot.window >> 1 : 0;
  const first = runs === plot.shaded ? countUpTo(runs.score, filter.cut - 1e-4) : 0;
  const { x: xs, y: ys, width, height, flags } = runs, wanted = [filter.forward, filter.reverse];
  for (let k = first; k < runs.count; k++) {
    const reverse = flags[k] & REVERSE, aBack = (flags[k] & A_REVERSED) >> 1, bBack = aBack ^ reverse;
    const left = (xs[k] + (aBack ? trail : lead) * xStep - xFrom) * xScale;
    const right = left + (width[k] - (lead + trail) * xStep) * xScale;
    if (!wanted[reverse] || right <= 0 || left >= xPixels) continue;
    const bottom = (ys[k] + (bBack ? trail : lead) * yStep - yFrom) * yScale;
    const top = bottom + (height[k] - (lead + trail) * yStep) * yScale;
    if (top <= 0 || bottom >= yPixels) continue;
    const from = reverse ? top : bottom, rise = reverse ? bottom - top : top - bottom;
    const enter = from + rise * Math.max(0, -left / (right - left));
    const leave = from + rise * Math.min(1, (xPixels - left) / (right - left));
    if (Math.max(enter, leave) > 0 && Math.min(enter, leave) < yPixels) visit(k, left, bottom, right, top);
  }
}

function paintRuns(plot, runs, filter, image, ratio) {
  const pixels = new Uint32Array(image.data.buffer), { width, height } = image;
  const shaded = runs === plot.shaded, own = runs === plot.runs;
  const thin = Math.round((shaded ? 2 : 1) * ratio);
  const cellWidth = plot.x.step * plot.x.scale, cellHeight = plot.y.step * plot.y.scale;
  const side = (cell) => own ? Math.max(thin, Math.round(cell * ratio) - (cell > 8)) : thin;
  const stampWidth = side(cellWidth), stampHeight = side(cellHeight);
  let count = 0;
  eachVisible(plot, runs, filter, (k, left, bottom, right, top) => {
    count++;
    const reverse = runs.flags[k] & REVERSE;
    const colour = shaded ? plot.colours[reverse][plot.levels[k]] : 0xff222222;
    let stamps = Math.ceil(Math.max(right - left, top - bottom) * ratio);
    if (own) stamps = Math.min(stamps, Math.round((right - left) / cellWidth));
    const dx = (right - left) * ratio / stamps, dy = (reverse ? 1 : -1) * (top - bottom) * ratio / stamps;
    const x0 = left * ratio + (dx - stampWidth) / 2 + 0.5;
    const y0 = height - (reverse ? top : bottom) * ratio + (dy - stampHeight) / 2 + 0.5;
    const last = Math.min(stamps, (width - x0) / dx);
    for (let s = Math.max(0, Math.floor((-stampWidth - x0) / dx)); s < last; s++) {
      const column = Math.floor(x0 + s * dx), row = Math.floor(y0 + s * dy);
      const from = Math.max(column, 0), to = Math.min(column + stampWidth, width);
      for (let r = Math.max(row, 0), end = Math.min(row + stampHeight, height); r < end; r++) {
        for (let c = from; c < to; c++) pixels[r * width + c] = colour;
      }
    }
  });
  return count;
}

// The run within a few pixels of a point, or -1. Of equally near ones, the best scoring.
function nearestRun(plot, runs, filter, px, py) {
  let nearest = -1, least = Math.max(6, plot.x.scale * plot.x.step / 2);
  eachVisible(plot, runs, filter, (k, left, bottom, right, top) => {
    if (px < left - least || px > right + least || py < bottom - least || py > top + least) return;
    const reverse = runs.flags[k] & REVERSE, from = reverse ? top : bottom;
    const dx = right - left, dy = reverse ? bottom - top : top - bottom;
    const along = clamp(((px - left) * dx + (py - from) * dy) / (dx * dx + dy * dy), 0, 1);
    const distance = Math.max(1, Math.hypot(left + along * dx - px, from + along * dy - py));
    if (distance <= least) [nearest, least] = [k, distance];
  });
  return nearest;
}

// Gives each run its shade, and packs the two ramps as pixels.
function prepareColours(plot) {
  plot.shaded = plot.window ? plot.runs : plot.given;
  plot.colours = plot.ramps.map((ramp) => new Uint32Array(Uint8Array.from(ramp.flat()).buffer));
  plot.levels = new Uint8Array(plot.shaded.count);
  plot.levelStarts.forEach((start, level) => plot.levels.fill(level, start));
}
