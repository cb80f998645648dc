/** Stand-ins for the meshes that cast shadows, which can be drawn without touching the app's own objects. */
import {
  type BatchedMesh,
  Box3,
  type BufferAttribute,
  type BufferGeometry,
  CustomBlending,
  DoubleSide,
  DstColorFactor,
  type InstancedMesh,
  type InterleavedBufferAttribute,
  type Material,
  type Mesh,
  MeshDepthMaterial,
  type MeshPhysicalMaterial,
  MinEquation,
  type SkinnedMesh,
  Vector3,
  Vector4,
  ZeroFactor,
} from "three";
import casterGlsl from "./caster.glsl";
import placeGlsl from "./place.glsl";

export interface Caster {
  standIn: Mesh;
  bounds: Box3;
  /** Changes whenever its shadow might. */
  stamp: number;
}

/** What a shadow needs to know of a material. One that is not three's own may give it as `userData.castsAs`. */
export type CasterLook = Partial<MeshPhysicalMaterial> & { focus?: number };
type AnyMesh = Mesh & Partial<Omit<InstancedMesh & SkinnedMesh, "type" | "copy"> & Pick<BatchedMesh, "isBatchedMesh">>;

const bits = new Int32Array(2);
const number = new Float64Array(bits.buffer);

/** Folds numbers into a 32-bit hash. */
export function stamped(stamp: number, values: Iterable<unknown>): number {
  for (const value of values) {
    number[0] = Number(value);
    stamp = Math.imul(stamp ^ bits[0], 0x9e3779b1);
    stamp = Math.imul(stamp ^ (stamp >>> 15) ^ bits[1], 0x85ebca6b);
    stamp ^= stamp >>> 13;
  }
  return stamp;
}

const versionOf = (attribute?: BufferAttribute | InterleavedBufferAttribute | null) =>
  ((attribute as InterleavedBufferAttribute)?.data ?? attribute)?.version;

export class Casters {
  list: Caster[] = [];
  /** Of all of them together. */
  stamp = 0;
  hasPanes = false;
  /** `tyTile` in caster.glsl. */
  readonly tile = { value: new Vector4() };
  #known = new WeakMap<Mesh, Caster>();
  #materials = new Map<Material, MeshDepthMaterial>();
  #used = new Set<Material>();

