/** Which lights a fit has baked into its volumes, so that none is counted twice. */

import { type Lamp, SUN } from "../lights/lights";
import type { Volume } from "../medium";

const NEAR = 0.02;
const ALIGNED = 0.01;

/** The lights that no volume holds. A held place or direction stands for one light only, the first that has it. */
export function unheld(lamps: readonly Lamp[], volumes: readonly Volume[]): Lamp[] {
  const left = new Set(lamps);
  const hold = (matches: (lamp: Lamp) => boolean) =>
    left.delete(lamps.find((lamp) => left.has(lamp) && matches(lamp)) as Lamp);
  for (const { light } of volumes) {
    for (const place of light?.heldLamps ?? [])
      hold((lamp) => lamp.kind !== SUN && lamp.position.distanceTo(place) < NEAR);
    for (const way of light?.heldSuns ?? []) hold((lamp) => lamp.kind === SUN && lamp.axis.distanceTo(way) < ALIGNED);
  }
  return [...left];
}
