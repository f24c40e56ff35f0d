// The row under the plot: a ramp for each strand, and the marks of plain colours.

import { FLIPPED, INK } from "./margins.js";
import { LEVELS } from "./raster.js";

const [LONGEST_BAR, MARK, GAP] = [130, 14, 12]; // pixels

// `key` has the ticks of the ramp, and `room` is the width of the canvas.
export function drawLegend(context, state, key, ramp, room) {
  const strands = state.triangle ? [0] : state.about.strands;
  const names = strands.map((k) => (strands.length > 1 || k ? ["forward", "reverse"][k] : ""));
  names[0] = `${key.isIdentity ? "% identity" : "score"}  ${names[0]}`;
  const isFlipped = [...state.y.visibleRecords()].some(([k]) => state.y.flipped[k]);
  const words = [...names, ...(isFlipped ? ["flipped"] : [])];
  const widths = words.map((word) => context.measureText(word).width + 6);
  const fixed = widths.reduce((sum, width) => sum + width + GAP, isFlipped ? MARK : 0);
  const bar = Math.min(LONGEST_BAR, (room - 24 - fixed) / strands.length);
  let left = (room - fixed - bar * strands.length) / 2 + GAP / 2;
  for (const [k, word] of words.entries()) {
    context.fillStyle = INK;
    context.fillText(word, left + widths[k] / 2 - 2, 4);
    left += widths[k];
    if (k === strands.length) {
      context.fillStyle = FLIPPED;
      context.fillRect(left, 2, MARK, 3);
      break;
    }
    const ticks =
      bar > 110 ? key.ticks : key.ticks.filter(([at]) => at === 0 || at === 1 || !key.ticks[1]);
    for (const [at, text] of ticks) context.fillText(text, left + bar * at, 17);
    for (let level = 0; level < LEVELS; level++) {
      const first = 4 * (strands[k] * LEVELS + (key.ticks[1] ? level : LEVELS * 0.75));
      context.fillStyle = `rgb(${ramp.subarray(first, first + 3)})`;
      context.fillRect(left + (level * bar) / LEVELS, 0, bar / LEVELS + 0.5, 8);
    }
    left += bar + GAP;
  }
}
