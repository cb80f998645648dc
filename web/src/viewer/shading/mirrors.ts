/** The scene as the largest flat, shiny surfaces mirror it, drawn anew for each frame. */
import {
  Box3,
  type Camera,
  Frustum,
  HalfFloatType,
  LinearMipmapLinearFilter,
  Matrix4,
  type Mesh,
  PerspectiveCamera,
  type Plane,
  type Scene,
  Vector2,
  Vector3,
  type WebGLRenderer,
  WebGLRenderTarget,
} from "three";
import { planesOf, type Shiny } from "./survey";

const MOST_MIRRORS = 2;
const MIRRORED_ROUGHNESS = 0.45;
/** The pixels of a polished mirror's picture, at most. One that is dull or dim gets a quarter of the screen's. */
const MOST_PIXELS = 1 << 20;

export class Mirror {
  readonly target = new WebGLRenderTarget(1, 1, {
    type: HalfFloatType,
    generateMipmaps: true,
    minFilter: LinearMipmapLinearFilter,
  });
  /** Takes a point that is seen in or behind the mirror to its picture. */
  readonly clipFromWorld = new Matrix4();
  readonly meshes: Mesh[] = [];
  readonly bounds = new Box3();
  /** Texels in a radian; 0 while there is no picture for this view. */
  scale = 0;
  /** How far the highest of its meshes lies above its plane. What is lower is not drawn. */
  lift = 0;
  #camera = Object.assign(new PerspectiveCamera(), { matrixWorldAutoUpdate: false, updateProjectionMatrix() {} });

  /** Surfaces within `tolerance` of the plane share its picture, as a pavement does a road's. */
  constructor(
    readonly plane: Plane,
    readonly tolerance: number,
    readonly polished: boolean,
  ) {}

  draw(renderer: WebGLRenderer, scene: Scene, viewer: Camera): void {
    const { plane, target } = this;
    const camera = this.#camera;
    this.clipFromWorld.multiplyMatrices(viewer.projectionMatrix, viewer.matrixWorldInverse);
    const height = plane.distanceToPoint(new Vector3().setFromMatrixPosition(viewer.matrixWorld));
    if (height <= 0 || !new Frustum().setFromProjectionMatrix(this.clipFromWorld).intersectsBox(this.bounds)) return;

    const { x, y, z } = plane.normal.clone().multiplyScalar(-2);
    const [a, b, c, d] = [...plane.normal, plane.constant];
    // biome-ignore format: a matrix
    camera.matrixWorld.set(
      1 + x * a, x * b, x * c, x * d,
      y * a, 1 + y * b, y * c, y * d,
      z * a, z * b, 1 + z * c, z * d,
      0, 0, 0, 1,
    ).multiply(viewer.matrixWorld);
    camera.matrixWorldInverse.copy(camera.matrixWorld).invert();
    camera.userData.mirror = plane;
    this.#clipAtPlane(viewer, height);

    const size = renderer.getRenderTarget() ?? renderer.getDrawingBufferSize(new Vector2());
    const share = Math.min(this.polished ? 1 : 0.5, Math.sqrt(MOST_PIXELS / (size.width * size.height)));
    target.setSize(Math.ceil(size.width * share), Math.ceil(size.height * share));
    const before = renderer.getRenderTarget();
    renderer.setRenderTarget(target);
    renderer.render(scene, camera);
    renderer.setRenderTarget(before);
    this.scale = (target.height / 2) * viewer.projectionMatrix.elements[5];
  }

  /** Makes the mirror the near plane (Lengyel 2005), and puts the far one beyond every ray of the view. */
  #clipAtPlane(viewer: Camera, height: number): void {
    const camera = this.#camera;
    const { normal, constant } = this.plane.clone().applyMatrix4(camera.matrixWorldInverse);
    const lens = camera.projectionMatrix.copy(viewer.projectionMatrix).elements;
    const widest = (axis: number) => (1 + Math.abs(lens[8 + axis])) / lens[5 * axis];
    const steepest = Math.abs(normal.x) * widest(0) + Math.abs(normal.y) * widest(1) + Math.abs(normal.z);
    const near = [...normal, constant - this.lift - 0.003 * height].map((value) => (1.99 * value) / steepest);
    const reversed = viewer.reversedDepth;
    near.forEach((value, column) => {
      const w = lens[4 * column + 3];
      lens[4 * column + 2] = reversed ? w - value / 2 : value - w;
    });
    camera.projectionMatrixInverse.copy(camera.projectionMatrix).invert();
    Object.assign(camera, { _reversedDepth: reversed, far: (viewer as PerspectiveCamera).far });
  }
}

/** The planes that matter most from where the visitor stands, each with the meshes that lie in it. */
export function findMirrors(shiny: readonly Shiny[], visitor: Vector3): Mirror[] {
  const faces = shiny
    .filter(
      ({ mesh, sheen }) =>
        sheen.roughness < MIRRORED_ROUGHNESS && sheen.roomy && !sheen.refracts && !("isInstancedMesh" in mesh),
    )
    .flatMap((item) => {
      const size = item.bounds.getSize(new Vector3()).length();
      const planes = planesOf(item.mesh, visitor, size / 1e4);
      const total = planes.reduce((sum, { area }) => sum + area, 0);
      return planes
        .filter(({ area }) => area > 0.15 * total)
        .map(({ plane, area }) => {
          // About the steradians that it could fill, times how much of it is reflection. The nearer of two faces wins.
          const away = item.bounds.distanceToPoint(visitor) + 0.01 * plane.distanceToPoint(visitor);
          const worth = (item.sheen.strength * (1 - item.sheen.roughness) * area) / (area + away * away);
          return { ...item, plane, worth };
        });
    })
    .sort((a, b) => b.worth - a.worth);
  const mirrors: Mirror[] = [];
  const taken = new Set<Mesh>();
  for (const { mesh, bounds, plane, sheen, worth } of faces) {
    if (taken.has(mesh)) continue;
    const liftIn = (mirror: Mirror) => mirror.plane.distanceToPoint(plane.projectPoint(visitor, new Vector3()));
    const holds = (mirror: Mirror) =>
      mirror.plane.normal.dot(plane.normal) > 0.999 && Math.abs(liftIn(mirror)) < mirror.tolerance;
    let mirror = mirrors.find(holds);
    // Each costs a view of the scene, so a second must be a real mirror.
    if (
      !mirror &&
      mirrors.length < MOST_MIRRORS &&
      (sheen.strength > 0.5 ? worth > 0.002 : !mirrors.length && worth > 0.04)
    ) {
      const polished = sheen.strength > 0.5 && sheen.roughness < 0.1;
      mirror = new Mirror(plane, (polished ? 0.01 : 0.1) * plane.distanceToPoint(visitor), polished);
      mirrors.push(mirror);
    }
    if (!mirror) continue;
    mirror.lift = Math.max(mirror.lift, liftIn(mirror));
    mirror.meshes.push(mesh);
    mirror.bounds.union(bounds);
    taken.add(mesh);
  }
  return mirrors;
}
