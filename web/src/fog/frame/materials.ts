/** Puts the fog into the app's materials. They are changed only for the length of a draw call. */

import {
  AdditiveBlending,
  CustomBlending,
  type IUniform,
  type Material,
  MultiplyBlending,
  OneFactor,
  ShaderChunk,
  type ShaderMaterial,
  SubtractiveBlending,
  type ToneMapping,
  type WebGLRenderer,
} from "three";
import bounced from "../lights/bounced.glsl";
import type { Uniforms } from "../technique";
import apply from "./apply.glsl";
import blend from "./blend.glsl";
import lit from "./lit.glsl";

const MAIN = /void\s+main\s*\(/;
const TONE_MAPPING = "#include <tonemapping_fragment>";
const FINISHING = /#include <(tonemapping|colorspace|fog)_fragment>|}[^}]*$/;
/** Less than half a step, so that a colour which the output can hold stays as it is. */
const DITHER = "gl_FragColor.rgb+=(tyNoise(gl_FragCoord.xy)-.5)*tyOutput.z;";

/** What a fog adds to the shaders of one render. */
export interface Graft {
  /** Differs between fogs, and whenever the GLSL must. */
  readonly header: string;
  readonly uniforms: Uniforms;
}

/** The header that each material was last drawn with. */
const headers = new WeakMap<Material, string>();

/** Shaders that finish with three.js's own chunks work in linear light, and so can take fog without asking for it. */
export function takesFog(material: Material): boolean {
  const { fog, isShaderMaterial, isRawShaderMaterial, fragmentShader } = material as ShaderMaterial & {
    isRawShaderMaterial?: boolean;
  };
  const willing = fog || (isShaderMaterial && /<(tonemapping|colorspace)_fragment>/.test(fragmentShader));
  return willing && !isRawShaderMaterial && material.type !== "ShadowMaterial" && material.userData.fog !== false;
}

/** Have three.js pick the material's program anew if it was last drawn with another fog, or with none. */
export function expectHeader(material: Material, header = ""): boolean {
  const changed = header !== (headers.get(material) ?? "");
  if (changed) {
    headers.set(material, header);
    material.needsUpdate = true;
  }
  return changed;
}

/** Call `draw` with the material fogged. `toneMapping` is what the target gets. */
export function drawFogged(
  renderer: WebGLRenderer,
  material: Material,
  graft: Graft,
  toneMapping: ToneMapping,
  draw: () => void,
): void {
  const ownTone = !material.toneMapped && toneMapping;
  const header = graft.header + kindOf(material) + (ownTone ? `#define TY_OWN_TONE ${toneMapping}\n` : "");
  if (expectHeader(material, header)) {
    // three.js keeps only the uniforms of a material's newest program, which may not be the one it now returns to.
    const { uniforms } = renderer.properties.get(material) as { uniforms?: Record<string, IUniform> };
    Object.assign(uniforms ?? {}, graft.uniforms);
  }
  const { onBeforeCompile, customProgramCacheKey } = material;
  const appKey = material.customProgramCacheKey();
  material.customProgramCacheKey = () => appKey + header;
  material.onBeforeCompile = (shader, ...rest) => {
    onBeforeCompile.call(material, shader, ...rest);
    Object.assign(shader.uniforms, graft.uniforms);
    shader.precision = "highp";
    let source = fogged(shader.fragmentShader, header);
    if (ownTone) {
      shader.toneMapping = toneMapping;
      source = source.replace(TONE_MAPPING, "");
    }
    shader.fragmentShader = source;
  };
  try {
    draw();
  } finally {
    material.onBeforeCompile = onBeforeCompile;
    material.customProgramCacheKey = customProgramCacheKey;
  }
}

/** Whether it shows what is infinitely far. three.js gives its own two, which the app cannot reach, these names. */
export function isBackground({ name, userData }: Material): boolean {
  return userData.sky || name === "BackgroundMaterial" || name === "BackgroundCubeMaterial";
}

function kindOf(material: Material): string {
  const { blending, blendDst } = material;
  if (isBackground(material)) return "#define TY_BACKGROUND\n";
  if (blending === MultiplyBlending) return "#define TY_MULTIPLIED\n";
  const added = blending === AdditiveBlending || blending === SubtractiveBlending;
  return added || (blending === CustomBlending && blendDst === OneFactor) ? "#define TY_ADDED\n" : "";
}

function fogged(source: string, header: string): string {
  const transmission = ShaderChunk.transmission_pars_fragment.replace(
    /return (textureBicubic\( transmission.*);/,
    "return tyUnfogged($1);",
  );
  const body = source
    .replace(FINISHING, `${blend}$&`)
    .replace("#include <colorspace_fragment>", `$&\n${DITHER}`)
    .replace("#include <transmission_pars_fragment>", transmission)
    .replace("#include <lights_fragment_end>", `${bounced}$&`)
    .replace(MAIN, source.includes("<lights_fragment_begin>") ? `${lit}$&` : "$&");
  return header + apply + body;
}
