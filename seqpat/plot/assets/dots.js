// Runs to pixels. Writing into an image is many times faster than asking the canvas for lines.

// Calls `visit(k, left, bottom, right, top)` with the box, in pixels, of each line of dots in view.
function eachVisible(plot, runs, filter, visit) {
  const { x, y } = plot, own = runs === plot.runs;
  const xScale = x.scale, yScale = y.scale, xFrom = x.from, yFrom = y.from;
  const xPixels = x.pixels, yPixels = y.pixels, xStep = x.step, yStep = y.step;
  const first = runs === plot.shaded ? countUpTo(runs.score, filter.cut - 1e-4) : 0;
  const { x: xs, y: ys, width, height, flags } = runs, wanted = [filter.forward, filter.reverse];

  function offer(k, atX, atY, across, up) {
    const left = (atX - xFrom) * xScale, right = left + across * xScale;
    const bottom = (atY - yFrom) * yScale, top = bottom + up * yScale;
    if (right <= 0 || left >= xPixels || top <= 0 || bottom >= yPixels) return;
    const reverse = flags[k] & REVERSE, from = reverse ? top : bottom, rise = reverse ? bottom - top : top - bottom;
    const enter = from + rise * Math.max(0, -left / (right - left));
    const leave = from + rise * Math.min(1, (xPixels - left) / (right - left));
    if (Math.max(enter, leave) > 0 && Math.min(enter, leave) < yPixels) visit(k, left, bottom, right, top);
  }

  // A line for each stretch between origins.
  function offerLaps(k, atX, atY, across, up) {
    const reverse = flags[k] & REVERSE, inX = x.record(xs[k]), inY = y.record(ys[k]), cells = across / xStep;
    for (let done = 0; done < cells;) {
      const left = x.around(atX + done * xStep, inX);
      const edge = y.around(reverse ? atY + up - done * yStep - 1 : atY + done * yStep, inY) + reverse;
      const room = reverse ? edge - y.offsets[inY] : y.offsets[inY + 1] - edge;
      const count = Math.ceil(Math.min(cells - done, (x.offsets[inX + 1] - left) / xStep, room / yStep));
      offer(k, left, edge - reverse * count * yStep, count * xStep, count * yStep);
      done += count;
    }
  }

  for (let k = first; k < runs.count; k++) {
    const reverse = flags[k] & REVERSE, aBack = (flags[k] & A_REVERSED) >> 1, bBack = aBack ^ reverse;
    if (!wanted[reverse]) continue;
    const blank = own && !(flags[k] & CLOSED) ? plot.window - 1 : 0; // cells at no window's centre
    const atX = xs[k] + ((blank + aBack) >> 1) * xStep, atY = ys[k] + ((blank + bBack) >> 1) * yStep;
    const across = width[k] - blank * xStep, up = height[k] - blank * yStep;
    if (flags[k] & CROSSES_ORIGIN) offerLaps(k, atX, atY, across, up); else offer(k, atX, atY, across, up);
  }
}

function paintRuns(plot, runs, filter, image, ratio) {
  const pixels = new Uint32Array(image.data.buffer), { width, height } = image;
  const shaded = runs === plot.shaded, own = runs === plot.runs;
  const thin = Math.round((shaded ? 2 : 1) * ratio);
  const cellWidth = plot.x.step * plot.x.scale, cellHeight = plot.y.step * plot.y.scale;
  const side = (cell) => own ? Math.max(thin, Math.round(cell * ratio) - (cell > 8)) : thin;
  const stampWidth = side(cellWidth), stampHeight = side(cellHeight);
  let count = 0, counted = -1;
  eachVisible(plot, runs, filter, (k, left, bottom, right, top) => {
    count += k !== counted;
    counted = k;
    const reverse = runs.flags[k] & REVERSE;
    const colour = shaded ? plot.colours[reverse][runs.level[k]] : 0xff222222;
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

// Packs the two ramps as pixels.
function prepareColours(plot) {
  plot.shaded = plot.window ? plot.runs : plot.given;
  plot.colours = plot.ramps.map((ramp) => new Uint32Array(Uint8Array.from(ramp.flat()).buffer));
}
