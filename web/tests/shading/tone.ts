import * as THREE from "three";
import tone from "../../src/viewer/shading/tone.glsl";

/** The canvas's bytes for a row of nits, each shown in a column of 64 pixels. */
export function develop(nits: number[][], exposedFromNits: number[], unlit: number[]): Uint8Array {
  const renderer = new THREE.WebGLRenderer();
  renderer.setSize(nits.length, 64);
  const texels = new Float32Array(nits.flatMap((rgb) => [...rgb, 1]));
  const picture = new THREE.DataTexture(texels, nits.length, 1, THREE.RGBAFormat, THREE.FloatType);
  picture.needsUpdate = true;
  const material = new THREE.ShaderMaterial({
    uniforms: {
      picture: { value: picture },
      unlit: { value: unlit },
      tyExposedFromNits: { value: new THREE.Matrix3().fromArray(exposedFromNits).transpose() },
    },
    vertexShader: "void main() { gl_Position = vec4(position.xy, 0, 1); }",
    fragmentShader: `${tone}
      uniform highp sampler2D picture;
      uniform vec3 unlit;
      void main() { gl_FragColor = vec4(tyDevelop(texelFetch(picture, ivec2(gl_FragCoord.x, 0), 0).rgb, unlit), 1); }`,
  });
  renderer.render(
    new THREE.Mesh(new THREE.PlaneGeometry(2, 2), material),
    new THREE.OrthographicCamera(-1, 1, 1, -1, -1),
  );
  const gl = renderer.getContext();
  const bytes = new Uint8Array(4 * 64 * nits.length);
  gl.readPixels(0, 0, nits.length, 64, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
  renderer.dispose();
  return bytes;
}
