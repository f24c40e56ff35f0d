// Mouse, fingers and keys on the canvas, as calls of the viewer.

const TAP = 5; // pixels that a press may move and still be a click
const REACH = { mouse: 6, touch: 16 }; // pixels from a click to what it selects
const KEY_STEP = 50; // pixels; with Shift, a tenth of that

// In a notebook, `isShy`: the wheel scrolls the page until the plot has been clicked.
export function listenTo(canvas, viewer, isShy) {
  const pressed = new Map();
  let travelled = 0;
  const placeOf = (event) => {
    const { left, top } = canvas.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  const pointOf = (event) => viewer.figure.pointAt(...placeOf(event));

  // The middle of the fingers, and how far apart two are.
  const grip = () => {
    const [first, second = first] = pressed.values();
    const middle = first.map((value, k) => (value + second[k]) / 2);
    return [middle, Math.hypot(first[0] - second[0], first[1] - second[1])];
  };

  canvas.onpointerdown = (event) => {
    if (event.button) return;
    travelled = pressed.size ? TAP : 0;
    pressed.set(event.pointerId, placeOf(event));
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    if (!pressed.has(event.pointerId)) return viewer.hover(pointOf(event), placeOf(event));
    const [before, apart] = grip();
    const last = pressed.get(event.pointerId);
    const place = placeOf(event);
    if (travelled < TAP && Math.hypot(place[0] - last[0], place[1] - last[1]) < TAP) return;
    travelled = TAP;
    pressed.set(event.pointerId, place);
    const [after, now] = grip();
    viewer.pan([before[0] - after[0], after[1] - before[1]]);
    if (apart && now) viewer.zoom(now / apart, viewer.figure.pointAt(...after));
  };
  canvas.onpointerup = (event) => {
    const wasPressed = pressed.delete(event.pointerId);
    if (wasPressed && travelled < TAP)
      viewer.select(pointOf(event), REACH[event.pointerType] ?? REACH.mouse);
  };
  canvas.onpointercancel = (event) => pressed.delete(event.pointerId);
  canvas.onpointerleave = () => viewer.hover(null);
  canvas.ondblclick = (event) => viewer.zoom(3, pointOf(event), true);
  canvas.onfocus = canvas.onblur = () => viewer.redraw();

  // A trackpad's pinch comes as a wheel with Ctrl, in much smaller steps.
  const onWheel = (event) => {
    if (isShy && !event.ctrlKey && !canvas.matches(":focus")) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 33 : 1);
    viewer.zoom(
      2 ** (-pixels / (event.ctrlKey && Math.abs(pixels) < 50 ? 70 : 250)),
      pointOf(event),
    );
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });

  canvas.onkeydown = (event) => {
    const step = event.shiftKey ? KEY_STEP / 10 : KEY_STEP;
    const { centre } = viewer.figure;
    const action = {
      "+": () => viewer.zoom(1.5, centre),
      "=": () => viewer.zoom(1.5, centre),
      "-": () => viewer.zoom(1 / 1.5, centre),
      0: () => viewer.showAll(),
      ArrowLeft: () => viewer.pan([-step, 0]),
      ArrowRight: () => viewer.pan([step, 0]),
      ArrowDown: () => viewer.pan([0, -step]),
      ArrowUp: () => viewer.pan([0, step]),
      Enter: () => viewer.select(centre, canvas.clientWidth),
    }[event.key === " " ? "Enter" : event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  };
}
