// Looks up the fog between the eye and a fragment of any material, at the fragment's own depth.
#include "./spacing.glsl"

// Nits and transmittance up to each froxel's far face. The light's alpha is the progress at which the column ends.
uniform highp sampler2D tySummedLight;
uniform highp sampler2D tySummedClear;
uniform vec4 tyViewport;
// x, y: the scale and offset from gl_FragCoord.z to an orthographic camera's view depth. z: one step of the output,
// or 0. w: how bright the fog past a column's end is taken to be, beside that in it.
uniform vec4 tyOutput;

// For the material itself: the transmittance that was applied to its colour.
vec3 tyTransmittance = vec3(1);

struct TyFog {
  vec3 light;
  vec3 clear;
};

vec4 tySummed(highp sampler2D froxels, vec2 column, float slice) {
  return textureLod(froxels, (column / tyFroxels.xy + vec2(0.0, slice)) / vec2(1.0, tyFroxels.z), 0.0);
}

// Adds the fog in one column, up to `reached` of its length.
void tyAddColumn(inout TyFog sum, vec2 column, float reached, float weight) {
  float slices = min(reached, 1.0) * tyFroxels.z, slice = max(ceil(slices) - 1.0, 0.0), part = slices - slice;
  TyFog before = TyFog(vec3(0), vec3(1));
  if (slice > 0.0) before = TyFog(tySummed(tySummedLight, column, slice - 1.0).rgb, tySummed(tySummedClear, column, slice - 1.0).rgb);
  sum.light += weight * mix(before.light, tySummed(tySummedLight, column, slice).rgb, part);
  sum.clear += weight * mix(before.clear, tySummed(tySummedClear, column, slice).rgb, part);
}

// For a fragment that is not where the columns around it end: one that is see-through, or at an edge in depth.
TyFog tyFogApart(vec2 cell, float progress, float blendedEnd) {
  vec2 corner = floor(cell - 0.5) + 0.5;
  // In front of a smooth surface the columns are alike, and one filtered lookup serves for all four.
  bool alike = abs(tySummed(tySummedLight, floor(cell) + 0.5, 0.0).a - blendedEnd) < 0.002 * (blendedEnd - progress);
  TyFog sum = TyFog(vec3(0), vec3(0));
  float total = 0.0, end = 0.0;
  for (int index = alike ? 3 : 0; index < 4; index++) {
    vec2 column = alike ? cell : min(corner + vec2(index & 1, index >> 1), tyFroxels.xy - 0.5);
    vec2 nearness = 1.01 - abs(column - cell);
    float ownEnd = tySummed(tySummedLight, column, 0.0).a + 1e-7, reached = (progress + 1e-7) / ownEnd;
    // A column that stops short knows nothing of the fog beyond, so it counts least.
    float miss = 0.02 + max(1.0 - reached, 4.0 * min(reached - 1.0, 1e3));
    float weight = nearness.x * nearness.y / (miss * miss);
    tyAddColumn(sum, column, reached, weight);
    total += weight;
    end += weight * ownEnd;
  }
  // Through a gap that every column misses, the fog is taken to go on as it began.
  end /= total;
  float further = max(progress * (1.0 - end) / (end * (1.0 - progress) + 1e-12) - 1.0, 0.0);
  vec3 depth = -log(clamp(sum.clear / total, 1e-9, 1.0)), beyond = depth * further;
  vec3 gain = exp(-depth) * further * tyMeanClear(beyond) / tyMeanClear(depth);
  return TyFog(sum.light / total * (1.0 + tyOutput.w * min(gain, 30.0)), exp(-depth - beyond));
}

TyFog tyFogHere() {
  vec2 uv = (gl_FragCoord.xy - tyViewport.xy) / tyViewport.zw;
#ifdef TY_BACKGROUND
  float progress = tyProgress(tySpacing.z);
#else
  float depth = tyOrthographic ? gl_FragCoord.z * tyOutput.x + tyOutput.y : 1.0 / gl_FragCoord.w;
  float progress = tyProgress(tyAlong(uv, depth));
#endif
  vec2 cell = clamp(uv * tyFroxels.xy, vec2(0.5), tyFroxels.xy - 0.5);
  vec4 whole = tySummed(tySummedLight, cell, tyFroxels.z - 1.0);
  TyFog fog = TyFog(whole.rgb, tySummed(tySummedClear, cell, tyFroxels.z - 1.0).rgb);
  if (abs(whole.a - progress) > 0.01 * progress) fog = tyFogApart(cell, progress, whole.a);
  fog.light /= tyLightScale;
  return fog;
}

// Glass shows a picture of the scene behind it, which already holds the fog in front of the glass.
vec4 tyUnfogged(vec4 behind) {
  TyFog fog = tyFogHere();
  return vec4(max(behind.rgb - fog.light, 0.0) / max(fog.clear, 1e-3), behind.a);
}
