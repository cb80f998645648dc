import { Box3, type LineSegments, type Material, Scene, Sphere, Vector3, type WebGLRenderer } from "three";
import { type FogKeys, type QualityName, TyndallFog } from "../../fog";
import { outlineVolumes } from "../../fog/analytic/outlines";
import { gunzip } from "../loading/fetching";
import { type Download, Rank } from "../loading/queue";
import type { Manifest } from "../manifest";
import type { Settings } from "../settings";
import { Shading } from "../shading";
import { Surfaces } from "./surfaces";

type Wish = Omit<Download, "size">;
type Bytes = Uint8Array<ArrayBuffer>;
type Has = (downloads: readonly Download[]) => boolean;

/** The three.js scene that a manifest describes, as far as its files have arrived. */
export class World {
  readonly scene = new Scene();
  readonly fog: TyndallFog;
  readonly shading: Shading;
  surfaces?: Surfaces;
  private coming?: Surfaces;
  private manifest!: Manifest;
  private fit?: FogKeys[];
  private outlines?: LineSegments;
  /** What each part of the world was last made from, and the files that it then wanted. */
  private readonly parts = new Map<string, { source: string; downloads: Download[] }>();

  constructor(renderer: WebGLRenderer) {
    this.fog = new TyndallFog(renderer, this.scene, [], { dimLights: false });
    this.shading = new Shading(renderer, this.scene, this.fog);
  }

  /** Applies all that needs no file, and returns the files that are wanted. Unchanged parts are left alone. */
  plan(manifest: Manifest, { technique, density }: Settings, quality: QualityName): Download[] {
    this.manifest = manifest;
    const { surfaces, sky, light, cards, fit } = manifest;
    const fitted = technique === "analytic" || (technique === "realtime" && quality === "lowest");
    const voxels = fitted && fit ? null : (technique === "voxel" && manifest.voxels) || manifest.grids;
    Object.assign(this.fog, { technique, quality, densityScale: density });
    this.part("look", manifest.look, () => void this.shading.setLook(manifest.look));
    this.part("lights", manifest.lights, () => void this.shading.setLights(manifest.lights));
    return [
      ...this.part("surfaces", surfaces, () => this.wishSurfaces(surfaces)),
      ...this.part("sky", sky, () => this.wishSky(sky)),
      ...this.part("light", light?.folder, () => this.wishLight(light)),
      ...this.part("voxels", voxels?.folder, () => this.wishVoxels(voxels)),
      ...(technique === "billboard" ? this.part("cards", cards?.folder, () => this.wishCards(cards)) : []),
      ...(fitted || technique === "realtime" ? this.part("fit", fit, () => this.wishFit(fit)) : []),
    ];
  }

  /** Shows what has arrived. */
  refresh({ technique, outlines }: Settings, has: Has): void {
    const hasFirst = (name: string) => has(this.parts.get(name)!.downloads.filter(({ rank }) => rank <= Rank.coarse));
    if (this.coming && hasFirst("surfaces")) {
      this.surfaces?.dispose();
      [this.surfaces, this.coming] = [this.coming, undefined];
      this.scene.add(this.surfaces);
      this.shading.changed();
    }
    const lowest = this.fog.quality === "lowest";
    if (this.surfaces) this.surfaces.coarse = lowest;

    const early = !(hasFirst("light") && hasFirst("voxels")) && this.fog.grids.count === 0;
    const fitted = technique === "realtime" ? lowest || early : technique === "analytic";
    const fit = fitted ? this.fit : undefined;
    this.part("fog", [fit ? this.manifest.fit : this.manifest.fog, this.manifest.origin, outlines], () => {
      this.fog.setVolumes(fit ?? (this.manifest.fog as FogKeys[]), this.manifest.origin);
      this.outline(outlines);
      return [];
    });
  }

  private part(name: string, from: unknown, make: () => Wish[] | undefined): Download[] {
    const source = JSON.stringify(from ?? null);
    if (this.parts.get(name)?.source !== source) {
      const downloads = (make() ?? []).map((wish) => ({ ...wish, size: this.manifest.sizes[wish.file] }));
      this.parts.set(name, { source, downloads });
    }
    return this.parts.get(name)!.downloads;
  }

