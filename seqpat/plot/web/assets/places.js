// What people type into the Go box: a record, a feature, a position, or a span as the page writes it.

const AROUND = 500; // symbols shown to either side of a lone position
const MOST_SUGGESTIONS = 40;
const AMOUNT = String.raw`(\d[\d, _]*(?:\.\d+)?\s*(?:[kmg]b?|bp|aa)?)`;
const SPAN = new RegExp(
  String.raw`^(?:(.*):)?\s*${AMOUNT}(?:\s*(?:[-–—]|\.\.|to)\s*${AMOUNT})?$`,
  "i",
);
const FACTORS = { k: 1e3, m: 1e6, g: 1e9 };

function amount(text) {
  const factor = FACTORS[/[kmg]/i.exec(text)?.[0].toLowerCase()] ?? 1;
  return Math.round(Number.parseFloat(text.replace(/[, _]/g, "")) * factor);
}

// The exact name wins over one in another case.
function indexOfName(names, text) {
  const [exact, lower] = [names.indexOf(text), text.toLowerCase()];
  return exact >= 0 ? exact : names.findIndex((name) => name.toLowerCase() === lower);
}

function recordNamed(axis, text) {
  const found = indexOfName(axis.names, text);
  return found >= 0 ? found : indexOfName(axis.names, text.replace(/\s*\(flipped\)$/i, ""));
}

function byName(axis, text) {
  const record = recordNamed(axis, text);
  if (record >= 0) return [axis.offsets[record], axis.offsets[record + 1]];
  for (const row of axis.rows) {
    const k = indexOfName(row.labels ?? [], text);
    if (k >= 0) return [row.starts[k], row.ends[k]];
  }
  return null;
}

// Without a name, numbers count in the record at the centre of the view.
function byNumbers(axis, text, around) {
  const [, name, ...amounts] = SPAN.exec(text) ?? [];
  if (!amounts[0]) return null;
  const record = name?.trim()
    ? recordNamed(axis, name.trim())
    : axis.record((axis.from + axis.to) / 2);
  if (record < 0) return null;
  const [first, last] = axis.offsets.subarray(record, record + 2);
  const ends = amounts.filter(Boolean).map((each) => amount(each) - axis.starts[record] + first);
  const [from, to] = [Math.min(...ends) - 1, Math.max(...ends)];
  if (from >= last || to <= first) return null;
  const margin = ends.length > 1 ? 0 : around;
  return [Math.max(first, from - margin), Math.min(last, to + margin)];
}

function acrossRecords(axis, text) {
  const ends = text.split(/\s+to\s+/).map((part) => byName(axis, part) ?? byNumbers(axis, part, 0));
  return ends.length === 2 && ends.every(Boolean)
    ? [Math.min(...ends.flat()), Math.max(...ends.flat())]
    : null;
}

function spanOf(axis, typed) {
  for (const text of [typed, typed.replace(/^[ab]:\s+/i, "")]) {
    const span = byName(axis, text) ?? acrossRecords(axis, text) ?? byNumbers(axis, text, AROUND);
    if (span) return span;
  }
  return null;
}

// The spans of both axes, with null for a text that fits nothing. An empty box is the whole axis,
// and a lone text that only the other axis knows goes there.
export function spansFor(axes, texts) {
  const read = (own) => axes.map((axis, k) => (own[k] ? spanOf(axis, own[k]) : [0, axis.length]));
  const [spans, swapped] = [read(texts), read(texts.toReversed())];
  const isMisplaced = spans.includes(null) || /^b:\s/i.test(texts[0]);
  return isMisplaced && texts.includes("") && !swapped.includes(null) ? swapped : spans;
}

// Names of records and features that hold the text, those that begin with it first.
export function suggestions(axis, typed) {
  axis.known ??= [...new Set([axis.names, ...axis.rows.map((row) => row.labels ?? [])].flat())];
  const text = typed.trim().toLowerCase();
  const found = axis.known.filter((name) => name !== "" && name.toLowerCase().includes(text));
  const leading = found.filter((name) => name.toLowerCase().startsWith(text));
  return [...new Set([leading, found].flatMap((names) => names.slice(0, MOST_SUGGESTIONS)))];
}
