import { element } from "../page/elements";
import type { Controls } from "./controls";

/** A thumb stick for walking on a touch screen. */
export function thumbStick(controls: Controls): HTMLElement {
  const knob = element("div");
  const stick = element("div", { className: "stick" }, knob);
  const push = (right: number, down: number) => {
    knob.style.translate = `${60 * right}% ${60 * down}%`;
    controls.push(right, -down);
  };
  const follow = (event: PointerEvent) => {
    if (!stick.hasPointerCapture(event.pointerId)) return;
    const { left, top, width } = stick.getBoundingClientRect();
    const [right, down] = [event.clientX - left, event.clientY - top].map((at) => (2 * at) / width - 1);
    const excess = Math.max(1, Math.hypot(right, down));
    push(right / excess, down / excess);
  };
  stick.addEventListener("pointerdown", (event) => {
    stick.setPointerCapture(event.pointerId);
    follow(event);
  });
  stick.addEventListener("pointermove", follow);
  stick.addEventListener("lostpointercapture", () => push(0, 0));
  return stick;
}
