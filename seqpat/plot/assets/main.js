// The controls, and the frame in which the rest is drawn. Users' text is only ever `textContent`.

const element = (id) => document.getElementById(id);
const canvas = element("plot"), context = canvas.getContext("2d");
const corner = { left: 0, bottom: 0 }; // where both axes start, in the canvas
let plot, image, selected = null, drawing = false;

const currentFilter = () =>
  ({ cut: +element("cut").value, forward: element("forward").checked, reverse: element("reverse").checked });
const layers = () => [plot.runs, plot.given].filter((runs) => runs === plot.shaded || element("given").checked);

function resize() {
  const { x, y } = plot, tracks = element("tracks").checked, ratio = devicePixelRatio;
  const above = marginDepth(x, tracks) + 10, beside = marginDepth(y, tracks) + 10;
  const room = [canvas.clientWidth - 70 - beside, canvas.clientHeight - 96 - above].map((n) => Math.max(n, 50));
  const shape = clamp(y.length / x.length, 0.3, 1.4);
  x.pixels = Math.floor(Math.min(room[0], room[1] / shape));
  y.pixels = Math.floor(x.pixels * shape);
  corner.left = 70 + Math.floor((room[0] - x.pixels) / 2);
  corner.bottom = above + y.pixels + Math.floor((room[1] - y.pixels) / 2);
  canvas.width = Math.round(canvas.clientWidth * ratio);
  canvas.height = Math.round(canvas.clientHeight * ratio);
  image = new ImageData(Math.round(x.pixels * ratio), Math.round(y.pixels * ratio));
  draw();
}

// Runs `paint` with the origin at this point of the canvas, turned for the y axis if `upright`.
function inFrame(left, top, upright, paint) {
  context.save();
  context.translate(left, top);
  if (upright) context.rotate(-Math.PI / 2);
  paint();
  context.restore();
}

function draw() {
  const { x, y } = plot, { left, bottom } = corner, ratio = devicePixelRatio, top = bottom - y.pixels;
  const filter = currentFilter(), tracks = element("tracks").checked;
  context.setTransform(ratio, 0, 0, ratio, 0, 0);
  Object.assign(context, { fillStyle: "#fff", font: FONT, textAlign: "center", textBaseline: "middle" });
  context.fillRect(0, 0, canvas.width / ratio, canvas.height / ratio);
  new Uint32Array(image.data.buffer).fill(0xffffffff);
  const counts = layers().map((runs) => paintRuns(plot, runs, filter, image, ratio));
  context.putImageData(image, Math.round(left * ratio), Math.round(top * ratio));
  inFrame(left, bottom, false, () => {
    drawBorders(context, x, y.pixels, 1);
    drawTicks(context, x, 1);
    drawLegend(context, plot, 64);
  });
  inFrame(left, bottom, true, () => {
    drawBorders(context, y, x.pixels, -1);
    drawTicks(context, y, -1);
  });
  inFrame(left, top, false, () => drawTracks(context, x, -1, tracks));
  inFrame(left + x.pixels, bottom, true, () => drawTracks(context, y, 1, tracks));
  inFrame(left, bottom, false, outlineSelected);
  context.strokeRect(left - 0.5, top - 0.5, x.pixels + 1, y.pixels + 1);

  const shown = counts[layers().indexOf(plot.shaded)];
  element("count").textContent = `${number(shown)} of ${number(plot.shaded.count)} runs in view`;
  element("cut-value").textContent = number(filter.cut) + (plot.window && plot.byIdentity ? ` of ${number(plot.window)}` : "");
  element("region").textContent = `A: ${x.describe(...x.visible)}\nB: ${y.describe(...y.visible)}`;
  element("command").textContent = replotCommand(plot, filter);
}

function outlineSelected() {
  if (!selected) return;
  const { runs, k } = selected, { x, y } = plot;
  context.setLineDash([4, 3]);
  const outline = (left, low, right, high) => {
    [left, right] = [left, right].map((pixel) => clamp(pixel, 0, x.pixels));
    [low, high] = [low, high].map((pixel) => clamp(pixel, 0, y.pixels));
    if (right > left && high > low) context.strokeRect(left - 2, -high - 2, right - left + 4, high - low + 4);
  };
  if (runs.flags[k] & CROSSES_ORIGIN) eachVisible(plot, runs, currentFilter(), (j, ...box) => j === k && outline(...box));
  else outline(x.toPixel(runs.x[k]), y.toPixel(runs.y[k]), x.toPixel(runs.x[k] + runs.width[k]), y.toPixel(runs.y[k] + runs.height[k]));
}

function redraw() {
  if (drawing) return;
  drawing = true;
  requestAnimationFrame(() => { drawing = false; draw(); });
}

const pointOf = (event) => [event.offsetX - corner.left, corner.bottom - event.offsetY];
const inside = (axis, pixel) => pixel >= 0 && pixel < axis.pixels;

