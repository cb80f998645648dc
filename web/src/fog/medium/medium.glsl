// The sum of all analytic fog: its coefficients, and its optical depth along a ray. Directions are unit vectors.
#include "./profiles.glsl"
#include "./phase.glsl"

#ifndef TY_FOG_KINDS
#define TY_FOG_KINDS 127
#endif

// A row for each volume with density. Its first three texels place it, and these follow.
const int tyExtinctionTexel = 3, tyScatteringTexel = 4, tyEmissionTexel = 5;
#ifdef TY_FEW_FOGS
uniform vec4 tyFewVolumes[TY_FEW_FOGS * 6 + 1];
const int tyDenseCount = TY_FEW_FOGS;

vec4 tyVolumeTexel(int volume, int texel) {
  return tyFewVolumes[6 * volume + texel];
}
#else
uniform highp sampler2D tyVolumes;
uniform int tyDenseCount;

vec4 tyVolumeTexel(int volume, int texel) {
  return texelFetch(tyVolumes, ivec2(texel, volume), 0);
}
#endif

// Software renderers run a loop once more than its count, so one fog goes without.
#ifdef TY_ONE_FOG
#define TY_EACH_FOG(index) const int index = 0;
#else
#define TY_EACH_FOG(index) for (int index = 0; index < tyDenseCount; index++)
#endif

// All per metre; emission is in nits per metre.
struct TyMedium {
  vec3 extinction;
  vec3 scattering;
  vec3 emission;
  float anisotropy;
};

// `x`, `y` and `z` are the rows of a volume's local-from-world matrix, each followed by a coordinate of its centre.
TySpan tySpanOf(vec4 x, vec4 y, vec4 z, float form, int kinds, vec3 from, vec3 direction) {
  mat3 rows = mat3(x.xyz, y.xyz, z.xyz);
  float shape = floor(0.5 * form);
  return TySpan((from - vec3(x.w, y.w, z.w)) * rows, direction * rows, int(shape), form - 2.0 * shape, kinds);
}

TySpan tyFindSpan(int volume, vec3 from, vec3 direction, out vec3 extinction) {
  vec4 fog = tyVolumeTexel(volume, tyExtinctionTexel);
  extinction = fog.rgb;
  return tySpanOf(tyVolumeTexel(volume, 0), tyVolumeTexel(volume, 1), tyVolumeTexel(volume, 2), fog.w, TY_FOG_KINDS, from, direction);
}

// The optical depth of a ray's first `reach` metres. Fog with no type lets rays to a sun, of 1e9 m or more, through.
vec3 tyFogDepth(vec3 from, vec3 direction, float reach) {
  vec3 depth = vec3(0), extinction;
  TY_EACH_FOG(volume) {
    TySpan span = tyFindSpan(volume, from, direction, extinction);
    vec2 inside = tyInterval(span, 0.0, min(reach, tyEndless));
    bool sunlit = tyIs(span, tyEven) && span.softness > 0.0 && reach >= 1e9;
    depth += extinction * (sunlit ? 0.0 : tyColumn(span, inside.x, inside.y));
  }
  return depth;
}

// The mean over a ray's first `reach` metres, which keeps sharp edges exact. Anisotropy is weighted by scattering.
TyMedium tyMediumOver(vec3 from, vec3 direction, float reach) {
  TyMedium sum = TyMedium(vec3(0), vec3(0), vec3(0), 0.0);
  TY_EACH_FOG(volume) {
    vec3 extinction;
    TySpan span = tyFindSpan(volume, from, direction, extinction);
    vec2 inside = tyInterval(span, 0.0, reach);
    float share = tyColumn(span, inside.x, inside.y) / reach;
    vec4 scattering = tyVolumeTexel(volume, tyScatteringTexel);
    sum.extinction += share * extinction;
    sum.scattering += share * scattering.rgb;
    sum.emission += share * tyVolumeTexel(volume, tyEmissionTexel).rgb;
    sum.anisotropy += share * dot(scattering.rgb, scattering.www);
  }
  sum.anisotropy /= max(dot(sum.scattering, vec3(1)), 1e-30);
  return sum;
}

TyMedium tyMediumAt(vec3 p) {
  return tyMediumOver(p, vec3(1, 0, 0), 1e-6);
}
