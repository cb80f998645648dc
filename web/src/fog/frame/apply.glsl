// Looks up the fog between the eye and a fragment of any material, at the fragment's own depth.
#include "./spacing.glsl"

// Nits and transmittance up to each froxel's far face. The alphas are the progress at which the column ends, and a
// thousand times its square.
uniform highp sampler2D tySummedLight;
uniform highp sampler2D tySummedClear;
uniform vec2 tyTexel;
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
  return textureLod(froxels, vec2(column.x, column.y + slice * tyFroxels.y) * tyTexel, 0.0);
}

TyFog tyFogHere() {
  vec2 uv = (gl_FragCoord.xy - tyViewport.xy) / tyViewport.zw;
#ifdef TY_BACKGROUND
  float progress = tyProgress(tySpacing.z) + 1e-7;
#else
  float depth = tyOrthographic ? gl_FragCoord.z * tyOutput.x + tyOutput.y : 1.0 / gl_FragCoord.w;
  float progress = tyProgress(tyAlong(uv, depth)) + 1e-7;
#endif
  vec2 cell = clamp(uv * tyFroxels.xy, vec2(0.5), tyFroxels.xy - 0.5), corner = floor(cell - 0.5) + 0.5, column = cell;
  float last = tyFroxels.z - 1.0;
  vec4 farLight = tySummed(tySummedLight, cell, last), farClear = tySummed(tySummedClear, cell, last);
  // The filter's blend of four columns will do if it ends at this fragment, or if they all end alike: their variance
  // tells. Otherwise there is an edge in depth, and each is weighed by how near the fragment it ends.
  bool blended = abs(farLight.a - progress) < 0.02 * progress || farClear.a < 1003.0 * farLight.a * farLight.a;
  vec3 light = vec3(0), clear = vec3(0);
  float end = 0.0, total = 0.0;
  int index = blended ? 3 : 0;
  do {
    if (!blended) {
      column = min(corner + vec2(index & 1, index >> 1), tyFroxels.xy - 0.5);
      farLight = tySummed(tySummedLight, column, last);
      farClear = tySummed(tySummedClear, column, last);
    }
    float reached = progress / (farLight.a + 1e-7), part = reached > 0.98 ? 1.0 : reached;
    TyFog near = TyFog(vec3(0), vec3(1));
#ifdef TY_SLICED
    float slice = ceil(part * tyFroxels.z) - 1.0;
    part = part * tyFroxels.z - slice;
    if (slice < last) {
      farLight = tySummed(tySummedLight, column, slice);
      farClear = tySummed(tySummedClear, column, slice);
    }
    if (slice > 0.0 && part < 1.0) {
      near = TyFog(tySummed(tySummedLight, column, slice - 1.0).rgb, tySummed(tySummedClear, column, slice - 1.0).rgb);
    }
#endif
    // A column that stops short knows nothing of the fog beyond, so it counts least.
    vec2 nearness = 1.01 - abs(column - cell);
    float miss = 0.02 + max(1.0 - reached, 4.0 * min(reached - 1.0, 1e3)), weight = nearness.x * nearness.y / (miss * miss);
    light += weight * mix(near.light, farLight.rgb, part);
    clear += weight * mix(near.clear, farClear.rgb, part);
    end += weight * farLight.a;
    total += weight;
  } while (++index < 4);
  // Through a gap that every column misses, the fog is taken to go on as it began.
  end = min(1.02 * end / total, 1.0);
  float further = max(progress - end, 0.0) / (end * (1.0 - progress) + 1e-9), left = clamp(clear.g / total, 1e-9, 1.0);
  float beyond = pow(left, further), gain = 1.0 + tyOutput.w * left * (1.0 - beyond) / (1.001 - left);
  return TyFog(light * (gain / (total * tyLightScale)), clear * (beyond / total));
}

// Glass shows a picture of the scene behind it, which already holds the fog in front of the glass.
vec4 tyUnfogged(vec4 behind) {
  TyFog fog = tyFogHere();
  return vec4(max(behind.rgb - fog.light, 0.0) / max(fog.clear, 1e-3), behind.a);
}
