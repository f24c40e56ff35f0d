// Stored runs and lines as TSV, with the columns and the guards of the command's.

import { rounded } from "./data.js";

// What a spreadsheet would evaluate, as io/tsv.py has it.
const FORMULA =
  /^['\s\p{Cc}]*(?![-+]((\d+\.?\d*|\.\d+)(e[-+]?\d+)?)?\s*$)[-+=@\uff0d\uff0b\uff1d\uff20]/iu;

function guarded(name) {
  const text = FORMULA.test(name) ? `'${name}` : name;
  return /^ *"|[\t\n\r]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function cellsOf(axes, { spans, reverse, backs, score, identity }) {
  const cells = { strand: reverse ? "-" : "+", sampled: 1, score: rounded(score ?? 0), identity };
  for (const [k, axis] of axes.entries()) {
    const [side, [from, to]] = ["ab"[k], spans[k]];
    const [record, start] = [axis.record(from), axis.coordinate(from)];
    cells[`${side}_name`] = guarded(axis.names[record]);
    [cells[`${side}_start`], cells[`${side}_end`]] = [start, start + to - from - 1];
    cells[`${side}_frame`] = backs && axis.frame(from, to, backs[k]);
    cells[`${side}_flipped`] = axis.flipped[record];
  }
  return cells;
}

export const PLACE_COLUMNS = ["a_name", "a_start", "a_end", "b_name", "b_start", "b_end", "strand"];

export function tableOf(axes, columns, matches) {
  matches.sort(
    (one, other) => one.spans[0][0] - other.spans[0][0] || one.spans[1][0] - other.spans[1][0],
  );
  const rows = matches
    .map((match) => cellsOf(axes, match))
    .map((cells) => columns.map((key) => cells[key]));
  return [columns, ...rows].map((row) => `${row.join("\t")}\n`).join("");
}
