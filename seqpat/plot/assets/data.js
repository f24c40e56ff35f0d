// The stored plot. Every part is deflated and in base64, so no name ever meets the HTML parser.

const REVERSE = 1, A_REVERSED = 2, CROSSES_ORIGIN = 4, CLOSED = 8;

async function inflate(text) {
  const binary = atob(text), bytes = new Uint8Array(binary.length);
  for (let k = 0; k < bytes.length; k++) bytes[k] = binary.charCodeAt(k);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).arrayBuffer();
}

// Runs, by rising score: the box that each one spans, in positions along the two axes.
// One across the origin of a circle ends past its record.
function readRuns(buffer) {
  const count = buffer.byteLength / 22;
  const column = (k, Type = Uint32Array) => new Type(buffer, 4 * k * count, count);
  return {
    count, x: column(0), y: column(1), width: column(2), height: column(3),
    score: column(4, Float32Array), flags: column(5, Uint8Array),
    level: new Uint8Array(buffer, 21 * count, count),
  };
}

async function load() {
  const stored = JSON.parse(document.getElementById("data").textContent);
  const plot = JSON.parse(new TextDecoder().decode(await inflate(stored.about)));
  plot.runs = readRuns(await inflate(stored.runs));
  plot.given = readRuns(await inflate(stored.given));
  const letters = await Promise.all(stored.letters.map(inflate));
  [plot.x, plot.y] = plot.axes.map((axis, k) => new Axis(axis, letters[k] ?? letters[0]));
  return plot;
}

// How many of the sorted values are at most `value`.
function countUpTo(values, value) {
  let low = 0, high = values.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] <= value) low = middle + 1; else high = middle;
  }
  return low;
}

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const number = (value) => value.toLocaleString("en-US", { maximumFractionDigits: 6 });
