/** Chooses the lights that an eye's froxels visit, and shares the samples out among them. */

import { Frustum, Matrix4 } from "three";
import type { Eye } from "../frame/eye";
import { type Lamp, POINT, SPOT, SUN } from "../lights/lights";

export const MOST_LISTED = 128;

/** The entries of `tyListed` in lamps.glsl, suns first. `steps` is what the sun gets along a whole column. */
export function listLights(lamps: Lamp[], eye: Eye, steps: number): { entries: number[]; suns: number } {
  const { projectionMatrix, matrixWorldInverse } = eye.camera;
  const frustum = new Frustum().setFromProjectionMatrix(
    new Matrix4().multiplyMatrices(projectionMatrix, matrixWorldInverse),
  );
  // Fog goes on past the near and far planes.
  const sides = frustum.planes.slice(0, 4);
  const reaches = ({ kind, position, axis, angle, range }: Lamp) =>
    kind === SUN ||
    sides.every((side) => {
      // How fast the light's cone closes on this side's plane, for each metre of range.
      const turn = kind === SPOT ? Math.max(Math.acos(Math.min(1, axis.dot(side.normal))) - angle, 0) : 0;
      const away = -side.distanceToPoint(position);
      return !(away > 0) || away < range * Math.cos(turn);
    });
  const listed = lamps
    .map((lamp, row) => {
      const power = Math.max(...lamp.color);
      // A lamp's halo fills a part of the picture that shrinks with its distance.
      const weight = lamp.kind === SUN ? Infinity : Math.sqrt(power / (1 + lamp.position.distanceTo(eye.position)));
      return { lamp, row, weight: power > 0 && reaches(lamp) ? weight : 0 };
    })
    .filter(({ weight }) => weight > 0)
    .sort((a, b) => b.weight - a.weight || 0)
    .slice(0, MOST_LISTED);
  const total = listed.reduce((sum, { lamp, weight }) => sum + (lamp.kind === SUN ? 0 : weight), 0);
  const entries = listed.map(({ lamp, row, weight }) => {
    // A ray meets few beams, so each can have more than its share.
    const share = lamp.kind === SUN ? 1 : Math.min(0.5, ((lamp.kind === POINT ? 2 : 3) * weight) / total);
    return row * 256 + Math.min(255, Math.ceil((steps * share) / eye.froxels.z));
  });
  return { entries, suns: listed.filter(({ lamp }) => lamp.kind === SUN).length };
}
