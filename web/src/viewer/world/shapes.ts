/** Meshes from a geometry file; Python's `bundle.geometry.encoding` wrote them. */

import { BufferAttribute, BufferGeometry } from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { unpack } from "../loading/fetching";
import type { Attribute, GeometryPack, Placement, Shape } from "../manifest";

export interface Shapes {
  /** By shape number. */
  geometries: Map<number, BufferGeometry>;
  placements: (Placement & { instances?: Float32Array })[];
}

export async function readShapes(content: Uint8Array<ArrayBuffer>): Promise<Shapes> {
  const [{ header, blocks }] = await Promise.all([unpack<GeometryPack>(content), MeshoptDecoder.ready]);
  return {
    geometries: new Map(header.shapes.map((shape) => [shape.number, geometryOf(shape, blocks)])),
    placements: header.placements.map((placement) => ({
      ...placement,
      instances: placement.matrices === null ? undefined : new Float32Array(blocks[placement.matrices].slice().buffer),
    })),
  };
}

function geometryOf(shape: Shape, blocks: Uint8Array[]): BufferGeometry {
  const geometry = new BufferGeometry();
  if (shape.triangles === 0) return geometry;
  for (const attribute of shape.attributes) {
    geometry.setAttribute(attribute.name, attributeOf(attribute, shape.vertices, blocks[attribute.block]));
  }
  const indices = new (shape.vertices < 65535 ? Uint16Array : Uint32Array)(3 * shape.triangles);
  const target = new Uint8Array(indices.buffer);
  MeshoptDecoder.decodeIndexBuffer(target, indices.length, indices.BYTES_PER_ELEMENT, blocks[shape.block]);
  return geometry.setIndex(new BufferAttribute(indices, 1));
}

function attributeOf({ filter, stride }: Attribute, count: number, block: Uint8Array): BufferAttribute {
  const buffer = new ArrayBuffer(count * stride);
  MeshoptDecoder.decodeVertexBuffer(new Uint8Array(buffer), count, stride, block, filter);
  if (filter === "EXPONENTIAL") return new BufferAttribute(new Float32Array(buffer), stride / 4);
  return new BufferAttribute(stride === 4 ? new Int8Array(buffer) : new Int16Array(buffer), 4, true);
}
