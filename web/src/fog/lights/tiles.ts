/** Which square of the atlas shows what: a spot's cone, the faces of a cube about a lamp, or a sun's levels. */
import { Box3, Matrix4, type SpotLight, Vector3 } from "three";
import type { Caster } from "./casters";
import { type Lamp, SUN } from "./lamp";

export interface Tile {
  /** Its corner in the atlas and its side, in texels. */
  x: number;
  y: number;
  side: number;
  worldFromTile: Matrix4;
  /** Half widths of the tile in a metre: at 1 m from a lamp, or anywhere for a sun. */
  zoom: number;
  /** One over the depth that a sun's tile spans; 0 for a lamp. */
  sunScale: number;
}

/** The tiles of one light, side by side. */
export interface Block {
  lamp: Lamp;
  columns: number;
  rows: number;
  x: number;
  y: number;
  side: number;
  /** What casts a sun's shadows, in the sun's own axes. */
  extent: Box3;
}

/** A cone that is wider than this is drawn as a cube. */
const WIDEST_CONE = 1.1;
/** The metres that a sun's finest level spans. A scene up to twice as wide has one level of four times the texels. */
const FINEST = 16;

const frameOf = (across: Vector3, ahead: Vector3) =>
  new Matrix4().makeBasis(across, across.clone().cross(ahead), ahead.clone().negate());

/** Rounds up to one of a few steps, so that a moving caster seldom changes a tile's scale. */
const stepped = (length: number) => 2 ** (Math.ceil(8 * Math.log2(length + 1e-6)) / 8);

export function blockOf(lamp: Lamp, casters: Caster[], resolution: number): Block {
  const extent = new Box3();
  const block = { lamp, columns: 1, rows: 1, x: 0, y: 0, side: resolution, extent };
  if (lamp.kind === SUN) {
    const sunFromWorld = frameOf(lamp.across, lamp.axis).invert();
    const box = new Box3();
    for (const { bounds } of casters) extent.union(box.copy(bounds).applyMatrix4(sunFromWorld));
    const { x, y } = extent.getSize(new Vector3());
    return Math.max(x, y) > 2 * FINEST ? { ...block, columns: 2, rows: 2 } : { ...block, side: 2 * resolution };
  }
  if (lamp.angle > WIDEST_CONE) return { ...block, columns: 3, rows: 2, side: resolution / 2 };
  return lamp.angle > 0.3 ? block : { ...block, side: resolution / 2 };
}

/** Sets the blocks on shelves, shrinking them until they fit. Returns the width and height that they take. */
export function pack(blocks: Block[], limit: number): [number, number] {
  const tallestFirst = [...blocks].sort((a, b) => b.side * b.rows - a.side * a.rows);
  for (;;) {
    let [x, y, width, height] = [0, 0, 1, 0];
    for (const block of tallestFirst) {
      if (x + block.columns * block.side > limit) [x, y] = [0, height];
      Object.assign(block, { x, y });
      x += block.columns * block.side;
      width = Math.max(width, x);
      height = Math.max(height, y + block.rows * block.side);
    }
    if (Math.max(width, height) <= limit) return [width, height || 1];
    // A sun lights everything, so it gives way more slowly.
    for (const block of blocks) block.side = Math.floor(block.side * (block.lamp.kind === SUN ? 0.99 : 0.95));
  }
}

/** A block's tiles, and fields 4 and on of its light's row, as shadow.glsl reads them. */
export function tilesOf(block: Block, viewer: Vector3): { tiles: Tile[]; fields: number[] } {
  const { lamp, columns, side } = block;
  const tiles: Tile[] = [];
  const add = (worldFromTile: Matrix4, zoom: number, sunScale = 0) => {
    const [column, row] = [tiles.length % columns, Math.floor(tiles.length / columns)];
    tiles.push({ x: block.x + column * side, y: block.y + row * side, side, worldFromTile, zoom, sunScale });
  };
  // Filters reach a little past a tile's own part of the view.
  const margin = 1 - 6 / side;
  const strength = (lamp.source as SpotLight).shadow?.intensity ?? 1;
  const fields = [block.x, block.y, side, margin, ...lamp.across, strength];
  if (lamp.kind === SUN) {
    fields.push(...sunLevels(block, viewer, margin, add));
  } else if (columns === 1) {
    fields[3] /= Math.tan(lamp.angle);
    add(frameOf(lamp.across, lamp.axis).setPosition(lamp.position), fields[3]);
  } else {
    fields[3] = -strength;
    for (let face = 0; face < 6; face++) {
      const ahead = new Vector3().setComponent(face % 3, face < 3 ? 1 : -1);
      add(frameOf(new Vector3().setComponent((face + 1) % 3, 1), ahead).setPosition(lamp.position), margin);
    }
  }
  return { tiles, fields };
}

/**
 * One level holds every caster, and the finer ones lie about the viewer, whichever way they look. So the same levels
 * serve both eyes, and turning the head draws nothing. Moves the lamp's position to the viewer's line, above all.
 */
function sunLevels(
  { lamp, extent, rows, side }: Block,
  viewer: Vector3,
  margin: number,
  add: (worldFromTile: Matrix4, zoom: number, sunScale: number) => void,
): number[] {
  const worldFromSun = frameOf(lamp.across, lamp.axis);
  const size = extent.getSize(new Vector3());
  const middle = extent.getCenter(new Vector3());
  const focus = viewer.clone().applyMatrix4(worldFromSun.clone().invert()).clamp(extent.min, extent.max);
  const widest = stepped(Math.max(size.x, size.y)) / margin;
  const depth = 2 * stepped(size.z + widest / 8);
  const top = (Math.ceil((8 * extent.max.z) / depth) + 1) * (depth / 8);
  const origin = rows > 1 ? focus : middle;
  const reach = [-1, -1, -1, 1 / depth];
  const squares: number[] = [];
  for (let level = 0; level < rows * rows; level++) {
    const width = widest * (FINEST / widest) ** (level / 3);
    // A level moves by whole texels, so that its shadows do not crawl, and by many at once, so that it seldom does.
    const stride = (width / side) * (level ? side >> 3 : 1);
    const [x, y] = [...(level ? focus : middle)].map((value) => Math.round(value / stride) * stride);
    if (level) reach[level - 1] = (width * margin - stride) / 2;
    squares.push(x - origin.x, y - origin.y, 2 / width, 0);
    add(worldFromSun.clone().multiply(new Matrix4().makeTranslation(x, y, top)), 2 / width, 1 / depth);
  }
  lamp.position.set(origin.x, origin.y, top).applyMatrix4(worldFromSun);
  return [...reach, ...squares];
}
