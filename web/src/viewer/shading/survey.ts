/** What is shiny in a scene, and which of it is flat. */
import { Box3, type Mesh, type Object3D, Plane, Triangle, Vector3 } from "three";
import { type Sheen, SurfaceMaterial } from "./materials";

/** The triangles of a mesh that are looked at. */
const SAMPLES = 512;

export interface Shiny {
  mesh: Mesh;
  material: SurfaceMaterial;
  sheen: Sheen;
  bounds: Box3;
}

export interface Survey {
  shiny: Shiny[];
  /** Around every surface. */
  bounds: Box3;
}

export function survey(scene: Object3D, sky: Object3D): Survey {
  const found: Survey = { shiny: [], bounds: new Box3() };
  scene.updateMatrixWorld();
  scene.traverse((object) => {
    const mesh = object as Mesh;
    const material = [mesh.material].flat().at(-1);
    if (object === sky || !(material instanceof SurfaceMaterial)) return;
    const bounds = new Box3().setFromObject(mesh);
    if (!mesh.geometry.boundingBox) mesh.geometry.computeBoundingBox();
    found.bounds.union(bounds);
    if (material.sheen) found.shiny.push({ mesh, material, sheen: material.sheen, bounds });
  });
  return found;
}

/** The planes that a mesh's triangles lie in, with the area in each. Normals are turned toward `visitor`. */
export function planesOf(mesh: Mesh, visitor: Vector3, tolerance: number): { plane: Plane; area: number }[] {
  const { index, attributes } = mesh.geometry;
  const count = (index ?? attributes.position).count / 3;
  const stride = Math.ceil(count / SAMPLES);
  const planes = new Map<string, { plane: Plane; area: number }>();
  const triangle = new Triangle();
  for (let at = 0; at < count; at += stride) {
    const [a, b, c] = [0, 1, 2].map((corner) => index?.getX(3 * at + corner) ?? 3 * at + corner);
    triangle.setFromAttributeAndIndices(attributes.position, a, b, c);
    for (const corner of [triangle.a, triangle.b, triangle.c]) corner.applyMatrix4(mesh.matrixWorld);
    const plane = triangle.getPlane(new Plane());
    if (plane.distanceToPoint(visitor) < 0) plane.negate();
    const key = [...plane.normal.clone().multiplyScalar(50), plane.constant / tolerance].map(Math.round).join();
    const found = planes.get(key) ?? { plane, area: 0 };
    found.area += stride * triangle.getArea();
    planes.set(key, found);
  }
  return [...planes.values()];
}

/** Whether every vertex is about as far from the middle as every other. */
export function isBall({ geometry }: Mesh, bounds: Box3): boolean {
  const size = bounds.getSize(new Vector3());
  const own = geometry.boundingBox!;
  const [centre, half] = [own.getCenter(new Vector3()), own.getSize(new Vector3()).multiplyScalar(0.5)];
  const { position } = geometry.attributes;
  const point = new Vector3();
  for (let at = 0; at < position.count; at += Math.ceil(position.count / SAMPLES)) {
    if (!(Math.abs(point.fromBufferAttribute(position, at).sub(centre).divide(half).length() - 1) < 0.1)) return false;
  }
  return Math.min(...size) > 0.7 * Math.max(...size);
}
