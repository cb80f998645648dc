// How a surface shares light among its lobes. The names and the laws are those of `optics.layers`.
#include "point.glsl"

uniform float metallic, roughness, ior, specular, transmission, coat, coatRoughness;
uniform vec3 specularColor;
// Per metre in a solid, and the metres that a ray spends in one that is drawn as panes.
uniform vec3 absorption;
uniform float thickness;
// See albedo.ts.
uniform sampler2D albedos;

const float PI = 3.14159265, COAT_HEAD_ON = 0.04, SHARP_ROUGHNESS = 0.03;

// GGX facets, whose colour runs from `headOn` to `grazing` by Schlick's law.
struct Facets {
  vec3 headOn;
  vec3 grazing;
  // What they return of light from all round.
  vec3 albedo;
  float roughness;
};

struct Layers {
  vec3 matte;
  Facets gloss;
  Facets coat;
  // What a frosted pane lets through, as a reflection on its far side.
  Facets frost;
  // What enters the glass.
  vec3 passed;
  // The shading normal, unless it would mirror the view into the surface.
  vec3 normal;
  // How far it turns within a pixel. Glints are widened by as much, or they would sparkle.
  float turn;
};

float schlick(float cosine) {
  float rest = max(1.0 - cosine, 0.0), squared = rest * rest;
  return squared * squared * rest;
}

// Fresnel's equations.
float reflectance(float cosine, float eta) {
  float inside = sqrt(max(eta * eta - 1.0 + cosine * cosine, 0.0));
  vec2 outside = cosine * vec2(1, eta * eta), amplitude = (outside - inside) / (outside + inside);
  return 0.5 * dot(amplitude, amplitude);
}

// What perfect mirror facets return, and the share of that which has the grazing colour.
vec2 facetAlbedo(float cosine, float rough) {
  vec2 parts = textureLod(albedos, (vec2(sqrt(cosine), rough) * 24.0 + 0.5) / 25.0, 0.0).rg;
  return vec2(parts.x + parts.y, parts.y / (parts.x + parts.y));
}

Facets facets(vec3 headOn, vec3 grazing, vec2 albedo, float rough) {
  return Facets(headOn, grazing, mix(headOn, grazing, albedo.y) * albedo.x, rough < SHARP_ROUGHNESS ? 0.0 : rough);
}

Layers layers(Point point, vec3 color) {
  Facets none = Facets(vec3(0), vec3(0), vec3(0), 0.0);
  Layers shares = Layers(color, none, none, none, vec3(0), point.shading, 0.0);
#ifdef FINISHED
#if defined(SMOOTH) || defined(NORMAL_UV)
  shares.turn = min(0.3 * length(fwidth(point.shading)), 0.1);
#endif
  if (min(dot(point.toEye, point.shading), dot(reflect(-point.toEye, point.shading), point.face)) <= 0.0) {
    shares.normal = point.face;
  }
  float cosine = clamp(dot(point.toEye, shares.normal), 1e-4, 1.0), below = 1.0;
#ifdef COAT
  float coatRough = coatRoughness * CLEARCOAT_ROUGHNESS_TEXEL.g;
  vec2 coatAlbedo = facetAlbedo(cosine, coatRough);
  vec3 weight = vec3(coat * CLEARCOAT_TEXEL.r / coatAlbedo.x);
  shares.coat = facets(weight * COAT_HEAD_ON, weight, coatAlbedo, coatRough);
  below -= shares.coat.albedo.r;
#endif
  vec4 packed = METALLIC_ROUGHNESS_TEXEL;
  float metal = metallic * packed.b, rough = roughness * packed.g, glass = 0.0;
#ifdef GLASS
  glass = (1.0 - metal) * transmission * TRANSMISSION_TEXEL.r;
#endif
  float opaque = max(1.0 - metal - glass, 0.0), strength = specular * SPECULAR_TEXEL.a, contrast = (ior - 1.0) / (ior + 1.0);
  vec3 base = min(specularColor * SPECULAR_COLOR_TEXEL.rgb * contrast * contrast, 1.0) * strength;
  vec2 albedo = facetAlbedo(cosine, rough);
  shares.matte *= opaque * below * (1.0 - mix(max(base.r, max(base.g, base.b)), strength, albedo.y));
  vec3 gloss = (1.0 + mix(vec3(1), color, metal) * (1.0 / albedo.x - 1.0)) * below;
  vec3 headOn = gloss * (base * opaque + color * metal), grazing = gloss * (strength * opaque + metal);
#ifdef MIRROR
  headOn = grazing = color;
#endif
#ifdef GLASS
  // Both faces at once, with all the reflections between them.
  float reflected = reflectance(cosine, ior);
  reflected *= 2.0 / (1.0 + reflected);
  vec3 tint = color;
#ifdef SLAB
  // Each of its two faces is drawn, and does half.
  reflected = 1.0 - sqrt(1.0 - reflected);
  tint = sqrt(color * exp(-absorption * thickness));
#endif
  shares.passed = tint * glass * below * (1.0 - reflected);
#ifdef REFRACTS
  shares.frost = facets(shares.passed / albedo.x, shares.passed / albedo.x, albedo, rough);
#endif
  headOn += glass * below * reflected / albedo.x;
  grazing += glass * below * reflected / albedo.x;
#endif
  shares.gloss = facets(headOn, grazing, albedo, rough);
#endif
  return shares;
}

// The BRDF times the cosine toward a light, whose own size widens the lobe by `spread`, in units of alpha.
vec3 glint(Facets lobe, Layers shares, vec3 toEye, vec3 toLight, float spread) {
  vec3 normal = shares.normal;
  float alpha = length(vec3(lobe.roughness * lobe.roughness, spread, shares.turn));
  vec2 cosines = max(vec2(dot(normal, toEye), dot(normal, toLight)), vec2(1e-4, 0));
  if (lobe.roughness + spread == 0.0) return vec3(0);
  vec3 facet = unit(toEye + toLight), tilt = cross(normal, facet);
  float rise = dot(normal, facet), width = dot(tilt, tilt) / alpha + alpha * rise * rise;
  // Smith's height-correlated masking, over four times both cosines.
  vec2 masks = cosines.yx * sqrt(mix(cosines * cosines, vec2(1), alpha * alpha));
  // A polished surface shows the light's own disc, which has none of GGX's tails.
  float disc = exp(-dot(tilt, tilt) / (alpha * alpha)) / (alpha * alpha);
  float density = (lobe.roughness > 0.0 ? 1.0 / (width * width) : disc) * cosines.y / (2.0 * PI * (masks.x + masks.y));
  return mix(lobe.headOn, lobe.grazing, schlick(dot(facet, toEye))) * density;
}

vec3 glints(Layers shares, vec3 toEye, vec3 toLight, float spread) {
  vec3 sum = vec3(0);
#ifdef FINISHED
  sum += glint(shares.gloss, shares, toEye, toLight, spread);
#endif
#ifdef COAT
  sum += glint(shares.coat, shares, toEye, toLight, spread);
#endif
  return sum;
}
