import {
  ClampToEdgeWrapping,
  MirroredRepeatWrapping,
  NearestFilter,
  NoColorSpace,
  RepeatWrapping,
  SRGBColorSpace,
  Texture,
} from "three";
import { unpack } from "../loading/fetching";
import type { Material, Texture as TextureDescription } from "../manifest";

const WRAPS = { repeat: RepeatWrapping, clamp: ClampToEdgeWrapping, mirror: MirroredRepeatWrapping };
const ANISOTROPY = 4;

export type Slot = Extract<keyof Material, `${string}_texture`>;

export function slotsOf(material: Material): [Slot, TextureDescription][] {
  const slots = Object.entries(material).filter(([key, value]) => key.endsWith("_texture") && value);
  return slots as [Slot, TextureDescription][];
}

/** The materials' textures. Each starts as a preview, and is made sharp in place. */
export class Images {
  /** For each image, the textures that show it. They share one source, and so one copy on the GPU. */
  private readonly users: Texture[][] = [];

  texturesOf(material: Material): Partial<Record<Slot, Texture>> {
    return Object.fromEntries(slotsOf(material).map(([slot, texture]) => [slot, this.texture(texture)]));
  }

  async acceptPreviews(content: Uint8Array<ArrayBuffer>): Promise<void> {
    const { blocks } = await unpack(content);
    await Promise.all(blocks.map((block, image) => this.accept(image, block)));
  }

  async accept(image: number, webp: Uint8Array<ArrayBuffer>): Promise<void> {
    const bitmap = await createImageBitmap(new Blob([webp], { type: "image/webp" }), {
      premultiplyAlpha: "none",
      colorSpaceConversion: "none",
    });
    const users = this.usersOf(image);
    // Storage on the GPU cannot change its size.
    for (const texture of users) texture.dispose();
    (users[0].image as ImageBitmap | null)?.close();
    users[0].image = bitmap;
    for (const texture of users) texture.needsUpdate = true;
  }

  dispose(): void {
    for (const texture of this.users.flat()) texture.dispose();
  }

  private usersOf(image: number): Texture[] {
    this.users[image] ??= [new Texture()];
    return this.users[image];
  }

  private texture({ image, uv_set, transform, wrap, nearest, srgb }: TextureDescription): Texture {
    const users = this.usersOf(image);
    const texture = new Texture();
    texture.source = users[0].source;
    texture.flipY = false;
    texture.channel = uv_set;
    texture.colorSpace = srgb ? SRGBColorSpace : NoColorSpace;
    [texture.wrapS, texture.wrapT] = wrap.map((name) => WRAPS[name]);
    texture.matrixAutoUpdate = false;
    texture.matrix.set(...transform, 0, 0, 1);
    if (nearest) texture.magFilter = NearestFilter;
    else texture.anisotropy = ANISOTROPY;
    if (texture.image) texture.needsUpdate = true;
    users.push(texture);
    return texture;
  }
}
