// All that the user can change, and its text in the address, which viewport.py reads too.

import { Axis } from "./axis.js";

const STRANDS = ["forward", "reverse"];

export class State {
  constructor(about) {
    this.about = about;
    this.axes = about.axes.map((stored) => new Axis(stored));
    [this.x, this.y] = this.axes;
    this.tracks = true;
    this.lines = null; // whether lines are drawn; null leaves it to the view
    this.read("");
  }

  // The spans, and whatever is pinned. `changes` stand in for those, and null leaves one out.
  text(changes = {}) {
    const [x, y] = this.axes.map((axis) => axis.visible);
    const strand = this.strands[0] === this.strands[1] ? null : STRANDS[+this.strands[1]];
    const parts = {
      x,
      y,
      w: this.window,
      s: this.cut,
      matrix: this.matrix,
      mask: this.mask,
      strand,
      ...changes,
    };
    return Object.entries(parts)
      .filter(([, value]) => value !== null)
      .map(
        ([key, value]) => `${key}=${Array.isArray(value) ? `${value[0] + 1}-${value[1]}` : value}`,
      )
      .join(",");
  }

  get address() {
    return this.text({ triangle: this.triangle === this.about.triangle ? null : +this.triangle });
  }

  read(address) {
    const parts = Object.fromEntries(
      address
        .replace(/^#/, "")
        .split(",")
        .map((part) => part.split("=")),
    );
    const numeric = (text) => (text && Number.isFinite(+text) ? +text : null);
    const word = (text) => (/^[\w.]+$/.test(text ?? "") ? text : null);
    this.axes.forEach((axis, k) => {
      const [first, last] = (parts["xy"[k]] ?? "").split("-").map(numeric);
      axis.show(...(first && last >= first ? [first - 1, last] : [0, axis.length]));
    });
    [this.window, this.cut] = [numeric(parts.w), numeric(parts.s)];
    [this.matrix, this.mask] = [word(parts.matrix), word(parts.mask)];
    this.strands = STRANDS.map((_, k) => parts.strand !== STRANDS[1 - k]);
    this.triangle = this.about.isSelf && Boolean(numeric(parts.triangle) ?? this.about.triangle);
    this.settle();
  }

  // A triangle has one axis.
  settle() {
    if (this.triangle) [this.y.from, this.y.to] = [this.x.from, this.x.to];
  }

  show(spans) {
    for (const [k, axis] of this.axes.entries()) axis.show(...spans[k]);
    this.settle();
  }

  zoom(factor, pixels) {
    for (const [k, axis] of this.axes.entries()) axis.zoom(factor, pixels[k]);
    this.settle();
  }

  pan(pixels) {
    for (const [k, axis] of this.axes.entries()) axis.pan(pixels[k]);
    this.settle();
  }

  // How many times the closer axis is enlarged.
  get enlargement() {
    return Math.max(...this.axes.map((axis) => axis.length / axis.span));
  }
}

const PAUSE = 600; // milliseconds of rest, after which a change is a new step for Back
const SETTLING = 120;

// Keeps the browser's address and the state alike. It returns what to call after each change.
export function followAddress(state, changed) {
  let [last, timer, isNew] = [0, 0, false];
  addEventListener("popstate", () => {
    clearTimeout(timer);
    state.read(location.hash);
    changed();
  });
  const write = () => {
    if (location.hash !== `#${state.address}`) {
      history[isNew ? "pushState" : "replaceState"](null, "", `#${state.address}`);
      isNew = false;
    }
  };
  return (isStep) => {
    isNew ||= isStep || performance.now() - last > PAUSE;
    last = isStep ? 0 : performance.now();
    clearTimeout(timer);
    if (isStep) write();
    else timer = setTimeout(write, SETTLING);
  };
}