function runAt([px, py]) {
  if (!inside(plot.x, px) || !inside(plot.y, py)) return null;
  const found = layers().map((runs) => ({ runs, k: nearestRun(plot, runs, currentFilter(), px, py) }));
  return found.find(({ k }) => k >= 0) ?? null;
}

function select(run) {
  selected = run;
  element("pair").hidden = !run;
  if (run) {
    const columns = clamp(Math.floor(canvas.clientWidth / 8.2 / 10) * 10 - 5, 45, 135);
    element("pair-title").textContent = describeRun(plot, run.runs, run.k);
    element("pair-letters").textContent = pairedLetters(plot, run.runs, run.k, columns);
  }
  redraw();
}

function hover(event) {
  const point = pointOf(event), tip = element("tip"), run = runAt(point);
  const lines = [plot.x, plot.y].flatMap((axis, k) => {
    if (!inside(axis, point[k])) return [];
    const position = Math.floor(axis.toPosition(point[k]));
    const features = [...new Set(axis.featuresAt(position, 1 / axis.scale))].join("; ");
    return `${"AB"[k]}: ${axis.describe(position, position + 1)}${features && `  (${features})`}`;
  });
  tip.textContent = [...lines, ...(run ? [describeRun(plot, run.runs, run.k)] : [])].join("\n");
  tip.hidden = !lines.length;
  tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 4)}px`;
  tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 4)}px`;
}

function zoom(factor, point = [plot.x.pixels / 2, plot.y.pixels / 2]) {
  [plot.x, plot.y].forEach((axis, k) => axis.zoom(factor, clamp(point[k], 0, axis.pixels)));
  element("tip").hidden = true;
  redraw();
}

function pan(right, up) {
  plot.x.pan(right);
  plot.y.pan(up);
  element("tip").hidden = true;
  redraw();
}

function jump(event) {
  event.preventDefault();
  const texts = ["jump-x", "jump-y"].map((id) => element(id).value.trim());
  if (plot.isSelf) texts[1] ||= texts[0];
  const spans = [plot.x, plot.y].map((axis, k) => texts[k] ? axis.find(texts[k]) : [0, axis.length]);
  const missing = spans.indexOf(null);
  element("jump-problem").textContent = missing < 0 ? "" : `${"AB"[missing]} has no “${texts[missing]}”.`;
  if (missing < 0) [plot.x, plot.y].forEach((axis, k) => axis.show(...spans[k]));
  redraw();
}

function listen() {
  let last = null, moved = 0;
  canvas.onpointerdown = (event) => {
    [last, moved] = [event, 0];
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    if (!last) return hover(event);
    moved += Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY);
    pan(last.clientX - event.clientX, event.clientY - last.clientY);
    last = event;
  };
  canvas.onpointerup = (event) => {
    if (last && moved < 4) select(runAt(pointOf(event)));
    last = null;
  };
  canvas.onpointercancel = () => { last = null; };
  canvas.onpointerleave = () => { element("tip").hidden = true; };
  canvas.ondblclick = (event) => zoom(3, pointOf(event));
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(2 ** (-event.deltaY * (event.deltaMode ? 33 : 1) / 250), pointOf(event));
  }, { passive: false });
  canvas.onkeydown = (event) => ({
    "+": () => zoom(1.5), "=": () => zoom(1.5), "-": () => zoom(1 / 1.5),
    ArrowLeft: () => pan(-60, 0), ArrowRight: () => pan(60, 0),
    ArrowDown: () => pan(0, -60), ArrowUp: () => pan(0, 60),
  })[event.key]?.();
  for (const id of ["cut", "forward", "reverse", "given"]) element(id).oninput = redraw;
  element("tracks").oninput = resize;
  element("jump").onsubmit = jump;
  element("reset").onclick = () => zoom(1e-12);
  element("pair-close").onclick = () => select(null);
  element("save-png").onclick = () => canvas.toBlob((blob) => download("view.png", blob));
  element("save-tsv").onclick = () => download("runs.tsv", new Blob([visibleTable(plot, currentFilter())]));
  new ResizeObserver(resize).observe(canvas);
}

load().then((loaded) => {
  plot = loaded;
  prepareColours(plot);
  for (const id of ["title", "settings", "notes"]) element(id).textContent = plot[id];
  element("cut-name").textContent = plot.cutName;
  element("given-name").textContent = plot.givenName;
  Object.assign(element("cut"), plot.slider, { value: plot.slider.min });
  const needed = {
    forward: plot.strands.length > 1, reverse: plot.strands.length > 1,
    given: plot.window && plot.given.count, tracks: plot.x.rows.length + plot.y.rows.length,
  };
  for (const id in needed) element(id).parentNode.hidden = !needed[id];
  element("names-x").append(...plot.x.names.slice(0, 2000).map((name) => new Option(name, name)));
  element("names-y").append(...plot.y.names.slice(0, 2000).map((name) => new Option(name, name)));
  listen();
}).catch((error) => {
  element("title").textContent = `This page needs a browser from 2023 or later (${error}).`;
});
