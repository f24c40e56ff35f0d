// What the page says of a filter and of a selection, and a selection's letters in rows.

import { counted, number, rounded } from "./data.js";

const signed = (value) => (value > 0 ? `+${value}` : `−${-value}`);

export function filterText(filter, cut, about) {
  const rule = filter.matrix
    ? `threshold ${number(cut)}, ${filter.matrix}`
    : `stringency ${number(cut)}`;
  const translated = about.options.translate ? ", translated" : "";
  const more = [filter.sampled && "sampled, so runs may be missing", filter.sieve];
  return [`window ${number(filter.window)}, ${rule}${translated}`, ...more]
    .filter(Boolean)
    .join("; ");
}

export function scoreText(filter, score) {
  return `${number(rounded(score))}${filter.matrix ? "" : ` of ${number(filter.window)}`}`;
}

export function shadeText(lines, shade) {
  return lines.isIdentity
    ? `${number(rounded(shade, 4))}% identical`
    : `score ${number(rounded(shade))}`;
}

// `backs` tell, for a translated axis, on which strand it is read.
export function placeText(axes, { spans, reverse, backs }) {
  const [across, up] = axes.map((axis, k) => {
    const frame =
      axis.step > 1 && backs ? ` (frame ${signed(axis.frame(...spans[k], backs[k]))})` : "";
    return axis.describe(...spans[k], axis.record(spans[k][0])) + frame;
  });
  return `${across} with ${up}, ${reverse ? "reverse" : "forward"}`;
}

export function identityText({ identical, length, gaps, cutShort }) {
  const share = Math.floor((10000 * identical) / length) / 100;
  const more = cutShort ? ", and it goes on" : "";
  return `${number(share)}% identical in ${counted(length, "column")}, ${counted(gaps, "gap")}${more}`;
}

// Blocks of two rows, where null is a gap, and the number of the line that holds the focus.
export function pairedRows(axes, { rows, same, borders, strides, focus }, width) {
  const next = borders.map((border, k) => border - (strides[k] < 0));
  const records = axes.map((axis, k) => axis.record(Math.min(next[k], axis.length - 1)));
  const label = (k) => number(axes[k].coordinate(axes[k].around(next[k], records[k])));
  const margin = Math.max(
    ...axes.map((axis) => number(axis.length + Math.max(0, axis.starts[0])).length),
  );
  const spacing = +axes[0].spaced;
  const room = spacing
    ? width - margin - 1
    : Math.max(10, Math.floor((width - margin - 1) / 10) * 10);
  const lines = [];
  let focusLine = 0;
  for (let column = 0; column < same.length; ) {
    const block = [label(0), "", label(1)].map((start) => `${start.padStart(margin)} `);
    for (let used = 0; column < same.length; column++) {
      const [a, b] = rows.map((row) => (row[column] ?? "-").replace(/\p{Cc}/gu, " "));
      const size = Math.max(a.length, b.length) + spacing;
      if (used && used + size > room) break;
      used += size;
      for (const [k, text] of [a, same[column] ? "|" : "", b].entries())
        block[k] += text.padEnd(size);
      for (const k of [0, 1]) next[k] += rows[k][column] === null ? 0 : strides[k];
      if (column === focus) focusLine = lines.length;
    }
    lines.push(...block, "");
  }
  return { text: lines.join("\n"), focusLine };
}
