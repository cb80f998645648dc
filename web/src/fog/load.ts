/** Takes the fog and its bake from a site that `tyndall export` wrote. */

import { Matrix4 } from "three";
import type { LightLayout } from "./baked";
import type { CardLayout } from "./billboard/cards";
import type { FogKeys } from "./medium";
import type { TyndallFog } from "./tyndall-fog";
import type { VoxelLayout } from "./voxel/layout";

type Part<Description> = { folder: string; description: Description } | null;

/** What the library needs of a site's manifest. */
interface Manifest {
  format: number;
  origin: [number, number, number];
  fog: FogKeys[];
  light: Part<LightLayout & { chunks: { file: string }[] }>;
  grids: Part<VoxelLayout>;
  voxels: Part<VoxelLayout>;
  cards: Part<CardLayout>;
}

/** `wanted` says whether to go on: the fog may be disposed of, or given another site, meanwhile. */
export async function loadSite(fog: TyndallFog, site: string | URL, wanted: () => boolean): Promise<void> {
  const get = async (name: string) => {
    const address = `${site}`.replace(/\/?$/, "/") + name;
    const response = await fetch(address);
    if (!response.ok) throw new Error(`Tyndall: ${address} gave status ${response.status}.`);
    return response;
  };
  const take = async (name: string, accept: (bytes: ArrayBuffer) => unknown) => {
    const bytes = await (await get(name)).arrayBuffer();
    if (wanted()) await accept(bytes);
  };
  const manifest: Manifest = await (await get("manifest.json")).json();
  if (manifest.format !== 1) throw new Error(`Tyndall: bundle format ${manifest.format} is not known.`);
  if (!wanted()) return;
  const { origin, light } = manifest;
  const voxels = (fog.technique === "voxel" && manifest.voxels) || manifest.grids;
  const cards = fog.technique === "billboard" && manifest.cards;
  // A bake is made about the bundle's origin, and the app keeps the scene's own coordinates.
  const moved = (place: readonly number[]) => place.map((along, axis) => along + (place[3] ?? 1) * (origin[axis] ?? 0));
  const loads: Promise<void>[] = [];
  fog.setVolumes(manifest.fog);
  fog.baked.clear();
  fog.grids.clear();
  fog.cards.clear();
  if (light) {
    const { folder, description } = light;
    fog.baked.setLayout({ ...description, corner: moved(description.corner) });
    for (const { file } of description.chunks) loads.push(take(folder + file, (bytes) => fog.baked.accept(bytes)));
  }
  if (voxels) {
    const { folder, description } = voxels;
    const bundleFromWorld = new Matrix4().makeTranslation(...origin).invert();
    for (const held of [...description.keys, ...description.held]) held.place = moved(held.place);
    fog.grids.setLayout(description);
    description.levels.forEach(({ file, lattices }, level) => {
      for (const lattice of lattices) {
        lattice.unit_from_world = new Matrix4().fromArray(lattice.unit_from_world).multiply(bundleFromWorld).elements;
      }
      loads.push(take(folder + file, (bytes) => fog.grids.accept(level, bytes)));
    });
  }
  if (cards) {
    const { folder, description } = cards;
    for (const card of description.cards) [card.start, card.end] = [moved(card.start), moved(card.end)];
    loads.push(take(folder + description.file, (bytes) => fog.cards.load(description, bytes)));
  }
  await Promise.all(loads);
}
