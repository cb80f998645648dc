import { type Data3DTexture, DataTexture, DataUtils, RedIntegerFormat, UnsignedIntType, Vector2, Vector4 } from "three";
import { volumeTexture } from "../voxel/unpack";
import { AIR, type Brick, CELLS, NODES, readChunk } from "./chunk";

/** What `BakedLight` needs of a bake's description. */
export interface LightLayout {
  corner: readonly number[];
  side: number;
  /** The bricks that the atlas must hold, one of air counting twice. */
  slots: number;
}

const TOP_LEVEL = 5;
const CUTS = 7 << (3 * TOP_LEVEL);
const BRANCH = 2 ** 31;
const HAS_CUTS = 2 ** 30;

/** Bounced light, as the path tracer baked it. Chunks may arrive in any order, and each shows at once. */
export class BakedLight {
  readonly uniforms = {
    tyBakedIndex: { value: indexTexture(1) },
    tyBakedAtlas: { value: atlasTexture(0) },
    tyBakedCube: { value: new Vector4() },
    tyBakedScale: { value: new Vector2() },
  };
  /** Rises with each change. */
  version = 0;
  onChange?: () => void;
  #layout?: LightLayout;
  #shown?: LightLayout;
  #slots = new Map<string, number>();
  #nextSlot = 0;
  #lastSlot = 0;
  #nextBranch = 0;

  /** Whether any light has arrived. */
  get loaded(): boolean {
    return !!this.#shown;
  }

  /** Begins another bake. The last one's light stays until the first chunk of this one is accepted. */
  setLayout(layout: LightLayout): void {
    this.#layout = { ...layout };
  }

  /** Takes a chunk's file as it is, still compressed. A chunk may be sent again, improved. */
  async accept(bytes: BufferSource): Promise<void> {
    const layout = this.#layout;
    if (!layout) throw new Error("Tyndall: give the baked light its layout before its chunks.");
    const bricks = await readChunk(bytes);
    if (layout !== this.#layout) return;
    if (layout !== this.#shown) this.#begin(layout);
    const scale = this.uniforms.tyBakedScale.value;
    // Half floats span nine orders, so the first light to arrive sets where they lie.
    scale.x ||= bricks.reduce((most, brick) => Math.max(most, ...brick.values.filter((_, at) => at % 6 < 3)), 0) / 256;
    for (const brick of bricks) this.#store(brick, scale.x || 1);
    this.uniforms.tyBakedIndex.value.needsUpdate = this.uniforms.tyBakedAtlas.value.needsUpdate = true;
    this.version++;
    this.onChange?.();
  }

  /** Back to no light at all. */
  clear(): void {
    this.#layout = this.#shown = undefined;
    this.uniforms.tyBakedScale.value.x = 0;
    this.version++;
    this.onChange?.();
  }

  dispose(): void {
    this.#layout = undefined;
    this.uniforms.tyBakedIndex.value.dispose();
    this.uniforms.tyBakedAtlas.value.dispose();
  }

  #begin(layout: LightLayout): void {
    const { uniforms } = this;
    const layers = Math.ceil((layout.slots + 2) / 1024);
    this.dispose();
    this.#layout = this.#shown = layout;
    this.#slots.clear();
    // The first two slots stay black, for wherever no brick has arrived.
    this.#nextSlot = 2;
    this.#lastSlot = 1024 * layers;
    this.#nextBranch = CUTS + CELLS * 1024 * layers;
    uniforms.tyBakedAtlas.value = atlasTexture(layers);
    uniforms.tyBakedIndex.value = indexTexture(this.#nextBranch / 1024 + 8 * layers);
    uniforms.tyBakedCube.value.fromArray([...layout.corner, 1 / layout.side]);
    uniforms.tyBakedScale.value.set(0, 1 / (5 * layers));
  }

  #store({ kind, level, place, values, cuts }: Brick, scale: number): void {
    const key = `${kind},${level},${place}`;
    const slot = this.#slots.get(key) ?? this.#claim(kind);
    this.#slots.set(key, slot);
    const atlas = this.uniforms.tyBakedAtlas.value.image.data as Uint16Array;
    const corner = 5 * ((slot & 31) + 160 * ((slot >> 5) & 31) + 25600 * (slot >> 10));
    for (let node = 0; node < NODES; node++) {
      const texel = 4 * (corner + Math.floor(node / 25) + 160 * (Math.floor(node / 5) % 5) + 25600 * (node % 5));
      for (let channel = 0; channel < 3; channel++) {
        atlas[texel + channel] = DataUtils.toHalfFloat(Math.min(values[6 * node + channel] / scale, 65000));
        if (kind === AIR) atlas[texel + 20 + channel] = DataUtils.toHalfFloat(values[6 * node + 3 + channel]);
      }
    }
    this.#index.set(cuts, CUTS + CELLS * slot);
    this.#enter(kind, level, place, slot + (level << 16) + (cuts.some(Boolean) ? HAS_CUTS : 0));
  }

  /** A brick of air has its directions in the slot beside it, so those are given out in pairs from the other end. */
  #claim(kind: number): number {
    if (kind !== AIR) return this.#nextSlot++;
    this.#lastSlot -= 2;
    return this.#lastSlot;
  }

  get #index(): Uint32Array {
    return this.uniforms.tyBakedIndex.value.image.data as Uint32Array;
  }

  /** Makes the index lead to a brick, but for where it already leads to a finer one. */
  #enter(kind: number, level: number, place: number[], entry: number): void {
    const index = this.#index;
    const cover = (at: number): void => {
      if (index[at] >= BRANCH) for (let octant = 0; octant < 8; octant++) cover(index[at] - BRANCH + octant);
      else if (((index[at] >> 16) & 15) <= level) index[at] = entry;
    };
    const top = (x: number, y: number, z: number) => (kind << 15) | (x << 10) | (y << 5) | z;
    if (level <= TOP_LEVEL) {
      const shift = TOP_LEVEL - level;
      const [x, y, z] = place.map((along) => along << shift);
      const last = (1 << shift) - 1;
      for (let cell = 0; cell < 1 << (3 * shift); cell++) {
        cover(top(x + (cell >> (2 * shift)), y + ((cell >> shift) & last), z + (cell & last)));
      }
      return;
    }
    const [x, y, z] = place;
    let below = level - TOP_LEVEL;
    let at = top(x >> below, y >> below, z >> below);
    while (below--) {
      if (index[at] < BRANCH) {
        index.fill(index[at], this.#nextBranch, this.#nextBranch + 8);
        index[at] = BRANCH + this.#nextBranch;
        this.#nextBranch += 8;
      }
      at = index[at] - BRANCH + ((((x >> below) & 1) << 2) | (((y >> below) & 1) << 1) | ((z >> below) & 1));
    }
    cover(at);
  }
}

function indexTexture(rows: number): DataTexture {
  const texture = new DataTexture(new Uint32Array(1024 * rows), 1024, rows, RedIntegerFormat, UnsignedIntType);
  texture.needsUpdate = true;
  return texture;
}

/** A layer holds 32 x 32 bricks. With none, the atlas is one black texel. */
function atlasTexture(layers: number): Data3DTexture {
  const [side, depth] = layers ? [160, 5 * layers] : [1, 1];
  return volumeTexture(new Uint16Array(4 * side * side * depth), [side, side, depth]);
}
