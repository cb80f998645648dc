/** A list of the lights that volumes scatter on the device, for volume.glsl. */

import { DataTexture, FloatType, RedFormat } from "three";
import { type Lamp, SUN } from "../lights/lights";

export class LiveLights {
  readonly uniforms = { liveLights: { value: listOf([]) }, liveSuns: { value: 0 }, liveCount: { value: 0 } };
  #shown = "";

  /** `chosen` are some of the `table`'s lights. */
  set(chosen: readonly Lamp[], table: readonly Lamp[]): void {
    const { liveLights, liveSuns, liveCount } = this.uniforms;
    const suns = chosen.filter((lamp) => lamp.kind === SUN);
    const places = [...new Set([...suns, ...chosen])].map((lamp) => table.indexOf(lamp));
    liveSuns.value = suns.length;
    liveCount.value = places.length;
    if (this.#shown === `${places}`) return;
    this.#shown = `${places}`;
    this.dispose();
    liveLights.value = listOf(places);
  }

  dispose(): void {
    this.uniforms.liveLights.value.dispose();
  }
}

function listOf(places: number[]): DataTexture {
  const texture = new DataTexture(new Float32Array([...places, 0]), places.length + 1, 1, RedFormat, FloatType);
  texture.needsUpdate = true;
  return texture;
}
