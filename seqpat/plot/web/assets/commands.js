// The commands that show this view again: the page's own, with the view and its filter added.

const FILTER = ["window", "stringency", "threshold", "fast", "exact"];
const SHORT = { window: "-w", stringency: "-s" };

const quoted = (word) =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

function flags(options) {
  return Object.entries(options).flatMap(([key, values]) =>
    [values].flat().flatMap((value) => {
      const flag = SHORT[key] ?? `--${key.replaceAll("_", "-")}`;
      return value === true ? [flag] : value || value === 0 ? [flag, value] : [];
    }),
  );
}

// `rule` has the window and the cut to state, either of which may be null.
// B's order rests on the first filter and mask, so there these stay, and the view holds the new ones.
function commandFor(name, state, rule, more) {
  const { about, matrix, mask, strands } = state;
  const options = { ...about.options };
  let view = state.text({ w: rule.window, s: rule.cut });
  if (!options.order) {
    view = state.text({ w: null, s: null, matrix: null, mask: null, strand: null });
    for (const key of FILTER) options[key] = null;
    if (matrix) options.matrix = matrix === "identity" ? null : matrix;
    if (mask) options.mask = mask === "lower" ? mask : null;
    if (strands[0] !== strands[1]) options.strand = strands[0] ? "forward" : "reverse";
    Object.assign(options, {
      window: rule.window,
      [rule.matrix ? "threshold" : "stringency"]: rule.cut,
    });
  }
  const words = [
    "seqpat",
    name,
    ...about.sources,
    ...flags({ ...options, triangle: state.triangle, view, ...more }),
  ];
  return words.map(String).map(quoted).join(" ");
}

// Where alignments are drawn, the filter is left open, since a stated one would give dots alone.
export function drawingCommand(state, { filter, cut, lines }) {
  const isOpen = !filter || (lines?.aligned && state.window === null && state.cut === null);
  const rule = isOpen ? { window: null, cut: null } : { ...filter, cut };
  const fast = !isOpen && filter.sampled && !state.about.options.exact;
  return `${commandFor("dotplot", state, rule, { fast: fast || (isOpen && state.about.options.fast) })} -o view.png`;
}

export function viewingCommand(state, { filter, cut }) {
  const isStated = filter && (state.cut !== null || state.about.options.window);
  const rule = isStated ? { ...filter, cut } : { window: null, cut: null };
  return commandFor("view", state, rule, { fast: false, exact: false, no_dots: false });
}
