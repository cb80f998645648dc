import {
  BufferAttribute,
  BufferGeometry,
  GLSL3,
  HalfFloatType,
  type Material,
  Mesh,
  NoBlending,
  ShaderMaterial,
  type ShaderMaterialParameters,
  WebGLRenderTarget,
} from "three";
import type { Provider } from "../technique";

/** The vertex shader of a `screenMesh`. */
export const SCREEN = "void main(){gl_Position=vec4(position,1.);}";

/** A material for a technique's pass: GLSL 3, highp, with no depth test and, unless given, no blending. */
export function passMaterial(fragmentShader: string, providers: Provider[], more: ShaderMaterialParameters = {}) {
  return new ShaderMaterial({
    glslVersion: GLSL3,
    precision: "highp",
    vertexShader: SCREEN,
    fragmentShader,
    depthTest: false,
    depthWrite: false,
    blending: NoBlending,
    ...more,
    uniforms: Object.assign({}, ...providers.map((provider) => provider.uniforms), more.uniforms),
    defines: Object.assign({}, ...providers.map((provider) => provider.defines), more.defines),
  });
}

/** Replace a material's defines. It is compiled again only if they differ. */
export function setDefines(material: ShaderMaterial, defines: NonNullable<Provider["defines"]>): void {
  if (JSON.stringify(defines) === JSON.stringify(material.defines)) return;
  material.defines = defines;
  material.needsUpdate = true;
}

/** A filterable half-float target with `count` attachments. */
export function halfTarget(count = 2) {
  return new WebGLRenderTarget(1, 1, { count, type: HalfFloatType, depthBuffer: false });
}

/** One triangle that covers the viewport. */
export function screenMesh(material?: Material) {
  const corners = new BufferAttribute(new Float32Array([-1, -1, 0, 3, -1, 0, -1, 3, 0]), 3);
  const mesh = new Mesh(new BufferGeometry().setAttribute("position", corners), material);
  mesh.frustumCulled = false;
  mesh.layers.enableAll();
  return mesh;
}
