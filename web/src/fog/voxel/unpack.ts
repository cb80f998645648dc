/** From a level's file to its texture: the reverse of `bake/voxels/packing.py`. */

import { Data3DTexture, DataUtils, HalfFloatType, LinearFilter } from "three";
import type { VoxelLevel } from "./layout";

/** Unzips a baked file, which must then be `length` bytes long, if that is known. */
export async function gunzip(file: BlobPart, name: string, length?: number): Promise<Uint8Array> {
  const stream = new Blob([file]).stream().pipeThrough(new DecompressionStream("gzip"));
  const bytes = await new Response(stream).arrayBuffer().catch(() => undefined);
  if (!bytes || (length ?? bytes.byteLength) !== bytes.byteLength)
    throw new Error(`Tyndall: ${name} is cut off or damaged.`);
  return new Uint8Array(bytes);
}

export function volumeTexture(texels = new Uint16Array(4), size: readonly number[] = []): Data3DTexture {
  const texture = new Data3DTexture(texels, ...size);
  texture.type = HalfFloatType;
  texture.minFilter = texture.magFilter = LinearFilter;
  texture.needsUpdate = true;
  return texture;
}

export function unpack(level: VoxelLevel, bytes: Uint8Array): Data3DTexture {
  const [atlasWidth, atlasHeight, atlasDepth] = level.size;
  const texels = new Uint16Array(4 * atlasWidth * atlasHeight * atlasDepth);
  let offset = 0;
  // A lobe is stored as a share of its colour's brightness, but must be interpolated as a plain quantity.
  let brightness = new Float32Array();
  for (const { kind, corner, size, planes } of level.blocks) {
    const [width, height, depth] = size;
    const [left, bottom, back] = corner;
    const count = width * height * depth;
    const block = bytes.subarray(offset, offset + count * planes.length);
    offset += block.length;
    undoDifferences(block, width, height);
    if (kind === "color") brightness = new Float32Array(count);
    planes.forEach(({ scale, rate }, channel) => {
      const values = new Float32Array(256).map(
        (_, byte) => scale * (rate ? Math.expm1(rate * byte) : (byte << 24) >> 24),
      );
      const lessGreen = kind === "color" && channel !== 1;
      for (let cell = 0, row = 0; cell < count; row++) {
        let at = 4 * (left + atlasWidth * (bottom + (row % height) + atlasHeight * (back + Math.floor(row / height))));
        for (let x = 0; x < width; x++, cell++, at += 4) {
          const value = values[(block[channel * count + cell] + (lessGreen ? block[count + cell] : 0)) & 255];
          if (kind === "color") brightness[cell] += value / 3;
          if (value) texels[at + channel] = DataUtils.toHalfFloat(rate ? value : value * brightness[cell]);
        }
      }
    });
  }
  return volumeTexture(texels, level.size);
}

function undoDifferences(bytes: Uint8Array, width: number, height: number): void {
  for (let start = 0, row = 0; start < bytes.length; start += width, row++) {
    for (let at = start, sum = 0; at < start + width; at++) {
      sum += bytes[at];
      bytes[at] = sum + (row % height ? bytes[at - width] : 0);
    }
  }
}
