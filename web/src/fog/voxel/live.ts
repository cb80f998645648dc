/** Which of the scene's lights a voxel bake already holds. */

import { Vector3 } from "three";
import { type Lamp, RECT, SPOT, SUN } from "../lights/lamp";
import type { VoxelLayout, VoxelLight } from "./layout";

export const MOST_LIVE = 64;

export interface LiveLights {
  /** The places, among the scene's lamps, of those that the march must apply itself. */
  live: number[];
  /** Whether the baked direct light is still right. If a light in it has changed or gone, all lights are live. */
  holds: boolean;
  /** Whether every live light has its shadow baked. */
  onlyKeys: boolean;
}

export function liveLights(lamps: readonly Lamp[], { held, keys }: VoxelLayout): LiveLights {
  const added = new Set(lamps.keys());
  const holds = held.every((light) => added.delete([...added].find((index) => isSame(lamps[index], light)) ?? -1));
  const live = [...(holds ? added : lamps.keys())].filter((index) => lamps[index].kind !== RECT).slice(0, MOST_LIVE);
  return { live, holds, onlyKeys: live.every((index) => keys.some((key) => isSame(lamps[index], key))) };
}

function isSame({ kind, position, axis, angle, color }: Lamp, light: VoxelLight): boolean {
  const near = (vector: Vector3, values: readonly number[], scale = 1) =>
    new Vector3().fromArray(values).multiplyScalar(scale).distanceTo(vector) < 2e-3 + 1e-5 * vector.length();
  const placed = kind === SUN ? near(axis, light.place, -1) : near(position, light.place);
  const aim = axis.clone().multiplyScalar(kind === SPOT ? angle : 0);
  return placed && (kind === SUN) === !light.place[3] && near(aim, light.aim) && near(color, light.color);
}
