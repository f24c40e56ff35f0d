// One viewer in an element: its state, the figure and the controls, drawing from a source.

import { Controls } from "./controls.js";
import { debounced, sentence } from "./data.js";
import { Figure } from "./figure.js";
import { listenTo } from "./gestures.js";
import { State } from "./state.js";
import { scoreText, shadeText } from "./texts.js";

const COUNTING = 120; // milliseconds of rest before a file's runs in view are counted

export class Viewer {
  constructor(host, source, address, isInNotebook = false) {
    const root = host.attachShadow({ mode: "open" });
    root.innerHTML = MARKUP;
    const canvas = root.getElementById("plot");
    Object.assign(this, {
      host,
      source,
      state: new State(source.about),
      selection: null,
      remember: () => {},
    });
    this.state.read(address);
    source.attach(this.state, () => this.redraw());
    this.figure = new Figure(canvas, this.state, source);
    this.controls = new Controls(root, this);
    const report = () => this.controls.showStatus(source.status(this.scene));
    this.report = source.about.live ? report : debounced(report, COUNTING);
    listenTo(canvas, this, isInNotebook);
    new ResizeObserver(() => canvas.clientWidth && this.resize()).observe(canvas);
  }

  resize() {
    this.state.settle();
    this.figure.resize();
    this.source.update();
    this.draw();
  }

  // `aria-busy` holds from a change until its view is drawn in full.
  redraw() {
    this.host.ariaBusy = "true";
    this.request ??= requestAnimationFrame(() => {
      this.request = null;
      if (this.figure.raster) this.draw();
    });
  }

  draw() {
    this.scene = this.source.scene();
    this.figure.draw(this.scene, this.selection);
    this.controls.showScene(this.scene);
    this.report();
    this.host.ariaBusy = String(
      Boolean(this.scene.pending || this.request || this.selection?.isPending),
    );
  }

  // A step is a change that Back undoes on its own.
  changed(isStep = false, isReshaped = false) {
    if (isReshaped) this.resize();
    this.remember(isStep);
    this.controls.forget();
    this.source.update();
    this.redraw();
  }

  zoom(factor, point, isStep = false) {
    this.state.zoom(factor, this.figure.pivot(point));
    this.changed(isStep);
  }

  pan(pixels) {
    this.state.pan(pixels);
    this.changed();
  }

  show(spans) {
    if (
      `${spans[0]}` !== `${spans[1]}` &&
      spans[1][1] - spans[1][0] < this.state.y.length &&
      this.state.triangle
    ) {
      this.state.triangle = false; // two places need two axes
      this.figure.resize();
    }
    this.state.show(spans);
    this.changed(true);
  }

  showAll() {
    this.show(this.state.axes.map((axis) => [0, axis.length]));
  }

  hover(point, place) {
    if (!point || !this.scene) return this.controls.showTip("");
    const { state, scene, source } = this;
    const isInside = this.figure.contains(point);
    const places = state.axes.flatMap((axis, k) => {
      if (point[k] < 0 || point[k] >= axis.pixels || (state.triangle && !isInside)) return [];
      const position = Math.floor(axis.toPosition(point[k]));
      const symbol = (axis.wordy || axis.scale >= 1) && source.symbolAt(k, position);
      const features = [...new Set(axis.featuresAt(position, 1 / axis.scale))].join("; ");
      return [
        `${"AB"[k]}: ${axis.describe(position, position + 1)}`,
        symbol && `“${symbol.slice(0, 200)}”`,
        features && `(${features})`,
      ]
        .filter(Boolean)
        .join("  ");
    });
    const hit = isInside && this.figure.hit(point, 4, scene);
    if (hit?.score !== undefined) places.push(`best window ${scoreText(scene.filter, hit.score)}`);
    else if (hit)
      places.push(
        `${shadeText(scene.lines, scene.lines.shades[hit.line])}${scene.lines.aligned ? " here" : ""}`,
      );
    this.controls.showTip(places.join("\n"), place);
  }

  async select(point, reach) {
    const hit = this.figure.contains(point) && this.figure.hit(point, reach, this.scene);
    if (!hit) return this.release();
    const waiting = this.mark({ problem: "Aligning…", isPending: true });
    const found = await this.source
      .pick(hit, this.scene)
      .catch((error) => ({ problem: sentence(error.message) }));
    if (this.selection === waiting) this.mark(found);
  }

  release() {
    if (!this.selection) return;
    this.source.release?.();
    this.mark(null);
  }

  mark(selection) {
    this.selection = selection;
    this.controls.showSelection(selection);
    this.redraw();
    return selection;
  }
}
