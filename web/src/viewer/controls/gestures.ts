/** Movements are in picture heights, to the right and down. */
export interface Gestures {
  /** One finger, or the left button. */
  drag(right: number, down: number): void;
  /** Two fingers, another button, or Shift. */
  pan(right: number, down: number): void;
  /** A pinch or the wheel: the logarithm of the enlargement. */
  zoom(amount: number): void;
}

/** Pixels for each of a wheel event's units: pixels, lines and pages. */
const WHEEL_PIXELS = [1, 32, 600];

export function watchGestures(surface: HTMLElement, gestures: Gestures): void {
  const pointers = new Map<number, PointerEvent>();
  const gap = (a: PointerEvent, b: PointerEvent) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) + 1;

  surface.addEventListener("pointerdown", (event) => {
    pointers.set(event.pointerId, event);
    surface.setPointerCapture(event.pointerId);
    surface.focus();
  });
  surface.addEventListener("pointermove", (event) => {
    const before = pointers.get(event.pointerId);
    if (!before) return;
    pointers.set(event.pointerId, event);
    const share = 1 / (surface.clientHeight * pointers.size);
    const [right, down] = [(event.clientX - before.clientX) * share, (event.clientY - before.clientY) * share];
    const other = [...pointers.values()].find((pointer) => pointer !== event);
    if (other) gestures.zoom(Math.log(gap(event, other) / gap(before, other)));
    if (other || event.shiftKey || event.buttons > 1) gestures.pan(right, down);
    else gestures.drag(right, down);
  });
  for (const type of ["pointerup", "pointercancel"] as const) {
    surface.addEventListener(type, (event) => pointers.delete(event.pointerId));
  }
  surface.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      // A pinch on a touchpad arrives as the wheel with Control held, in much smaller steps.
      gestures.zoom(-event.deltaY * WHEEL_PIXELS[event.deltaMode] * (event.ctrlKey ? 0.01 : 0.001));
    },
    { passive: false },
  );
  surface.addEventListener("contextmenu", (event) => event.preventDefault());
}
