/** Surfaces are two-sided, but nobody outside a closed body sees its inner faces, and those are half of all drawing. */
import {
  Box3,
  type BufferGeometry,
  DoubleSide,
  FrontSide,
  InstancedMesh,
  type Material,
  Matrix4,
  type Mesh,
  Vector3,
} from "three";

/** A larger mesh would stall the page while it is looked at. */
const MOST_TRIANGLES = 40_000;
const MOST_BOXES = 4096;

export class Solids {
  /** For each material that only closed bodies have, the boxes around those. */
  #boxes = new Map<Material, Box3[]>();

  set(opaque: readonly Mesh[]): void {
    this.face();
    this.#boxes.clear();
    const open = new Set<Material>();
    for (const mesh of opaque) {
      const material = mesh.material as Material;
      const boxes = this.#boxes.get(material) ?? [];
      const placed = !open.has(material) && boxesOf(mesh);
      if (placed && boxes.push(...placed) <= MOST_BOXES) this.#boxes.set(material, boxes);
      else open.add(material);
    }
    for (const material of open) this.#boxes.delete(material);
  }

  /** Leaves out inner faces where no body is within `margin` of the `eye`. With no eye, all faces are drawn. */
  face(eye?: Vector3, margin = 0): void {
    for (const [material, boxes] of this.#boxes) {
      material.side = eye && boxes.every((box) => box.distanceToPoint(eye) > margin) ? FrontSide : DoubleSide;
    }
  }
}

const known = new WeakMap<BufferGeometry, Box3[] | false>();

function boxesOf(mesh: Mesh): Box3[] | false {
  if (!known.has(mesh.geometry)) known.set(mesh.geometry, bodiesOf(mesh.geometry));
  const bodies = known.get(mesh.geometry)!;
  const instances = mesh instanceof InstancedMesh ? mesh : undefined;
  if (!bodies || bodies.length * (instances?.count ?? 1) > MOST_BOXES) return false;
  const places = Array.from({ length: instances?.count ?? 1 }, (_, index) => {
    const place = new Matrix4();
    instances?.getMatrixAt(index, place);
    return place;
  });
  // three turns the winding of a mirrored mesh, but not of a mirrored instance.
  if (places.some((place) => place.determinant() < 0)) return false;
  return places.flatMap((place) => {
    place.premultiply(mesh.matrixWorld);
    return bodies.map((body) => body.clone().applyMatrix4(place));
  });
}

/** A box around each connected piece, if every piece is closed and wound outward. */
function bodiesOf({ index, attributes: { position } }: BufferGeometry): Box3[] | false {
  if (!index || index.count > 3 * MOST_TRIANGLES) return false;
  const points = Array.from({ length: position.count }, (_, at) => new Vector3().fromBufferAttribute(position, at));
  const firstAt = new Map<string, number>();
  const welded = points.map(({ x, y, z }, at) => {
    const key = `${x},${y},${z}`;
    if (!firstAt.has(key)) firstAt.set(key, at);
    return firstAt.get(key)!;
  });
  const parents = [...welded];
  const rootOf = (vertex: number) => {
    while (parents[vertex] !== vertex) vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
  };
  // In a closed surface, each edge is walked as often one way as the other.
  const balance = new Map<number, number>();
  const cornerOf = (triangle: number, corner: number) => welded[index.getX(triangle + (corner % 3))];
  for (let triangle = 0; triangle < index.count; triangle += 3) {
    for (let corner = 0; corner < 3; corner++) {
      const [from, to] = [cornerOf(triangle, corner), cornerOf(triangle, corner + 1)];
      const edge = Math.min(from, to) * points.length + Math.max(from, to);
      balance.set(edge, (balance.get(edge) ?? 0) + Math.sign(to - from));
      parents[rootOf(from)] = rootOf(to);
    }
  }
  if ([...balance.values()].some(Boolean)) return false;
  const bodies = new Map<number, { box: Box3; volume: number }>();
  for (let triangle = 0; triangle < index.count; triangle += 3) {
    const root = rootOf(cornerOf(triangle, 0));
    const body = bodies.get(root) ?? { box: new Box3(), volume: 0 };
    const corners = [0, 1, 2].map((corner) => points[cornerOf(triangle, corner)]);
    const [a, b, c] = corners.map((corner) => corner.clone().sub(points[root]));
    for (const corner of corners) body.box.expandByPoint(corner);
    body.volume += a.dot(b.cross(c));
    bodies.set(root, body);
  }
  return [...bodies.values()].every(({ volume }) => volume >= 0) && [...bodies.values()].map(({ box }) => box);
}
