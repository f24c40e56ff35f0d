// What Python packed, as packing.py describes it, and small helpers that all modules use.

const ARRAYS = {
  u1: Uint8Array,
  u2: Uint16Array,
  u4: Uint32Array,
  f4: Float32Array,
  f8: Float64Array,
};

export async function unpack(packed) {
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  let at = 4 + new DataView(bytes.buffer).getUint32(0, true);
  return JSON.parse(new TextDecoder().decode(bytes.subarray(4, at)), (_, value) => {
    if (!value?.$array) return value;
    const array = new ARRAYS[value.$array](value.length);
    const own = new Uint8Array(array.buffer);
    const size = array.BYTES_PER_ELEMENT;
    for (let plane = 0; plane < size; plane++) {
      for (let k = plane; k < own.length; k += size) own[k] = bytes[at++];
    }
    for (let k = 1; value.steps && k < array.length; k++) array[k] += array[k - 1];
    return array;
  });
}

export function fromBase64(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let k = 0; k < bytes.length; k++) bytes[k] = binary.charCodeAt(k);
  return bytes;
}

// How many of the sorted values are at most `value`.
export function countUpTo(values, value) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (values[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}

export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
export const number = (value) => value.toLocaleString("en-US", { maximumFractionDigits: 6 });
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const rounded = (value, digits = 7) => +value.toPrecision(digits);
export const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;

// Calls `action` once the calls have paused for so many milliseconds; if `isEager`, at their start too.
export function debounced(action, pause, isEager = false) {
  let timer = null;
  return () => {
    if (isEager && timer === null) queueMicrotask(action);
    clearTimeout(timer);
    timer = setTimeout(() => {
      timer = null;
      action();
    }, pause);
  };
}
