/** Baked light cards, as instances of one quad and a stack of pictures. */

import {
  Box3,
  BufferAttribute,
  Data3DTexture,
  InstancedBufferAttribute,
  InstancedBufferGeometry,
  LinearFilter,
  RedFormat,
} from "three";
import { gunzip } from "../voxel/unpack";

type Numbers = readonly number[];

/** `bake/cards/layout.py` documents these. */
export interface Card {
  start: Numbers;
  end: Numbers;
  radii: Numbers;
  across: Numbers;
  color: Numbers;
  anisotropy: number;
  is_halo: boolean;
}

export interface CardLayout {
  format?: number;
  file: string;
  bytes: number;
  size: Numbers;
  bounds: readonly Numbers[];
  cards: readonly Card[];
}

export class Cards {
  readonly uniforms = { tyCardPictures: { value: new Data3DTexture() }, tyCardSides: { value: 1 } };
  readonly geometry = new InstancedBufferGeometry();
  /** Around the fog that the cards stand for. */
  readonly bounds = new Box3();
  /** Called when cards have arrived. */
  onChange?: () => void;
  #awaited?: CardLayout;

  constructor() {
    const corners = new BufferAttribute(new Float32Array([-1, 0, 0, 1, 0, 0, -1, 1, 0, 1, 1, 0]), 3);
    this.geometry.setAttribute("position", corners).setIndex([0, 1, 2, 2, 1, 3]).instanceCount = 0;
  }

  get count(): number {
    return this.geometry.instanceCount;
  }

  /** Shows the cards of a bake, unless a newer one has come first. */
  async load(layout: CardLayout, file: BlobPart): Promise<void> {
    const { cards, size, bounds } = layout;
    this.#awaited = layout;
    const [across, along, sides] = size;
    const texels = await gunzip(file, layout.file, across * along * sides * cards.length);
    if (layout !== this.#awaited) return;
    this.dispose();
    const pictures = new Data3DTexture(texels, across, along, sides * cards.length);
    pictures.format = RedFormat;
    pictures.minFilter = pictures.magFilter = LinearFilter;
    pictures.needsUpdate = true;
    this.uniforms.tyCardPictures.value = pictures;
    this.uniforms.tyCardSides.value = sides;
    const rows = cards.map(({ start, end, radii, across, is_halo, color, anisotropy }) => [
      [start, radii[0], end, radii[1]],
      [across, +is_halo, color, anisotropy],
    ]);
    this.geometry.setAttribute("card", new InstancedBufferAttribute(new Float32Array(rows.flat(3)), 16));
    this.geometry.instanceCount = cards.length;
    this.bounds.setFromArray(bounds.flat());
    this.onChange?.();
  }

  clear(): void {
    this.#awaited = undefined;
    this.geometry.instanceCount = 0;
    this.bounds.makeEmpty();
  }

  dispose(): void {
    this.#awaited = undefined;
    this.uniforms.tyCardPictures.value.dispose();
    this.geometry.dispose();
  }
}
