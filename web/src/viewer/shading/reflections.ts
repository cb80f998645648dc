/** Keeps the pictures that shiny surfaces show up to date, and hands each mesh its own as it is drawn. */
import { type Camera, type Mesh, type Scene, Vector3, type WebGLRenderer } from "three";
import type { SurfaceMaterial } from "./materials";
import { findMirrors, type Mirror } from "./mirrors";
import { ballFromWorld, PROBED_ROUGHNESS, Probes } from "./probes";
import type { Survey } from "./survey";

export class Reflections {
  readonly probes = new Probes();
  #mirrors: Mirror[] = [];
  #far = 1;

  constructor(
    private renderer: WebGLRenderer,
    private scene: Scene,
  ) {}

  arrange({ shiny, bounds }: Survey, visitor: Vector3, detail: number): void {
    for (const mirror of this.#mirrors) mirror.target.dispose();
    this.#mirrors = findMirrors(shiny, visitor);
    this.probes.place(shiny, bounds, visitor, detail);
    this.#far = 2 * bounds.clone().expandByPoint(visitor).getSize(new Vector3()).length();
    const mirrorOf = new Map(this.#mirrors.flatMap((mirror) => mirror.meshes.map((mesh) => [mesh, mirror] as const)));
    const thicknesses = new Map(shiny.map(({ mesh, thickness }) => [mesh, thickness]));
    for (const { material, sheen } of shiny) {
      material.own.PROBED = sheen.roughness < PROBED_ROUGHNESS || sheen.refracts;
      material.own.MIRRORED = false;
      material.onBeforeRender = (_renderer, _scene, _camera, _geometry, mesh) => {
        material.uniforms.thickness.value = thicknesses.get(mesh as Mesh) ?? 0;
        this.#handOver(material, mesh as Mesh, mirrorOf.get(mesh as Mesh));
      };
      // It shares the pane's uniforms, and is drawn first.
      if (material.tint) material.tint.onBeforeRender = material.onBeforeRender;
    }
    for (const { mesh, material } of shiny) material.own.MIRRORED ||= mirrorOf.has(mesh);
  }

  /** Draws one stale probe, or `all` of them, and the mirrors for `camera` if one is given. */
  draw(all: boolean, camera?: Camera): void {
    const { renderer, scene, probes } = this;
    for (const mirror of this.#mirrors) mirror.scale = 0;
    for (let drawn = 0; probes.busy && (all || !drawn); drawn++) probes.drawNext(renderer, scene, this.#far);
    if (!camera) return;
    // A mirror's picture is of one view, so no mirror may show it within its own.
    const scales = this.#mirrors.map((mirror) => {
      mirror.draw(renderer, scene, camera);
      const { scale } = mirror;
      mirror.scale = 0;
      return scale;
    });
    for (const [index, mirror] of this.#mirrors.entries()) mirror.scale = scales[index];
  }

  dispose(): void {
    for (const mirror of this.#mirrors.splice(0)) mirror.target.dispose();
    this.probes.dispose();
  }

  #handOver(material: SurfaceMaterial, mesh: Mesh, mirror?: Mirror): void {
    const { uniforms } = material;
    const probe = this.probes.of(mesh);
    uniforms.probe.value = probe?.target.texture;
    uniforms.probePlace.value.fromArray([...(probe?.centre ?? [0, 0, 0]), probe?.target.width ?? 0]);
    if (material.own.SOLID && mesh.geometry.boundingBox) ballFromWorld(mesh, uniforms.ballFromWorld.value);
    uniforms.mirror.value = mirror?.scale ? mirror.target.texture : null;
    uniforms.mirrorScale.value.set(mirror?.scale ?? 0, mirror?.tolerance ?? 0);
    if (mirror) {
      uniforms.mirrorFromWorld.value = mirror.clipFromWorld;
      uniforms.mirrorPlane.value.fromArray([...mirror.plane.normal, mirror.plane.constant]);
    }
    material.uniformsNeedUpdate = true;
  }
}
