/** A manifest's material as a shader that holds only the lobes and textures that it uses. */
import {
  type BufferGeometry,
  Color,
  CustomBlending,
  DoubleSide,
  DstColorFactor,
  type IUniform,
  Matrix3,
  Matrix4,
  OneFactor,
  OneMinusSrcAlphaFactor,
  ShaderMaterial,
  type Texture,
  Vector2,
  Vector4,
  ZeroFactor,
} from "three";
import type { CasterLook } from "../../fog/lights/casters";
import type { Material } from "../manifest";
import fragmentShader from "./surface.glsl";
import vertexShader from "./surface.vertex.glsl";
import tintShader from "./tint.glsl";

const SLOTS = [
  "color",
  "normal",
  "metallic_roughness",
  "emission",
  "transmission",
  "clearcoat",
  "specular",
  "specular_color",
  "clearcoat_roughness",
] as const;
/** Of WebGL2's 16 texture units, light, fog and a probe may take 12. The slots that matter most come first. */
const OTHER_UNITS = 12;
/** A pane up to this rough is clear, as in `optics.layers`. */
const CLEAR_ROUGHNESS = 0.15;
/** How tightly a lump of glass gathers the light that it lets through. See caster.glsl. */
const BALL_FOCUS = 40;

export type Textures = Partial<Record<`${(typeof SLOTS)[number]}_texture`, Texture>>;
export type Uniforms = Record<string, IUniform>;
export type Defines = Record<string, string | number | boolean>;

/** What reflections need to know of a material. */
export interface Sheen {
  /** Of its smoothest lobe. */
  roughness: number;
  /** About the share of its look that is reflection or refraction. */
  strength: number;
  refracts: boolean;
  /** Whether its textures leave a unit for a mirrored view. */
  roomy: boolean;
}

export class SurfaceMaterial extends ShaderMaterial {
  /** Its own defines; the scene adds others. */
  own: Defines = {};
  sheen?: Sheen;
  /** Drawn first, for a coloured pane. */
  tint?: SurfaceMaterial;
  /** For solid glass: what a lump of it takes instead. Slabs and shells are drawn as panes, since they bend little. */
  lump?: SurfaceMaterial;

  /** Its base colour. */
  get color(): Color {
    return this.uniforms.baseColor.value;
  }

  set color(color: Color) {
    this.uniforms.baseColor.value = color;
  }

  override dispose(): void {
    this.tint?.dispose();
    this.lump?.dispose();
    super.dispose();
  }

  adopt(defines: Defines): void {
    this.tint?.adopt({});
    this.lump?.adopt(defines);
    const all = { ...defines, ...this.own };
    if (JSON.stringify(all) === JSON.stringify(this.defines)) return;
    this.defines = all;
    this.needsUpdate = true;
  }
}