  gather(meshes: Mesh[]): void {
    this.hasPanes = false;
    this.#used.clear();
    this.list = meshes.map((mesh) => this.#casterOf(mesh as AnyMesh));
    this.stamp = this.list.reduce((sum, caster) => sum + caster.stamp, 0);
    for (const [source, material] of this.#materials) {
      if (this.#used.has(source)) continue;
      material.dispose();
      this.#materials.delete(source);
    }
  }

  #casterOf(mesh: AnyMesh): Caster {
    let caster = this.#known.get(mesh);
    if (!caster) {
      // It inherits the mesh's geometry, place, skeleton and instances, and has no children and no hooks.
      const own = { children: [], frustumCulled: false, onAfterRender() {} };
      const standIn = Object.assign(Object.create(mesh), own, mesh.isBatchedMesh || { onBeforeRender() {} });
      caster = { standIn, bounds: new Box3(), stamp: 0 };
      this.#known.set(mesh, caster);
    }
    const { geometry, customDepthMaterial: custom } = mesh;
    const { start, count } = geometry.drawRange;
    const shape = [versionOf(geometry.attributes.position), versionOf(geometry.index), versionOf(mesh.instanceMatrix)];
    // What a batch or the app's own vertex shader does cannot be seen from here, so those are always drawn again.
    const unseen = custom || mesh.isBatchedMesh ? Math.random() : mesh.morphTexture?.version;
    let stamp = stamped(mesh.id, [geometry.id, start, count, mesh.count, unseen, ...shape]);
    stamp = stamped(stamp, mesh.morphTargetInfluences ?? []);
    for (const part of [mesh, ...(mesh.skeleton?.bones ?? [])]) stamp = stamped(stamp, part.matrixWorld.elements);
    const dress = (source: Material) => {
      const material = this.#materialOf(source, custom);
      stamp = stamped(stamp, material.userData.state);
      return material;
    };
    caster.standIn.material = Array.isArray(mesh.material) ? mesh.material.map(dress) : dress(mesh.material);
    if (stamp !== caster.stamp) measure(caster.standIn as AnyMesh, caster.bounds);
    caster.stamp = stamp;
    return caster;
  }

  #materialOf(source: Material, custom?: Material): MeshDepthMaterial {
    const key = custom instanceof MeshDepthMaterial ? custom : source;
    let material = this.#materials.get(key);
    if (material && this.#used.has(key)) return material;
    const look: CasterLook = source.userData.castsAs ?? source;
    const { map = null, alphaMap = null, displacementMap = null, transparent, color, transmission = 0 } = look;
    const opacity = transparent || look.alphaHash ? (look.opacity ?? 1) : 1;
    const pane = transmission > 0 || opacity < 1;
    const alphaTest = look.alphaTest || (!pane && (transparent || look.alphaHash || look.alphaToCoverage) ? 0.5 : 0);
    const program = [pane, alphaTest > 0, map?.id, alphaMap?.id, displacementMap?.id, key === custom && key.id].join();
    if (material?.userData.program !== program) {
      material?.dispose();
      material = this.#created(pane, key === custom ? custom : undefined);
      Object.assign(material, { displacementMap }, (pane || alphaTest) && { map, alphaMap });
      material.userData.program = program;
      this.#materials.set(key, material);
    }
    const { displacementScale, displacementBias, clippingPlanes } = look;
    Object.assign(material, { opacity, alphaTest, displacementScale, displacementBias, visible: source.visible });
    material.clippingPlanes = (look.clipShadows && clippingPlanes) || null;
    const { userData } = material;
    userData.pane.value = [...(color ?? [1, 1, 1]), look.ior ?? 1.5];
    userData.glass.value = [transmission, look.thickness ? 0.5 : 1, look.focus ?? 0];
    const textures = [material.map, material.alphaMap, displacementMap];
    userData.state = [
      [material.id, source.visible, opacity, alphaTest, displacementScale, displacementBias],
      pane ? [userData.pane.value, userData.glass.value] : [],
      textures.map((texture) => (texture ? [texture.version, ...texture.offset, ...texture.repeat] : [])),
      material.clippingPlanes?.map((plane) => [...plane.normal, plane.constant]) ?? [],
    ].flat(2);
    this.hasPanes ||= pane;
    this.#used.add(key);
    return material;
  }

  #created(pane: boolean, custom?: Material): MeshDepthMaterial {
    // Panes multiply what passes, and keep the least depth.
    const material = new MeshDepthMaterial({
      precision: "highp",
      side: DoubleSide,
      forceSinglePass: true,
      transparent: pane,
      colorWrite: pane,
      depthWrite: !pane,
      blending: CustomBlending,
      blendSrc: DstColorFactor,
      blendDst: ZeroFactor,
      blendEquationAlpha: MinEquation,
    });
    material.userData = { pane: {}, glass: {} };
    material.defines = { ...custom?.defines, TY_PANE: pane };
    material.customProgramCacheKey = () => `tyndall${custom?.customProgramCacheKey()}`;
    material.onBeforeCompile = (shader, renderer) => {
      custom?.onBeforeCompile(shader, renderer);
      const extended = (code: string, head: string, last: string) =>
        code.replace("void main", `${head}void main`).replace(/}\s*$/, `${last}}`);
      shader.vertexShader = extended(shader.vertexShader, "varying vec3 tyPlace;", placeGlsl);
      shader.fragmentShader = extended(shader.fragmentShader, casterGlsl, "tyCast(diffuseColor);");
      const { pane: tyPane, glass: tyGlass } = material.userData;
      Object.assign(shader.uniforms, { tyTile: this.tile, tyPane, tyGlass });
    };
    return material;
  }
}

const measured = new WeakMap<BufferGeometry, number | undefined>();
const point = new Vector3();

/** Its box in the world. */
function measure(mesh: AnyMesh, bounds: Box3): void {
  const { geometry } = mesh;
  const version = versionOf(geometry.attributes.position);
  if (!geometry.boundingBox || version !== (measured.get(geometry) ?? 0)) geometry.computeBoundingBox();
  measured.set(geometry, version);
  // Instances and batches have a box of their own. A skin's would cost a pass over its vertices.
  const many = !mesh.skeleton && mesh.computeBoundingBox;
  if (many) {
    mesh.boundingBox = null;
    many.call(mesh);
  }
  bounds.copy((many ? mesh : geometry).boundingBox!).applyMatrix4(mesh.matrixWorld);
  if (!mesh.skeleton) return;
  const reach = bounds.getSize(point).length();
  for (const bone of mesh.skeleton.bones) bounds.expandByPoint(point.setFromMatrixPosition(bone.matrixWorld));
  bounds.expandByScalar(reach / 2);
}
