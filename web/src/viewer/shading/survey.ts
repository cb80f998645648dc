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
  /** Of solid glass, in metres. */
  thickness: number;
}

export interface Survey {
  shiny: Shiny[];
  /** The meshes that hide all that is behind them. */
  opaque: Mesh[];
  /** Around every surface. */
  bounds: Box3;
}

/** Also gives each glass mesh the materials that suit its shape. */
export function survey(scene: Object3D, sky: Object3D): Survey {
  const found: Survey = { shiny: [], opaque: [], bounds: new Box3() };
  scene.updateMatrixWorld();
  scene.traverse((object) => {
    const mesh = object as Mesh;
    const given = [mesh.material].flat().at(-1);
    if (object === sky || !(given instanceof SurfaceMaterial)) return;
    const bounds = new Box3().setFromObject(mesh);
    if (!mesh.geometry.boundingBox) mesh.geometry.computeBoundingBox();
    found.bounds.union(bounds);
    const bulk = given.lump || given.own.SLAB ? bulkOf(mesh) : undefined;
    const material = (bulk?.lump && given.lump) || given;
    mesh.material = material.tint ? [material.tint, material] : material;
    if (material.tint)
      mesh.geometry.groups = [0, 1].map((materialIndex) => ({ start: 0, count: Infinity, materialIndex }));
    if (!material.transparent && !material.own.MASK) found.opaque.push(mesh);
    if (material.sheen)
      found.shiny.push({ mesh, material, sheen: material.sheen, bounds, thickness: bulk?.thickness ?? 0 });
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

/** Of a closed mesh: how thick it typically is, and whether it is one lump that fills its box about as a ball does. */
function bulkOf(mesh: Mesh): { thickness: number; lump: boolean } {
  const { index, attributes, boundingBox } = mesh.geometry;
  const triangle = new Triangle();
  const scale = mesh.getWorldScale(new Vector3());
  const centre = boundingBox!.getCenter(new Vector3());
  let [signed, area] = [0, 0];
  for (let at = 0; at < (index ?? attributes.position).count / 3; at++) {
    const { a, b, c } = triangleAt(mesh, at, triangle);
    for (const corner of [a, b, c]) corner.sub(centre).multiply(scale);
    area += triangle.getArea();
    signed += a.dot(b.cross(c)) / 6;
  }
  const volume = Math.abs(signed);
  const [short, middle, long] = [...boundingBox!.getSize(new Vector3()).multiply(scale)]
    .map(Math.abs)
    .sort((a, b) => a - b);
  // A ball fills 0.52 of its box, and six times its volume over its area is its diameter.
  const rounded = volume < 0.8 * short * middle * long && (6 * volume) / area > 0.6 * short;
  // Head on, a slab is twice its volume over its area thick; from all round, twice that.
  return { thickness: (3 * volume) / area || 0, lump: rounded && short > 0.4 * long && !("isInstancedMesh" in mesh) };
}

function triangleAt({ geometry: { index, attributes } }: Mesh, at: number, triangle: Triangle): Triangle {
  const [a, b, c] = [0, 1, 2].map((corner) => index?.getX(3 * at + corner) ?? 3 * at + corner);
  return triangle.setFromAttributeAndIndices(attributes.position, a, b, c);
}
