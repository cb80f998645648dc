/** Light from all round, as `tyAmbientLight` holds it: columns for its growth along X, Y and Z, then its mean. */
import {
  HalfFloatType,
  type HemisphereLight,
  type LightProbe,
  Mesh,
  MeshStandardMaterial,
  OrthographicCamera,
  PlaneGeometry,
  Scene,
  Vector3,
  type WebGLRenderer,
  WebGLRenderTarget,
} from "three";
import { borrow } from "./borrowing";

function add(matrix: number[], column: number, rgb: Iterable<number>, weight: number): void {
  [...rgb].forEach((value, channel) => {
    matrix[4 * column + channel] += value * weight || 0;
  });
}

/** three's ambient and hemisphere lights are in lux, and a probe's harmonics in nits. */
export function addAmbient(light: HemisphereLight & LightProbe, matrix: number[]): void {
  const { sh, color, groundColor = color, intensity } = light;
  const up = [...new Vector3().setFromMatrixPosition(light.matrixWorld).normalize(), 1];
  up.forEach((share, column) => {
    if (sh) add(matrix, column, sh.coefficients[[3, 1, 2, 0][column]], intensity * (column < 3 ? 0.3257 : 0.2821));
    else if (light.isHemisphereLight || "isAmbientLight" in light) {
      const weight = (intensity * share) / (2 * Math.PI);
      add(matrix, column, color, weight);
      add(matrix, column, groundColor, column < 3 ? -weight : weight);
    }
  });
}

/** `scene.environment`, measured once by a white card that is turned each of the six ways. */
export class Environment {
  #key = "";
  #sides: number[][] = [];

  add(renderer: WebGLRenderer, scene: Scene, matrix: number[]): void {
    const { environment, environmentRotation, environmentIntensity } = scene;
    if (!environment) return;
    const key = [environment.id, environment.version, ...environmentRotation].join();
    if (key !== this.#key) this.#sides = measure(renderer, scene);
    this.#key = key;
    this.#sides.forEach((nits, side) => {
      add(matrix, side % 3, nits, environmentIntensity / (side < 3 ? 2 : -2));
      add(matrix, 3, nits, environmentIntensity / 6);
    });
  }
}

function measure(renderer: WebGLRenderer, { environment, environmentRotation }: Scene): number[][] {
  const camera = new OrthographicCamera(-1, 1, 1, -1, -1, 1);
  const card = new Mesh(new PlaneGeometry(2, 2), new MeshStandardMaterial());
  const scene = Object.assign(new Scene(), { environment, environmentRotation }).add(camera.add(card));
  const target = new WebGLRenderTarget(1, 1, { type: HalfFloatType, depthBuffer: false });
  const restore = borrow(renderer, target);
  const gl = renderer.getContext();
  const sides = [0, 1, 2, 3, 4, 5].map((side) => {
    const texel = new Float32Array(4);
    camera.lookAt(new Vector3().setComponent(side % 3, side < 3 ? -1 : 1));
    renderer.render(scene, camera);
    // Floats are all that a device must be able to read from half floats.
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.FLOAT, texel);
    return [...texel.subarray(0, 3)].map((nits) => Math.min(nits, 6e4));
  });
  restore();
  for (const held of [target, card.geometry, card.material]) held.dispose();
  return sides;
}
