/** A list of the lights that volumes scatter on the device, for volume.glsl. */

import { type Lamp, SUN } from "../lights/lights";
import { Rows } from "../rows";

export class LiveLights {
  readonly uniforms = { liveLights: new Rows(1), liveSuns: { value: 0 }, liveCount: { value: 0 } };

  /** `chosen` are some of the `table`'s lights. */
  set(chosen: readonly Lamp[], table: readonly Lamp[]): void {
    const { liveLights, liveSuns, liveCount } = this.uniforms;
    const suns = chosen.filter((lamp) => lamp.kind === SUN);
    const places = [...new Set([...suns, ...chosen])].map((lamp) => [table.indexOf(lamp)]);
    liveSuns.value = suns.length;
    liveCount.value = places.length;
    liveLights.write(places);
  }

  dispose(): void {
    this.uniforms.liveLights.value.dispose();
  }
}