export function surfaceMaterial(
  description: Material,
  textures: Textures,
  geometry: BufferGeometry,
  shared: Uniforms,
  textureUnits: number,
  solid = false,
): SurfaceMaterial {
  const { kind, unlit, alpha_mode, roughness } = description;
  const { normal, tangent, color, uv1 } = geometry.attributes;
  const pbr = kind === "pbr" && !unlit;
  const transmission = unlit ? 0 : kind === "glass" ? 1 : pbr ? description.transmission : 0;
  const metallic = kind === "mirror" ? 1 : pbr ? description.metallic : 0;
  const smoothest = roughness * (textures.metallic_roughness_texture ? 0.5 : 1);
  const frosted = transmission > 0 && smoothest > CLEAR_ROUGHNESS;
  const clear = transmission > 0 && !frosted && !solid;
  const coat = pbr ? description.clearcoat : 0;
  const blended = clear || alpha_mode === "blend";
  const values = {
    baseColor: new Color(...description.color),
    alpha: description.alpha,
    emission: description.emission,
    cutoff: description.alpha_cutoff,
    normalScale: description.normal_scale,
    metallic,
    roughness: kind === "mirror" ? 0 : roughness,
    ior: description.ior,
    specular: description.specular,
    specularColor: description.specular_color,
    transmission,
    coat,
    coatRoughness: description.clearcoat_roughness,
    absorption: description.absorption,
    thickness: 0,
    probe: null,
    probePlace: new Vector4(),
    ballFromWorld: new Matrix4(),
    mirror: null,
    mirrorFromWorld: new Matrix4(),
    mirrorPlane: new Vector4(),
    mirrorScale: new Vector2(),
  };
  const uniforms: Uniforms = { ...shared };
  for (const [name, value] of Object.entries(values)) uniforms[name] = { value };
  const lookUps = textureLookUps(textures, uniforms, textureUnits - OTHER_UNITS, !!uv1);
  const own = {
    ...lookUps.defines,
    SMOOTH: !!normal,
    TANGENTS: !!(tangent && normal && textures.normal_texture),
    COLORED: !!color,
    MASK: alpha_mode === "mask",
    BLEND: alpha_mode === "blend",
    UNLIT: unlit,
    FINISHED: kind !== "diffuse" && !unlit,
    MIRROR: kind === "mirror",
    COAT: coat > 0,
    GLASS: transmission > 0,
    CLEAR: clear,
    REFRACTS: frosted || solid,
    SOLID: solid,
    SLAB: clear && !description.thin,
    TINTED:
      clear &&
      !!(
        color ||
        textures.color_texture ||
        [description.color, description.absorption].some((rgb) => new Set(rgb).size > 1)
      ),
  };
  const common = { uniforms, vertexShader, side: DoubleSide, forceSinglePass: true, name: description.name };
  const material = new SurfaceMaterial({ ...common, fragmentShader: lookUps.declarations + fragmentShader });
  material.own = own;
  material.userData.plainDepth = !own.MASK;
  if (own.FINISHED) {
    material.sheen = {
      roughness: Math.min(kind === "mirror" ? 0 : smoothest, coat ? description.clearcoat_roughness : 1),
      strength: Math.max(metallic, +own.REFRACTS, 0.1),
      refracts: own.REFRACTS,
      roomy: Object.keys(textures).length + OTHER_UNITS < textureUnits,
    };
  }
  const castsAs: CasterLook = {
    map: textures.color_texture,
    color: new Color(...description.color),
    alphaTest: own.MASK ? Math.max(description.alpha_cutoff / Math.max(description.alpha, 1e-6), 1e-6) : 0,
    transparent: own.BLEND,
    opacity: description.alpha,
    transmission: frosted ? 0 : transmission * (textures.metallic_roughness_texture ? 1 : 1 - metallic),
    ior: description.ior,
    thickness: +!description.thin,
    focus: solid ? BALL_FOCUS : 0,
  };
  material.userData.castsAs = castsAs;
  if (blended) blend(material, OneFactor, OneMinusSrcAlphaFactor);
  if (own.TINTED) {
    material.tint = new SurfaceMaterial({ ...common, fragmentShader: lookUps.declarations + tintShader });
    material.tint.own = own;
    material.tint.userData.castsAs = { transparent: true, opacity: 0 };
    blend(material.tint, DstColorFactor, ZeroFactor);
  }
  if (!solid && transmission > 0 && !description.thin && normal && description.ior > 1.001) {
    material.lump = surfaceMaterial(description, textures, geometry, shared, textureUnits, true);
  }
  return material;
}

/** A rect light as the camera sees it. */
export function panelMaterial(nits: readonly number[], shared: Uniforms): SurfaceMaterial {
  const uniforms: Uniforms = { ...shared, emission: { value: nits }, baseColor: { value: new Color(0) } };
  const material = new SurfaceMaterial({ uniforms, vertexShader, fragmentShader, side: DoubleSide });
  material.own = { ...textureLookUps({}, uniforms, 0, false).defines, SMOOTH: true, PANEL: true };
  material.userData.plainDepth = true;
  return material;
}

/** Alpha is left alone, since reflections keep a distance there. */
function blend(
  material: ShaderMaterial,
  blendSrc: ShaderMaterial["blendSrc"],
  blendDst: ShaderMaterial["blendDst"],
): void {
  const alpha = { blendSrcAlpha: ZeroFactor, blendDstAlpha: OneFactor };
  material.setValues({ transparent: true, depthWrite: false, blending: CustomBlending, blendSrc, blendDst, ...alpha });
}

/** The `*_TEXEL` macros of point.glsl and finish.glsl. Adds the textures to `uniforms`. */
function textureLookUps(textures: Textures, uniforms: Uniforms, room: number, secondUv: boolean) {
  const defines: Defines = {};
  let declarations = "";
  for (const slot of SLOTS) {
    const texture = textures[`${slot}_texture`];
    const macro = slot.toUpperCase();
    defines[`${macro}_TEXEL`] = "vec4(1)";
    if (!texture || room-- <= 0) continue;
    const second = texture.channel > 0 && secondUv;
    uniforms[`${slot}Map`] = { value: texture };
    uniforms[`${slot}Place`] = { value: texture.matrix };
    declarations += `uniform sampler2D ${slot}Map;uniform mat3 ${slot}Place;`;
    const uv = second ? "vUv.zw" : "vUv.xy";
    defines[`${macro}_UV`] = texture.matrix.equals(new Matrix3()) ? uv : `(${slot}Place*vec3(${uv},1)).xy`;
    defines[`${macro}_TEXEL`] = `texture(${slot}Map,${macro}_UV)`;
    defines.TEXTURED = true;
    defines.SECOND_UV ||= second;
  }
  return { defines, declarations };
}
