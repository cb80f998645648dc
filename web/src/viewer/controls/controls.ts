import { MathUtils, Quaternion, Vector3 } from "three";
import type { Eye } from "./eye";
import { watchGestures } from "./gestures";
import { Keys } from "./keys";

export type Mode = "orbit" | "walk";

/** Radians for a drag as long as the picture is high. */
const ORBIT_TURN = 3;
/** Radians each second, by the keys. */
const KEY_TURN = 1.4;

/** Moves the eye by mouse, touch and keys. Orbiting turns about the point looked at, and walking about the head. */
export class Controls {
  /** Metres each second. */
  pace = 1;
  /** An on-screen stick's push to the right and forward, up to 1. */
  stick: [number, number] = [0, 0];
  private current: Mode = "orbit";
  private readonly keys: Keys;

  constructor(
    private readonly eye: Eye,
    surface: HTMLElement,
    private readonly onInput: () => void,
    private readonly onMode: () => void,
  ) {
    this.keys = new Keys(onInput);
    const then =
      <Amounts extends number[]>(move: (...amounts: Amounts) => void) =>
      (...amounts: Amounts) => {
        move(...amounts);
        onInput();
      };
    watchGestures(surface, {
      drag: then((right, down) => this.drag(right, down)),
      pan: then((right, down) => eye.position.add(eye.axis(-right * eye.span, down * eye.span, 0))),
      zoom: then((amount) => this.zoom(amount)),
    });
  }

  get mode(): Mode {
    return this.current;
  }

  set mode(mode: Mode) {
    this.current = mode;
    this.onMode();
  }

  push(right: number, forward: number): void {
    this.stick = [right, forward];
    this.onInput();
  }

  /** Follows the keys and the stick for some seconds. Returns whether any is held. */
  step(seconds: number): boolean {
    const { keys, stick } = this;
    const [turn, tilt] = [keys.axis("ArrowLeft", "ArrowRight"), keys.axis("ArrowDown", "ArrowUp")];
    const zoom = keys.axis("Minus", "Equal") + keys.axis("NumpadSubtract", "NumpadAdd");
    const walking = this.mode === "walk";
    const right = keys.axis("KeyA", "KeyD") + stick[0];
    const forward = keys.axis("KeyS", "KeyW") + stick[1] + (walking ? tilt : 0);
    const rise = keys.axis("KeyQ", "KeyE");
    if (!(turn || tilt || zoom || right || forward || rise)) return false;

    const angle = KEY_TURN * seconds;
    this.turn(walking ? -turn * angle : turn * angle, walking ? 0 : -tilt * angle);
    this.zoom(zoom * seconds);
    const stride = this.pace * seconds * (keys.hurried ? 3 : 1);
    this.walk(right * stride, rise * stride, forward * stride);
    return true;
  }

  private drag(right: number, down: number): void {
    // When walking, the scene stays under the finger.
    const turn = this.mode === "walk" ? MathUtils.degToRad(this.eye.fov) : -ORBIT_TURN;
    this.turn(right * turn, down * turn);
  }

  private turn(left: number, up: number): void {
    const { eye } = this;
    const target = eye.target;
    const pitch = Math.asin(MathUtils.clamp(eye.axis(0, 0, -1).dot(eye.up), -1, 1));
    const tilt = MathUtils.clamp(pitch + up, -Math.PI / 2, Math.PI / 2) - pitch;
    eye.rotation.premultiply(new Quaternion().setFromAxisAngle(eye.up, left));
    eye.rotation.multiply(new Quaternion().setFromAxisAngle(new Vector3(1, 0, 0), tilt)).normalize();
    if (this.mode === "orbit") eye.position.copy(eye.axis(0, 0, eye.distance).add(target));
  }

  /** `amount` is the logarithm of how much nearer things come. */
  private zoom(amount: number): void {
    const { eye } = this;
    if (eye.height !== null) eye.height *= Math.exp(-amount);
    else if (this.mode === "walk") this.walk(0, 0, 3 * amount * this.pace);
    else {
      const wanted = eye.distance * Math.exp(-amount);
      eye.position.add(eye.axis(0, 0, wanted - eye.distance));
      // Close to the point looked at, it is pushed ahead, so that zooming never stalls.
      eye.distance = Math.max(wanted, Math.min(eye.distance, this.pace / 4));
    }
  }

  private walk(right: number, rise: number, forward: number): void {
    const { eye } = this;
    const side = eye.axis(1, 0, 0);
    eye.position.addScaledVector(side, right).addScaledVector(eye.up, rise);
    eye.position.addScaledVector(side.cross(eye.up), -forward);
  }
}
