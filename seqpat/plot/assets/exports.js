// What leaves the page as text: a run's letters, the visible runs, and the command for the view.

const MOST_CELLS = 20000;
const FORMULA = /^['\s\0-\x1f]*(?![-+]((\d+\.?\d*|\.\d+)(e[-+]?\d+)?)?\s*$)[-+=@\uff0d\uff0b\uff1d\uff20]/i;

function describeRun(plot, runs, k) {
  const strand = runs.flags[k] & REVERSE ? "reverse" : "forward";
  const span = (axis, from, length) => axis.describe(from, from + length, axis.record(from));
  const across = span(plot.x, runs.x[k], runs.width[k]), up = span(plot.y, runs.y[k], runs.height[k]);
  const score = runs === plot.runs ? "best window" : plot.givenScore;
  return `${across} with ${up}, ${strand}, ${score} ${number(+runs.score[k].toPrecision(7))}`;
}

function pairedLetters(plot, runs, k, columns) {
  if (runs !== plot.runs) return "This pair may hold gaps, which its ends do not tell.";
  if (!plot.x.codes) return "The letters were left out to keep this page small.";
  const aBack = Boolean(runs.flags[k] & A_REVERSED), bBack = aBack !== Boolean(runs.flags[k] & REVERSE);
  const sides = [[plot.x, runs.x[k], runs.width[k], aBack], [plot.y, runs.y[k], runs.height[k], bBack]];
  const [a, b] = sides.map(([axis, ...span]) => axis.cells(...span, plot.codons, MOST_CELLS));
  const starts = (cell) => sides.map(([axis, from, length, back]) =>
    number(axis.coordinate(axis.around(
      back ? from + length - 1 - cell * axis.step : from + cell * axis.step, axis.record(from)))));
  const lines = [];
  for (let cell = 0; cell < a.length;) {
    const rows = [starts(cell)[0], "", starts(cell)[1]].map((start) => `${start.padStart(13)}  `);
    do {
      const width = Math.max(a[cell].length, b[cell].length) + plot.spaced;
      const same = a[cell] === b[cell] && !plot.unknown.includes(a[cell]);
      [a[cell], same ? "|" : "", b[cell]].forEach((text, row) => {
        rows[row] += text.replace(/[\x00-\x1f]/g, " ").padEnd(width);
      });
    } while (++cell < a.length && rows[0].length < columns);
    lines.push(...rows, "");
  }
  if (a.length === MOST_CELLS) lines.push(`Only the first ${number(MOST_CELLS)} pairs are shown.`);
  return lines.join("\n");
}

function visibleTable(plot, filter) {
  const runs = plot.shaded, found = [];
  eachVisible(plot, runs, filter, (k) => k === found.at(-1) || found.push(k));
  found.sort((j, k) => runs.x[j] - runs.x[k] || runs.y[j] - runs.y[k]);
  const quoted = (text) => /^ *"|[\t\n\r]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  const cell = (text) => quoted(FORMULA.test(text) ? `'${text}` : text);
  const place = (axis, from, length) =>
    [cell(axis.names[axis.record(from)]), axis.coordinate(from), axis.coordinate(from) + length - 1];
  const rows = found.map((k) => [
    ...place(plot.x, runs.x[k], runs.width[k]), ...place(plot.y, runs.y[k], runs.height[k]),
    runs.flags[k] & REVERSE ? "-" : "+", +runs.score[k].toPrecision(7), ...(plot.sampled ? [1] : []),
  ]);
  const header = "a_name a_start a_end b_name b_start b_end strand score".split(" ");
  return [header.concat(plot.sampled ? "sampled" : []), ...rows].map((row) => `${row.join("\t")}\n`).join("");
}

// A region of the input file. It reaches half a window further, so that no dot in view is lost.
function selector(axis, window) {
  const [from, to] = axis.visible, record = axis.record(from);
  if (record !== axis.record(to - 1)) return axis.source;
  const [first, last] = axis.offsets.slice(record, record + 2), reach = (window >> 1) * axis.step;
  let span = [Math.max(first, from - reach), Math.min(last, to + reach)].map((p) => p - first + axis.starts[record]);
  if (axis.flipped[record]) span = span.map((p) => axis.parent_lengths[record] - p).reverse();
  if (axis.rotations[record]) {
    const length = axis.parent_lengths[record], start = (span[0] + axis.rotations[record]) % length;
    const end = start + span[1] - span[0];
    span = end > length ? [0, length] : [start, end];
  }
  return `${axis.source}:${axis.names[record]}:${span[0] + 1}-${span[1]}`;
}

function replotCommand(plot, filter) {
  const quote = (word) => /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  const words = [plot.x, plot.y].filter((axis) => axis.source)
    .map((axis) => plot.typed ? axis.source : selector(axis, plot.window));
  if (plot.window) {
    words.push("-w", plot.window, plot.byIdentity ? "-s" : "--threshold", filter.cut);
    if (filter.forward !== filter.reverse) words.push("--strand", filter.forward ? "forward" : "reverse");
  }
  return ["seqpat", "dotplot", ...words, ...plot.flags, "-o", "view.png"].map(String).map(quote).join(" ");
}

function download(name, blob) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}
