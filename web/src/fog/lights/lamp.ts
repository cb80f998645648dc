/** A three.js light as the fog sees it. */
import { type Light, Matrix4, type RectAreaLight, type SpotLight, Vector3 } from "three";

export const SUN = 0;
export const POINT = 1;
export const SPOT = 2;
export const RECT = 3;

export interface Lamp {
  source: Light;
  kind: number;
  position: Vector3;
  /** The way that its light travels. */
  axis: Vector3;
  /** Square to the axis; along a rect's width. */
  across: Vector3;
  /** Lux for the sun, and candela for the rest: along its axis, for a rect. */
  color: Vector3;
  range: number;
  decay: number;
  /** From the axis to where it is dark, in radians. */
  angle: number;
  /** As `TyLight.shape`. */
  shape: number[];
}

const versine = (angle: number) => 2 * Math.sin(angle / 2) ** 2;

/** Nothing for a kind of light that has no place or direction, and for one that is dark or holds a NaN. */
export function lampOf(source: Light): Lamp | undefined {
  const light = source as SpotLight & RectAreaLight & Record<string, unknown>;
  const kind = [
    light.isDirectionalLight ?? light.isSunLight,
    light.isPointLight,
    light.isSpotLight,
    light.isRectAreaLight,
  ].indexOf(true);
  if (kind < 0) return;
  const position = new Vector3().setFromMatrixPosition(light.matrixWorld);
  const color = new Vector3().setFromColor(light.color).multiplyScalar(light.intensity);
  const axis = new Vector3(0, -1, 0);
  const across = new Vector3(1, 0, 0);
  let angle = Math.PI;
  let shape = [0, 0, 0];
  if (kind === RECT) {
    axis.set(0, 0, -1).transformDirection(light.matrixWorld);
    across.transformDirection(light.matrixWorld);
    color.multiplyScalar(light.width * light.height);
    angle /= 2;
    shape = [light.width / 2, light.height / 2, 0];
  } else if (kind !== POINT) {
    // A SunLight has no target, and shines toward the origin.
    axis
      .setFromMatrixPosition(light.target?.matrixWorld ?? new Matrix4())
      .sub(position)
      .normalize();
    if (Math.abs(axis.y) < 0.999) across.set(-axis.z, 0, axis.x);
    across.projectOnPlane(axis).normalize();
  }
  if (kind === SPOT) {
    angle = Math.min(light.angle, Math.PI / 2);
    const fade = versine(angle) - versine(angle * (1 - light.penumbra));
    shape = [versine(angle), 1 / Math.max(fade, 1e-12), light.userData.falloff === "gltf" ? 0 : 1];
  }
  const brightness = color.length() * axis.length() * angle;
  if (!(brightness > 0 && Number.isFinite(brightness + position.length()))) return;
  const range = light.distance || Infinity;
  const decay = light.decay ?? 2;
  return { source, kind, position, axis, across, color, range, decay, angle, shape };
}
