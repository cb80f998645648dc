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

/** Also gives each glass mesh the materials that suit its shape. */
export function survey(scene: Object3D, sky: Object3D): Survey {
  const found: Survey = { shiny: [], bounds: new Box3() };
  scene.updateMatrixWorld();
  scene.traverse((object) => {
    const mesh = object as Mesh;
    const given = [mesh.material].flat().at(-1);
    if (object === sky || !(given instanceof SurfaceMaterial)) return;
    const bounds = new Box3().setFromObject(mesh);
    if (!mesh.geometry.boundingBox) mesh.geometry.computeBoundingBox();
    found.bounds.union(bounds);
    const material = given.lump && isLump(mesh) ? given.lump : given;
    mesh.material = material.tint ? [material.tint, material] : material;
    if (material.tint)
      mesh.geometry.groups = [0, 1].map((materialIndex) => ({ start: 0, count: Infinity, materialIndex }));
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
    triangleAt(mesh, at, triangle);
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

/** Whether a closed mesh is one rounded lump: it fills its box about as a ball does, and is not flat. */
function isLump(mesh: Mesh): boolean {
  const { index, attributes, boundingBox } = mesh.geometry;
  const triangle = new Triangle();
  const [centre, size] = [boundingBox!.getCenter(new Vector3()), boundingBox!.getSize(new Vector3())];
  let [volume, area] = [0, 0];
  for (let at = 0; at < (index ?? attributes.position).count / 3; at++) {
    const { a, b, c } = triangleAt(mesh, at, triangle);
    for (const corner of [a, b, c]) corner.sub(centre).divide(size);
    area += triangle.getArea();
    volume += a.dot(b.cross(c)) / 6;
  }
  const scale = mesh.getWorldScale(new Vector3());
  const sides = [...size.multiply(scale)].map(Math.abs);
  // In a box of side 1, a ball has a volume of 0.52, and six times its volume over its area is 1.
  const rounded = Math.abs(volume) < 0.8 && (6 * Math.abs(volume)) / area > 0.6;
  return rounded && Math.min(...sides) > 0.4 * Math.max(...sides) && !("isInstancedMesh" in mesh);
}

function triangleAt({ geometry: { index, attributes } }: Mesh, at: number, triangle: Triangle): Triangle {
  const [a, b, c] = [0, 1, 2].map((corner) => index?.getX(3 * at + corner) ?? 3 * at + corner);
  return triangle.setFromAttributeAndIndices(attributes.position, a, b, c);
}
