import { Camera, DepthTexture, FloatType, Matrix4, Vector3, Vector4, WebGLRenderTarget, type WebGLRenderer } from "three";
import type { Quality } from "../quality";
import { halfTarget } from "./pass";

/** What one camera sees of the fog: its columns, the depth at which they end, and the summed froxels. */
export class Eye {
  /** A copy of the app's camera, with the same matrices. */
  readonly camera = new Camera();
  /** Columns across, columns down, slices. */
  readonly froxels = new Vector3();
  /** See spacing.glsl. */
  readonly spacing = new Vector3();
  readonly lens = new Vector4();
  readonly depthCode = new Vector3();
  readonly worldFromView = new Matrix4();
  readonly depth = new WebGLRenderTarget(1, 1, { depthTexture: new DepthTexture(1, 1, FloatType) });
  /** Light and transmittance from the eye to the far face of each froxel. */
  readonly summed = halfTarget();
  orthographic = false;
  filmDepth = 0;

  /** Choose the columns for a viewport of this many pixels. */
  resize(width: number, height: number, quality: Quality, slices: number, largest: number) {
    const scale = Math.min(1, Math.max(1 / quality.cell, Math.sqrt(quality.columns / (width * height))));
    const across = Math.ceil(width * scale) || 1;
    const down = Math.ceil(height * scale) || 1;
    this.froxels.set(across, down, Math.min(slices, Math.floor(largest / down)));
    this.depth.setSize(across, down);
    this.summed.setSize(across, down * this.froxels.z);
  }

  /** Take over a camera's matrices. */
  follow(source: Camera, renderer: WebGLRenderer) {
    const { far = 0, near = 0, reversedDepth } = source as { far?: number; near?: number; reversedDepth?: boolean };
    const { camera } = this;
    camera.matrixAutoUpdate = camera.matrixWorldAutoUpdate = false;
    camera.matrixWorldInverse.copy(source.matrixWorldInverse);
    camera.matrixWorld.copy(this.worldFromView.copy(source.matrixWorldInverse).invert());
    camera.projectionMatrix.copy(source.projectionMatrix);
    camera.projectionMatrixInverse.copy(source.projectionMatrix).invert();
    // With a reversed buffer, three.js would otherwise ask this bare camera to rebuild its projection.
    Object.assign(camera, { _reversedDepth: reversedDepth });

    const [x = 1, , , , , y = 1, , , skewX = 0, skewY = 0, , w, shiftX = 0, shiftY = 0] = source.projectionMatrix.elements;
    this.orthographic = w === 0;
    this.lens.set(1 / x, 1 / y, (skewX - shiftX) / x, (skewY - shiftY) / y);
    this.filmDepth = Math.min(near, 0);
    const logarithmic = renderer.capabilities.logarithmicDepthBuffer && !this.orthographic;
    this.depthCode.set(reversedDepth ? 1 : 2, reversedDepth ? 0 : -1, logarithmic ? Math.log2(far + 1) : 0);
  }

  dispose() {
    this.depth.dispose();
    this.summed.dispose();
  }
}

/** The uniforms of eye.glsl, which show one eye at a time. Every technique's materials take them. */
export class EyeUniforms {
  readonly uniforms = {
    tySpacing: { value: new Vector3() },
    tyFroxels: { value: new Vector3() },
    tyLens: { value: new Vector4() },
    tyOrthographic: { value: false },
    tyLightScale: { value: 1 },
    tySceneDepth: { value: null as DepthTexture | null },
    tyWorldFromView: { value: new Matrix4() },
    tyViewFromClip: { value: new Matrix4() },
    tyDepthCode: { value: new Vector3() },
    tyFilmDepth: { value: 0 },
  };

  show(eye: Eye) {
    const { uniforms } = this;
    uniforms.tySpacing.value = eye.spacing;
    uniforms.tyFroxels.value = eye.froxels;
    uniforms.tyLens.value = eye.lens;
    uniforms.tyOrthographic.value = eye.orthographic;
    uniforms.tySceneDepth.value = eye.depth.depthTexture;
    uniforms.tyWorldFromView.value = eye.worldFromView;
    uniforms.tyViewFromClip.value = eye.camera.projectionMatrixInverse;
    uniforms.tyDepthCode.value = eye.depthCode;
    uniforms.tyFilmDepth.value = eye.filmDepth;
  }
}
