/** Which lights make shafts in one eye's picture, and how strongly. */

import { type Camera, MathUtils, Vector3, Vector4 } from "three";
import { type Lamp, SUN } from "../lights/lamp";

/** A light has faded out once it is so many half screens from the middle. */
const GONE = 4;

/** For each light that shows, the brightest first: its place on the screen, its strength and its index. */
export function shaftSources(lamps: readonly Lamp[], camera: Camera, most: number): number[][] {
  const eye = new Vector3().setFromMatrixPosition(camera.matrixWorld);
  const found = lamps.map(({ kind, position, axis, color }, index) => {
    const place = kind === SUN ? new Vector4(...axis, 0).negate() : new Vector4(...position, 1);
    const { x, y, w } = place.applyMatrix4(camera.matrixWorldInverse).applyMatrix4(camera.projectionMatrix);
    const shown = w > 0 ? 1 - MathUtils.smoothstep(Math.max(Math.abs(x), Math.abs(y)) / w, 1, GONE) : 0;
    // A lamp's halo is brighter in step with its nearness, not with the square.
    const glare = (shown * color.length()) / (kind === SUN ? 1 : position.distanceTo(eye) + 1);
    return { glare, source: [0.5 + (0.5 * x) / w, 0.5 + (0.5 * y) / w, shown, index] };
  });
  const ranked = found.filter(({ glare }) => glare > 0).sort((a, b) => b.glare - a.glare);
  // Those near the cut fade, so that none pops in as their order changes.
  const cut = ranked[most]?.glare ?? 0;
  return ranked.slice(0, most).map(({ glare, source }) => {
    source[2] *= Math.min(1, 4 * (1 - cut / glare));
    return source;
  });
}
