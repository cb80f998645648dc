import { Box3, type BufferGeometry, Group, InstancedMesh, Mesh, type Material as ThreeMaterial } from "three";
import type { Material } from "../manifest";
import type { Shading } from "../shading";
import { Images, slotsOf } from "./images";
import { readShapes, type Shapes } from "./shapes";

/** The scene's meshes, each at the finest level that has arrived. */
export class Surfaces extends Group {
  readonly images = new Images();
  private first?: Shapes;
  private readonly finer = new Map<number, BufferGeometry>();
  private readonly meshes: Mesh[] = [];
  private readonly dressed = new Map<string, ThreeMaterial>();
  private readonly places: Box3[] = [];
  private isCoarse = false;

  constructor(
    private readonly materials: readonly Material[],
    private readonly shading: Shading,
  ) {
    super();
  }

  async acceptFirst(content: Uint8Array<ArrayBuffer>): Promise<void> {
    this.first = await readShapes(content);
    this.choose();
    for (const mesh of this.children) {
      for (const [, { image }] of slotsOf(mesh.userData.material)) this.placeOf(image).expandByObject(mesh);
    }
  }

  /** Around the meshes that show an image; empty until the first level is here. */
  placeOf(image: number): Box3 {
    this.places[image] ??= new Box3();
    return this.places[image];
  }

  async acceptFiner(content: Uint8Array<ArrayBuffer>): Promise<void> {
    for (const [shape, geometry] of (await readShapes(content)).geometries) this.finer.set(shape, geometry);
    this.choose();
  }

  /** Whether the first level is drawn even where a finer one is here. */
  set coarse(coarse: boolean) {
    if (coarse === this.isCoarse) return;
    this.isCoarse = coarse;
    this.choose();
  }

  override dispose(): void {
    this.removeFromParent();
    const instanced = this.meshes.filter((mesh) => mesh instanceof InstancedMesh);
    const geometries = [...(this.first?.geometries.values() ?? []), ...this.finer.values()];
    for (const held of [this.images, ...instanced, ...geometries, ...this.dressed.values()]) held.dispose();
  }

  private choose(): void {
    this.clear();
    this.shading.changed();
    this.first?.placements.forEach(({ shape, material, instances }, index) => {
      const geometry = (!this.isCoarse && this.finer.get(shape)) || this.first!.geometries.get(shape)!;
      // Simplifying may have left nothing of a small thing.
      if (!geometry.index) return;
      this.meshes[index] ??= this.meshOf(geometry, material, instances);
      const mesh = this.meshes[index];
      // three finds the bounds of instances again when it has none.
      if (mesh instanceof InstancedMesh && mesh.geometry !== geometry) mesh.boundingSphere = mesh.boundingBox = null;
      mesh.geometry = geometry;
      this.add(mesh);
    });
  }

  private meshOf(geometry: BufferGeometry, number: number, instances?: Float32Array): Mesh {
    const description = this.materials[number];
    const key = [number, ...Object.keys(geometry.attributes)].join();
    const material =
      this.dressed.get(key) ?? this.shading.material(description, this.images.texturesOf(description), geometry);
    this.dressed.set(key, material);
    const mesh = instances
      ? new InstancedMesh(geometry, material, instances.length / 16)
      : new Mesh(geometry, material);
    if (mesh instanceof InstancedMesh) mesh.instanceMatrix.copyArray(instances!);
    mesh.castShadow = mesh.receiveShadow = true;
    mesh.userData.material = description;
    return mesh;
  }
}
