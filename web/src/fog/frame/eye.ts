import {
  type Box3,
  Camera,
  DepthTexture,
  FloatType,
  type OrthographicCamera,
  type Texture,
  Vector2,
  Vector3,
  Vector4,
  type WebGLRenderer,
  WebGLRenderTarget,
} from "three";
import type { Quality } from "../quality";
import type { Uniforms } from "../technique";
import { halfTarget } from "./pass";

/** Where there is fog. */
export interface Extent {
  readonly bounds: Box3;
  /** Whether it goes on past the bounds. */
  readonly endless: boolean;
  /** The metres that light travels through the thinnest fog before most of it has scattered. */
  readonly freePath: number;
}

/** In metres: where the rays through endless fog stop. */
const HORIZON = 1e6;

/** What one camera sees of the fog: its columns, the depth at which they end, and its froxels. */
export class Eye {
  /** A copy of the app's camera, with the same matrices. */
  readonly camera = new Camera();
  /** Columns across, columns down, slices. */
  readonly froxels = new Vector3();
  readonly position = new Vector3();
  readonly depth = new WebGLRenderTarget(1, 1, { depthTexture: new DepthTexture(1, 1, FloatType) });
  /** Light and transmittance from the eye to the far face of each froxel. */
  readonly summed = halfTarget();
  /** The values of the uniforms in spacing.glsl, eye.glsl and apply.glsl. */
  readonly values = {
    tySpacing: new Vector3(),
    tyFroxels: this.froxels,
    tyTexel: new Vector2(),
    tyLens: new Vector4(),
    tyOrthographic: false,
    tyFilm: new Vector2(),
    tySceneDepth: this.depth.depthTexture as Texture,
    tyWorldFromView: this.camera.matrixWorld,
    tyViewFromClip: this.camera.projectionMatrixInverse,
    tyDepthCode: new Vector3(),
    tyMirror: new Vector4(),
    tySummedLight: this.summed.textures[0],
    tySummedClear: this.summed.textures[1],
  };
  /** Renders of the scene since this eye last took part in one. */
  idle = 0;
  readonly #layers: WebGLRenderTarget[] = [];

  get orthographic(): boolean {
    return this.values.tyOrthographic;
  }

  /** Choose the columns for a viewport. `largest` is the longest side that a texture may have. */
  resize({ width, height }: Vector4, quality: Quality, slices: number, largest: number): void {
    const scale = Math.min(1, Math.max(1 / quality.cell, Math.sqrt(quality.columns / (width * height))));
    const across = Math.ceil(width * scale) || 1;
    const down = Math.ceil(height * scale) || 1;
    this.froxels.set(across, down, Math.min(slices, Math.floor(largest / down)));
    this.depth.setSize(across, down);
    this.values.tyTexel.set(1 / across, 1 / this.#fit(this.summed).height);
  }

  /** A target with a texel for each froxel. */
  layer(index: number, attachments = 2): WebGLRenderTarget {
    this.#layers[index] ??= halfTarget(attachments);
    return this.#fit(this.#layers[index]);
  }

  /** Take over a camera's matrices. */
  follow(source: Camera, renderer: WebGLRenderer): void {
    const { far, near, reversedDepth } = source as OrthographicCamera;
    const { camera, values } = this;
    camera.matrixAutoUpdate = camera.matrixWorldAutoUpdate = false;
    camera.matrixWorldInverse.copy(source.matrixWorldInverse);
    camera.matrixWorld.copy(source.matrixWorldInverse).invert();
    camera.projectionMatrix.copy(source.projectionMatrix);
    camera.projectionMatrixInverse.copy(source.projectionMatrix).invert();
    // With a reversed buffer, three.js would otherwise ask this bare camera to rebuild its projection.
    Object.assign(camera, { _reversedDepth: reversedDepth });
    this.position.setFromMatrixPosition(camera.matrixWorld);

    const [x, , , , , y, , , skewX, skewY, , w, shiftX, shiftY] = source.projectionMatrix.elements;
    values.tyOrthographic = w === 0;
    values.tyLens.set(1 / x, 1 / y, (skewX - shiftX) / x, (skewY - shiftY) / y);
    values.tyFilm.set(Math.min(near, 0) || 0, camera.matrixWorld.getMaxScaleOnAxis());
    const logarithmic = w && renderer.capabilities.logarithmicDepthBuffer;
    values.tyDepthCode.set(reversedDepth ? 1 : 2, reversedDepth ? 0 : -1, logarithmic ? Math.log2(far + 1) : 0);
  }

  /** Spread the slices over the distances at which there can be fog. */
  span({ bounds, endless, freePath }: Extent): void {
    let start = 0;
    let end = HORIZON;
    if (!endless && !bounds.isEmpty()) {
      if (this.orthographic) {
        const { min, max } = bounds.clone().applyMatrix4(this.camera.matrixWorldInverse);
        const { x: film, y: metres } = this.values.tyFilm;
        start = Math.max(0, (-max.z - film) * metres);
        end = Math.max(start, (-min.z - film) * metres);
      } else {
        start = bounds.distanceToPoint(this.position);
        end = bounds.getCenter(new Vector3()).distanceTo(this.position) + bounds.min.distanceTo(bounds.max) / 2;
      }
    }
    this.values.tySpacing.set(start, Math.max(1e-3, Math.min(end - start, freePath)), end);
  }

  /** A camera that stands behind a mirror has the glass as its near plane, and must see no fog before that. */
  startAtNearPlane(mirrored: boolean): void {
    const { projectionMatrix, matrixWorldInverse, reversedDepth } = this.camera;
    const worldFromClipPlane = projectionMatrix.clone().multiply(matrixWorldInverse).transpose();
    this.values.tyMirror
      .set(0, 0, reversedDepth ? -1 : 1, 1)
      .applyMatrix4(worldFromClipPlane)
      .multiplyScalar(+mirrored);
  }

  dispose(): void {
    for (const target of [this.depth, this.summed, ...this.#layers]) target?.dispose();
  }

  #fit(target: WebGLRenderTarget): WebGLRenderTarget {
    target.setSize(this.froxels.x, this.froxels.y * this.froxels.z);
    return target;
  }
}

/** The uniforms that show one eye at a time. Every technique's materials take them. */
export class EyeUniforms {
  readonly lightScale = { value: 1 };
  readonly uniforms: Uniforms = { tyLightScale: this.lightScale };

  constructor() {
    this.show(new Eye());
  }

  show(eye: Eye): void {
    for (const [name, value] of Object.entries(eye.values)) {
      this.uniforms[name] = Object.assign(this.uniforms[name] ?? {}, { value });
    }
  }
}
