// The source of a live page: it asks Python for each view, and meanwhile shows what it has.

import { debounced, sentence, unpack } from "./data.js";
import { matchOfLine } from "./stored.js";
import { filterText, identityText } from "./texts.js";

const REST = 35; // milliseconds without a move, after which a view is asked for
const DENSEST = 1.5; // of a picture's pixels to a CSS pixel

const area = ({ box }) => (box[0][1] - box[0][0]) * (box[1][1] - box[1][0]);

export class Live {
  // `send` takes a question, and promises the bytes of its answer.
  static async open(send) {
    const source = Object.assign(new Live(), { send, page: Math.random().toString(36).slice(2) });
    source.about = await source.ask("about");
    return source;
  }

  async ask(kind, question = {}) {
    const answer = await unpack(await this.send({ kind, page: this.page, ...question }));
    if (answer.error) throw new Error(answer.error);
    return answer;
  }

  attach(state, changed) {
    const { given, aligns, large } = this.about.live;
    Object.assign(this, { state, changed, asked: {}, held: {} });
    this.linesName = given ? "Given pairs" : aligns && "Alignments";
    this.update = debounced(() => this.refresh(), REST, true);
    if (aligns && large) this.fetchOverview();
  }

  // Lines for any view, until its own arrive.
  async fetchOverview() {
    this.overview = await this.ask("lines", { view: "", page: `${this.page}*` }).catch(() => null);
    this.changed();
  }

  get question() {
    const pixels = this.state.axes.map((axis) =>
      Math.round(axis.pixels * Math.min(devicePixelRatio, DENSEST)),
    );
    return { view: this.state.text(), pixels };
  }

  // Strands are only hidden here, so they call for no new picture.
  get key() {
    return `${this.state.text({ strand: null })} ${this.question.pixels}`;
  }

  isFresh(kind) {
    return this.held[kind]?.key === this.key;
  }

  get wantsLines() {
    const { dots } = this.held;
    return (
      this.about.live.aligns && (dots && !dots.filter ? true : (this.state.lines ?? dots?.aligned))
    );
  }

  refresh() {
    this.fetch("dots");
    if (this.wantsLines || this.overview) this.fetch("lines");
  }

  async fetch(kind) {
    const { key, question } = this;
    if (this.asked[kind] === key) return;
    this.asked[kind] = key;
    const view = this.state.text({ strand: null });
    const answer = await this.ask(kind, { ...question, view }).catch((error) => ({
      error: error.message,
    }));
    if (answer.dropped || this.asked[kind] !== key) return;
    this.held[kind] = { ...answer, key, rule: this.state.text({ x: null, y: null, strand: null }) };
    if (answer.error) this.asked[kind] = null;
    else if (kind === "dots") this.keepWidest(this.held.dots);
    if (!answer.error && this.key === key && this.wantsLines) this.fetch("lines");
    this.changed();
  }

  // The widest picture under this filter fills in where the last one does not reach.
  keepWidest(dots) {
    const isWider = () =>
      this.widest?.rule !== dots.rule || area(dots.picture) >= area(this.widest.picture);
    if (dots.picture && isWider()) this.widest = dots;
  }

  scene() {
    const { state, about } = this;
    const { dots = {}, lines: own } = this.held;
    const [{ filter }, isFresh] = [dots, this.isFresh("dots")];
    const pending = !isFresh || (!dots.error && this.wantsLines && !this.isFresh("lines"));
    const usable =
      own && !own.error && (this.isFresh("lines") || !this.overview) ? own : this.overview;
    const standsIn = !isFresh && this.overview && !dots.picture;
    const lines = about.live.given
      ? state.lines !== false && about.live.given
      : (this.wantsLines || standsIn) && usable;
    const pictures = [
      !isFresh && this.widest !== dots && this.widest?.picture,
      dots.picture,
    ].filter(Boolean);
    const cut =
      filter && Math.max(filter.cut, state.window === filter.window ? (state.cut ?? -1e9) : -1e9);
    const problem =
      (isFresh && dots.error) || (this.wantsLines && this.isFresh("lines") && own.error);
    return {
      filter,
      cut,
      lines,
      pending,
      pictures: filter ? pictures : [],
      slider: filter && this.slider(filter),
      wantsLine: (k) => state.strands[lines.reverse[k]],
      settings: this.settings(filter, cut, lines),
      lack: problem
        ? sentence(problem)
        : !pending && !filter && !lines
          ? "This view is too wide for dots: zoom in."
          : "",
      wait: pending && (isFresh && !usable ? "Aligning…" : "Refining…"),
    };
  }

  // A matrix has no scale of its own, so its slider keeps the range that it had when it was pinned.
  slider(filter) {
    if (!filter.matrix) return { min: 1, max: filter.window, step: 1 };
    const key = `${filter.window} ${filter.matrix}`;
    if (this.range?.key !== key || this.state.cut === null) this.range = { key, min: 0, max: 0 };
    this.range.min = Math.min(this.range.min, filter.cut);
    this.range.max = Math.max(this.range.max, filter.top, this.state.cut ?? 2 * filter.cut);
    return { min: this.range.min, max: this.range.max, step: filter.step };
  }

  settings(filter, cut, lines) {
    const name = lines && (lines.aligned ? "alignments" : "given pairs");
    if (!filter) return name ? `${name} alone: zoom in for dots` : "";
    return (name ? `${name}, over dots of ` : "") + filterText(filter, cut, this.about);
  }

  status({ filter, wait, lack }) {
    if (wait || lack) return wait || lack;
    if (!filter) return "Alignments.";
    if (filter.sampled) return "Sampled dots: zoom in for all.";
    return this.held.dots.picture.best.length ? "Exact dots." : "No window passes the filter here.";
  }

  symbolAt(k, position) {
    const { letters, picture } = this.held.dots ?? {};
    return letters?.[k]?.[position - picture.box[k][0]];
  }

  // The filter that is shown, stated in full, since a smaller view would choose another.
  stated({ filter, cut }, changes = {}) {
    return this.state.text({ w: filter?.window ?? null, s: filter ? cut : null, ...changes });
  }

  async pick(hit, scene) {
    if (hit && hit.line !== undefined && !scene.lines.aligned) {
      return {
        ...matchOfLine(scene.lines, hit.line),
        remark: "A given pair has no path. Hide the pairs, and click its dots.",
      };
    }
    const view =
      hit &&
      this.stated(scene, {
        x: hit.box[0],
        y: hit.box[1],
        strand: hit.reverse ? "reverse" : "forward",
      });
    const found = await this.ask("pick", { view, line: hit?.line !== undefined });
    if (!found.path) return { problem: "Nothing aligns there." };
    const { path, strides } = found;
    const spans = [0, 1].map((k) => [path[k], path[path.length - 2 + k]].sort((a, b) => a - b));
    const backs = strides.map((stride) => stride < 0);
    return { spans, backs, reverse: found.reverse, path, facts: identityText(found), pairs: found };
  }

  release() {
    this.pick(null).catch(() => {});
  }

  async table(scene) {
    if (scene.pending) throw new Error("this view is not refined yet");
    const view = scene.filter?.sampled ? this.state.text() : this.stated(scene);
    return (await this.ask("table", { view })).text;
  }
}
