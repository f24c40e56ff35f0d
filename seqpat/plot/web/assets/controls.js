// The panel beside the plot. Users' text only ever goes into `textContent` or a value.

import { drawingCommand, viewingCommand } from "./commands.js";
import { number, sentence } from "./data.js";
import { spansFor, suggestions } from "./places.js";
import { pairedRows, placeText, scoreText } from "./texts.js";

const [LETTER_WIDTH, LINE_HEIGHT] = [7.3, 15]; // pixels, in the panel of letters

function download(name, blob) {
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(blob),
    download: name,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

// A line may end between its words, but not within `--view`.
function showCommand(code, text) {
  if (code.textContent === text) return;
  const span = (word) => Object.assign(document.createElement("span"), { textContent: word });
  code.replaceChildren(
    ...text.split(/(?<= )(--?[a-z-]+)/).map((part, k) => (k % 2 ? span(part) : part)),
  );
}

// Where the clipboard is out of reach, the text is left selected.
async function copy(code, button) {
  getSelection().selectAllChildren(code);
  const done = await navigator.clipboard?.writeText(code.textContent).then(
    () => true,
    () => false,
  );
  button.textContent = done ? "Copied" : "Ctrl+C";
  setTimeout(() => {
    button.textContent = "Copy";
  }, 1500);
}

function explanations({ axes, options }) {
  const frames =
    "DNA is read in six frames: +1 to +3 from a record's start, and −1 to −3 from its end, on the other strand. Blue dots pair frames of one sign, and orange ones those of opposite signs.";
  const flips =
    "A purple bar marks a record that was flipped to follow A. Its positions count along the flipped record, as in tables.";
  return [options.translate && frames, axes[1].flipped.includes(1) && flips]
    .filter(Boolean)
    .join("\n");
}

export class Controls {
  constructor(root, viewer) {
    Object.assign(this, { viewer, state: viewer.state, $: (id) => root.getElementById(id) });
    const { $, state } = this;
    const { about } = state;
    $("notes").textContent = about.notes.map(sentence).join("\n");
    $("legend").textContent = explanations(about);
    $("where").textContent = about.where;
    $("lines-name").textContent = viewer.source.linesName || "";
    const needed = {
      forward: about.strands.length > 1,
      reverse: about.strands.length > 1,
      lines: viewer.source.linesName,
      tracks: state.axes.some((axis) => axis.rows.length),
      triangle: about.isSelf,
      "pin-cut": about.live,
    };
    for (const [id, isNeeded] of Object.entries(needed)) $(id).parentNode.hidden = !isNeeded;
    $("window-row").hidden = $("scoring-row").hidden = !about.live;
    if (about.live) this.offerScoring(about.live);
    this.listenToFilter();
    this.listenToJump();
    this.listenToButtons();
  }

  // The first choice of each is the plot's own.
  offerScoring({ matrix, matrices, masked }) {
    const { $, state } = this;
    const others = matrices.filter((name) => name !== matrix).map((name) => new Option(name));
    $("matrix").append(new Option(matrix, ""), ...others);
    $("mask").append(
      ...(masked
        ? [new Option("as given", ""), new Option("none", "off")]
        : [new Option("none", "")]),
    );
    if (state.axes.some((axis) => axis.cased)) $("mask").append(new Option("lower case", "lower"));
    for (const id of ["matrix", "mask"]) $(id).disabled = $(id).length < 2;
  }

  listenToFilter() {
    const { $, state, viewer } = this;
    const on = (id, event, change) =>
      $(id).addEventListener(event, ({ target }) => {
        Object.assign(state, change(target, viewer.scene));
        viewer.changed(id !== "cut", id === "tracks" || id === "triangle");
      });
    const windowOf = ({ filter }) =>
      state.about.live ? (state.window ?? filter?.window ?? null) : null;
    on("window", "change", (input) => ({ window: input.value ? +input.value : null, cut: null }));
    on("pin-window", "change", (box, scene) =>
      box.checked ? { window: windowOf(scene) } : { window: null, cut: null },
    );
    on("cut", "input", (slider, scene) => ({ window: windowOf(scene), cut: +slider.value }));
    on("pin-cut", "change", (box, scene) =>
      box.checked ? { window: windowOf(scene), cut: scene.cut } : { cut: null },
    );
    on("matrix", "change", (list) => ({ matrix: list.value || null, cut: null }));
    on("mask", "change", (list) => ({ mask: list.value || null }));
    for (const id of ["lines", "tracks", "triangle"])
      on(id, "change", (box) => ({ [id]: box.checked }));
    // The last strand cannot go: the other takes its place.
    on("forward", "change", (box) => ({
      strands: [box.checked, state.strands[1] || !box.checked],
    }));
    on("reverse", "change", (box) => ({
      strands: [state.strands[0] || !box.checked, box.checked],
    }));
  }

  listenToJump() {
    const { $, state, viewer } = this;
    const boxes = [$("jump-x"), $("jump-y")];
    for (const [k, box] of boxes.entries()) {
      box.oninput = box.onfocus = () =>
        $(`names-${"xy"[k]}`).replaceChildren(
          ...suggestions(state.axes[k], box.value).map((name) => new Option(name)),
        );
    }
    $("jump").onsubmit = (event) => {
      event.preventDefault();
      const texts = boxes.map((box) => box.value.trim());
      const spans = spansFor(state.axes, texts);
      const missing = spans.indexOf(null);
      $("jump-problem").textContent =
        missing < 0 ? "" : `${"AB"[missing]} has no “${texts[missing]}”.`;
      if (missing < 0) viewer.show(spans);
    };
  }

  listenToButtons() {
    const { $, viewer } = this;
    const actions = {
      "zoom-in": () => viewer.zoom(2, viewer.figure.centre, true),
      "zoom-out": () => viewer.zoom(0.5, viewer.figure.centre, true),
      reset: () => viewer.showAll(),
      "pair-close": () => viewer.release(),
      "pair-show": () =>
        viewer.show(
          viewer.selection.spans.map(([from, to]) => [
            from - (to - from) / 10,
            to + (to - from) / 10,
          ]),
        ),
      copy: () => copy($("command"), $("copy")),
      "copy-view": () => copy($("view-command"), $("copy-view")),
      "save-png": () => $("plot").toBlob((blob) => download("view.png", blob)),
      "save-tsv": () =>
        viewer.source.table(viewer.scene).then(
          (text) => download("runs.tsv", new Blob([text])),
          (error) => {
            $("save-problem").textContent = sentence(error.message);
          },
        ),
    };
    for (const [id, action] of Object.entries(actions)) $(id).onclick = action;
    $("frame").onkeydown = (event) => {
      if (event.key === "Escape") viewer.release();
      event.stopPropagation(); // a notebook would take keys for its own commands
    };
  }

  // A field that is being edited is left as it is.
  showFilter({ filter, slider, cut, lines }) {
    const { $, state } = this;
    const checks = {
      forward: state.strands[0],
      reverse: state.strands[1],
      lines: Boolean(lines),
      tracks: state.tracks,
      triangle: state.triangle,
      "pin-window": state.window !== null,
      "pin-cut": state.cut !== null,
    };
    for (const [id, checked] of Object.entries(checks)) $(id).checked = checked;
    if (!$("window").matches(":focus")) $("window").value = state.window ?? filter?.window ?? "";
    for (const id of ["matrix", "mask"]) $(id).value = state[id] ?? "";
    $("cut-name").textContent = slider?.name ?? (filter?.matrix ? "Threshold" : "Stringency");
    $("cut").disabled = $("pin-cut").disabled = !slider;
    const value = slider && (state.about.live ? (state.cut ?? cut) : cut);
    if (slider)
      Object.assign($("cut"), { min: slider.min, max: slider.max, step: slider.step, value });
    $("cut-value").textContent = slider ? (filter ? scoreText(filter, value) : number(value)) : "";
  }

  showScene(scene) {
    const { $, state } = this;
    this.showFilter(scene);
    $("region").textContent = state.axes
      .map((axis, k) => `${"AB"[k]}: ${axis.describe(...axis.visible)}`)
      .join("\n");
    showCommand($("command"), drawingCommand(state, scene));
    $("lacking").hidden = !scene.lack || Boolean(state.about.live);
    $("notes").hidden = !$("lacking").hidden;
    $("lack").textContent =
      `${scene.lack} ${state.about.sources.length ? "The live viewer computes it in full:" : ""}`;
    showCommand($("view-command"), viewingCommand(state, scene));
    $("view-command").parentNode.hidden = !state.about.sources.length;
  }

  // What was said of the last view no longer holds.
  forget() {
    this.showTip("");
    this.$("save-problem").textContent = "";
  }

  showStatus(text) {
    this.$("status").textContent = text;
  }

  showSelection(selection) {
    const { $, state } = this;
    const [panel, letters] = [$("pair"), $("pair-letters")];
    if (!selection && panel.matches(":focus-within")) $("plot").focus();
    panel.hidden = !selection;
    if (!selection) return;
    const { spans, facts, pairs, remark, problem } = selection;
    $("pair-title").textContent =
      problem ?? `${placeText(state.axes, selection)}\n${facts}${remark ? `\n${remark}` : ""}`;
    $("pair-show").hidden = !spans;
    letters.hidden = !pairs;
    if (!pairs) return;
    const { text, focusLine } = pairedRows(
      state.axes,
      pairs,
      Math.floor((letters.offsetWidth - 30) / LETTER_WIDTH),
    );
    letters.textContent =
      text + (pairs.isExcerpt ? "\nOnly the part near the click is shown." : "");
    letters.scrollTop = Math.max(0, focusLine - 4) * LINE_HEIGHT;
  }

  showTip(text, place) {
    const [tip, stage] = [this.$("tip"), this.$("plot")];
    tip.hidden = !text;
    if (!text) return;
    tip.textContent = text;
    const room = [
      stage.clientWidth - tip.offsetWidth - 4,
      stage.clientHeight - tip.offsetHeight - 4,
    ];
    tip.style.left = `${Math.max(0, Math.min(place[0] + 14, room[0]))}px`;
    tip.style.top = `${place[1] + 14 > room[1] ? place[1] - tip.offsetHeight - 8 : place[1] + 14}px`;
  }
}