  private wishSurfaces({ geometry, materials, images }: Manifest["surfaces"]): Wish[] {
    this.coming?.dispose();
    const surfaces = new Surfaces(materials, this.shading);
    this.coming = surfaces;
    const wishes: Wish[] = [{ file: geometry.first, rank: Rank.first, accept: (bytes) => surfaces.acceptFirst(bytes) }];
    if (images.previews) {
      wishes.push({
        file: images.previews,
        rank: Rank.first,
        accept: (bytes) => surfaces.images.acceptPreviews(bytes),
      });
    }
    for (const { file, low, high } of geometry.finer) {
      const place = new Box3().setFromArray([...low, ...high]);
      wishes.push({ file, rank: Rank.finer, place, accept: (bytes) => surfaces.acceptFiner(bytes) });
    }
    images.files.forEach((file, image) => {
      if (!file) return;
      wishes.push({
        file,
        rank: Rank.finer,
        place: surfaces.placeOf(image),
        accept: (bytes) => surfaces.images.accept(image, bytes),
      });
    });
    return wishes;
  }

  /** The sky asks for its detail once its small picture is up, and is kept waiting until that file's turn. */
  private wishSky(sky: Manifest["sky"]): Wish[] {
    const [asked, detail] = [pending<void>(), pending<Bytes>()];
    let loading: Promise<void>;
    const begin = (base?: Bytes) => {
      loading = this.shading.setSky(sky?.description ?? null, async (name) => {
        if (name === sky?.description.base) return base!;
        asked.resolve();
        return detail.promise;
      });
      return Promise.race([loading, asked.promise]);
    };
    const finish = (bytes: Bytes) => {
      detail.resolve(bytes);
      return loading;
    };
    if (!sky) {
      void begin();
      return [];
    }
    const { folder, description } = sky;
    return [
      { file: folder + description.base, rank: Rank.first, accept: begin },
      ...(description.detail ? [{ file: folder + description.detail, rank: Rank.finer, accept: finish }] : []),
    ];
  }

  /** Without a bake in the manifest, the light is left to whoever streams it. */
  private wishLight(light: Manifest["light"]): Wish[] {
    if (!light) return [];
    this.fog.baked.setLayout(light.description);
    return light.description.chunks.map(({ file, level, centre, radius }) => ({
      file: light.folder + file,
      rank: level === 0 ? Rank.coarse : Rank.finer,
      place: new Sphere(new Vector3(...centre), radius).getBoundingBox(new Box3()),
      accept: (bytes) => this.fog.baked.accept(bytes),
    }));
  }

  private wishVoxels(voxels: Manifest["voxels"]): Wish[] {
    const { grids } = this.fog;
    if (!voxels) {
      grids.clear();
      return [];
    }
    grids.setLayout(voxels.description);
    return voxels.description.levels.map(({ file }, level) => ({
      file: voxels.folder + file,
      rank: level === 0 ? Rank.coarse : Rank.finer,
      accept: (bytes) => grids.accept(level, bytes),
    }));
  }

  private wishCards(cards: Manifest["cards"]): Wish[] {
    if (!cards) return [];
    const { folder, description } = cards;
    return [
      {
        file: folder + description.file,
        rank: Rank.coarse,
        accept: (bytes) => this.fog.cards.load(description, bytes),
      },
    ];
  }

  private wishFit(file: string | null): Wish[] {
    this.fit = undefined;
    const accept = async (bytes: Bytes) => {
      this.fit = await gunzip(bytes).json();
    };
    return file ? [{ file, rank: Rank.first, accept }] : [];
  }

  private outline(shown: boolean): void {
    this.outlines?.removeFromParent().geometry.dispose();
    (this.outlines?.material as Material | undefined)?.dispose();
    this.outlines = shown ? outlineVolumes(this.fog.medium.volumes) : undefined;
    if (this.outlines) this.scene.add(this.outlines);
  }
}

function pending<Value>(): { promise: Promise<Value>; resolve(value: Value): void } {
  let resolve!: (value: Value) => void;
  const promise = new Promise<Value>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}
