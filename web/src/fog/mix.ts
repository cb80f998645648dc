/** Which techniques draw which fog. */

import { Analytic } from "./analytic/analytic";
import type { BakedLight } from "./baked";
import { Billboard } from "./billboard/billboard";
import type { Cards } from "./billboard/cards";
import { Froxel } from "./froxel/froxel";
import type { Lights } from "./lights/lights";
import { type FogKeys, Medium } from "./medium";
import type { Vector } from "./medium/keys";
import { Shafts } from "./shafts/shafts";
import type { Provider, Technique, TechniqueName } from "./technique";
import type { Grids } from "./voxel/grids";
import { Voxel } from "./voxel/voxel";

interface Parts {
  view: Provider;
  medium: Medium;
  lights: Lights;
  grids: Grids;
  cards: Cards;
  baked: BakedLight;
}

export class Mix {
  /** For `realtime`: the volumes that carry their own light, and the others. */
  readonly fitted = new Medium();
  readonly plain = new Medium();
  readonly #parts: Parts;
  readonly #makers;
  readonly #made = new Map<() => Technique, Technique>();

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#makers = {
      analytic: () => new Analytic(parts),
      fitted: () => new Analytic({ ...parts, medium: this.fitted }),
      froxel: () => new Froxel(parts, "volumes"),
      plain: () => new Froxel({ ...parts, medium: this.plain }, "volumes"),
      froxelGrids: () => new Froxel(parts, "grids"),
      glow: () => new Froxel(parts, "glow"),
      voxel: () => new Voxel(parts),
      shafts: () => new Shafts(parts),
      billboard: () => new Billboard(parts),
    };
  }

  set(fogs: readonly FogKeys[], origin?: Vector): void {
    this.fitted.set(
      fogs.filter((fog) => fog.light),
      origin,
    );
    this.plain.set(
      fogs.filter((fog) => !fog.light),
      origin,
    );
  }

  /** A technique that cannot draw some of the fog, or whose bake has not come, is helped by the one that can. */
  choose(name: TechniqueName): Technique[] {
    const { medium, grids, cards } = this.#parts;
    const makers = this.#makers;
    const chosen: (() => Technique)[] = [];
    if (grids.count) chosen.push(name === "froxel" && !grids.whole ? makers.froxelGrids : makers.voxel);
    if (medium.volumes.length && !grids.whole) {
      if (name === "realtime") {
        if (this.fitted.volumes.length) chosen.push(makers.fitted);
        if (this.plain.volumes.length) chosen.push(makers.plain);
      } else if (name === "shafts" || (name === "billboard" && cards.count)) chosen.push(makers.glow, makers[name]);
      else chosen.push(name === "froxel" ? makers.froxel : makers.analytic);
    }
    return chosen.map((make) => this.#made.get(make) ?? (this.#made.set(make, make()).get(make) as Technique));
  }

  dispose(): void {
    for (const held of [this.fitted, this.plain, ...this.#made.values()]) held.dispose();
    this.#made.clear();
  }
}
