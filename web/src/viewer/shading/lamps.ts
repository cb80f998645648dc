/** A manifest's lights as three.js lights, which the fog library gathers as it does any app's. */
import {
  DirectionalLight,
  Group,
  MathUtils,
  Matrix4,
  Mesh,
  type Object3D,
  PlaneGeometry,
  PointLight,
  RectAreaLight,
  SpotLight,
  Vector3,
} from "three";
import type { Light } from "../manifest";
import { panelMaterial, type SurfaceMaterial, type Uniforms } from "./materials";

export class Lamps extends Group {
  /** Those of the rect lights. */
  materials: SurfaceMaterial[] = [];
  #square = new PlaneGeometry();

  set(lights: readonly Light[], shared: Uniforms): void {
    this.dispose();
    for (const description of lights) {
      const light = lightOf(description);
      light.color.setRGB(...description.color);
      light.position.set(...description.position);
      light.castShadow = true;
      this.add(light);
      if (description.sides) this.add(this.#panel(description, description.sides, shared));
      if (!("target" in light)) continue;
      light.add(light.target);
      light.target.position.set(...description.direction);
    }
  }

  override dispose(): void {
    for (const material of this.materials.splice(0)) material.dispose();
    this.#square.dispose();
    this.clear();
  }

  #panel(light: Light, sides: NonNullable<Light["sides"]>, shared: Uniforms): Object3D {
    const panel = new Mesh(this.#square, panelMaterial(light.color, shared));
    const [across, along, front] = [...sides, light.direction].map((side) => new Vector3(...side));
    // A hair behind its light, which it would otherwise shadow.
    const centre = new Vector3(...light.position).addScaledVector(front, -1e-4 * across.length());
    panel.matrix.makeBasis(across, along, front).setPosition(centre);
    panel.matrixAutoUpdate = false;
    panel.castShadow = true;
    this.materials.push(panel.material);
    return panel;
  }
}

function lightOf({ type, sides, direction, inner_angle, outer_angle }: Light) {
  if (type === "sun") return new DirectionalLight();
  if (type === "spot") {
    const spot = new SpotLight(undefined, 1, 0, MathUtils.degToRad(outer_angle), 1 - inner_angle / outer_angle);
    spot.userData.falloff = "gltf";
    return spot;
  }
  if (!sides) return new PointLight();
  const [across, along] = sides.map((side) => new Vector3(...side));
  const rect = new RectAreaLight(undefined, 1, across.length(), along.cross(across.normalize()).length());
  // three's rect lights shine down their own -Z.
  const back = new Vector3(...direction).negate();
  rect.quaternion.setFromRotationMatrix(new Matrix4().makeBasis(across, back.clone().cross(across), back));
  return rect;
}
