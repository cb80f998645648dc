/** Reads a chunk of baked light, as `bake/light/chunks.py` writes it. */

import { gunzip } from "../voxel/unpack";

export const AIR = 6;
export const NODES = 125;
export const CELLS = 64;

export interface Brick {
  kind: number;
  level: number;
  place: number[];
  /** For each node: red, green and blue in nits, and the mean direction that the light comes from. */
  values: Float32Array;
  /** For each cell, where walls cross it: a byte for each axis. */
  cuts: Uint32Array;
}

export async function readChunk(gzipped: BufferSource): Promise<Brick[]> {
  const { buffer } = await gunzip(gzipped, "a file of baked light");
  const [count, nodes] = new Uint32Array(buffer, 0, 2);
  const heads = new Uint16Array(buffer, 8, 5 * count);
  const known = new Uint8Array(buffer, 8 + 10 * count);
  const cuts = known.subarray(NODES * count);
  const steps = cuts.subarray(3 * CELLS * count);
  const codes = [0, 0, 0, 0, 0, 0];
  let next = 0;
  return Array.from({ length: count }, (_, brick) => {
    const [kind, level, ...place] = heads.subarray(5 * brick, 5 * brick + 5);
    const values = new Float32Array(6 * NODES);
    const own = known.subarray(NODES * brick, NODES * (brick + 1));
    own.forEach((isKnown, node) => {
      if (!isKnown) return;
      for (let plane = 0; plane < 6; plane++) {
        const zigzag = steps[2 * plane * nodes + next] | (steps[(2 * plane + 1) * nodes + next] << 8);
        codes[plane] += (zigzag >> 1) ^ -(zigzag & 1);
      }
      for (let plane = 0; plane < 3; plane++) {
        const hue = plane === 1 ? 0 : codes[plane] / 32;
        values[6 * node + plane] = codes[1] && 2 ** (codes[1] / 48 - 100 + hue);
        values[6 * node + 3 + plane] = codes[3 + plane] / 32;
      }
      next++;
    });
    fillGaps(values, own);
    const cut = (cell: number, axis: number) => cuts[(axis * count + brick) * CELLS + cell] << (8 * axis);
    const packed = Uint32Array.from({ length: CELLS }, (_, cell) => cut(cell, 0) | cut(cell, 1) | cut(cell, 2));
    return { kind, level, place, values, cuts: packed };
  });
}

/** A node with no light of its own takes its darkest neighbour's, which cannot bring light through a wall. */
function fillGaps(values: Float32Array, reached: Uint8Array): void {
  for (let ring = 1; ring < 13 && reached.includes(0); ring++) {
    for (let node = 0; node < NODES; node++) {
      if (reached[node]) continue;
      for (const step of [1, -1, 5, -5, 25, -25]) {
        const along = (Math.floor(node / Math.abs(step)) % 5) + Math.sign(step);
        const other = node + step;
        if (along < 0 || along > 4 || reached[other] !== ring) continue;
        if (!reached[node] || values[6 * other + 1] < values[6 * node + 1]) {
          values.copyWithin(6 * node, 6 * other, 6 * other + 6);
        }
        reached[node] = ring + 1;
      }
    }
  }
}
