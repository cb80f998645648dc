// How distance along a ray maps to progress, from 0 where fog may first begin toward 1 at infinity.
// x: the distance at which fog may begin, y: the further distance at which progress is a half, z: where fog ends.
uniform vec3 tySpacing;
// Columns across, columns down, slices.
uniform vec3 tyFroxels;
// The ray through a point of the screen, at unit depth, is (ndc * tyLens.xy + tyLens.zw, -1) in view space.
uniform vec4 tyLens;
uniform bool tyOrthographic;
// x: the view depth at which an orthographic camera's rays start. y: metres in a unit of view space.
uniform vec2 tyFilm;
// Froxels hold nits times this, which keeps them in the range of half floats.
uniform float tyLightScale;

vec2 tyAcross(vec2 uv) {
  return (2.0 * uv - 1.0) * tyLens.xy + tyLens.zw;
}

// Metres along the ray through `uv` to a view depth.
float tyAlong(vec2 uv, float depth) {
  return tyFilm.y * (tyOrthographic ? depth - tyFilm.x : depth * length(vec3(tyAcross(uv), 1.0)));
}

// An offset in [0, 1) for a pixel. Any 3 x 3 pixels cover that range evenly (Jimenez's interleaved gradient noise).
float tyNoise(vec2 pixel) {
  return fract(52.9829189 * fract(dot(pixel, vec2(0.06711056, 0.00583715))));
}

float tyProgress(float distance) {
  float inside = clamp(distance, tySpacing.x, tySpacing.z) - tySpacing.x;
  return inside / (inside + tySpacing.y);
}

float tyDistance(float progress) {
  return tySpacing.x + tySpacing.y * progress / max(1.0 - progress, 1e-7);
}

// The mean transmittance across an even slab, (1 - e^-x) / x, which is 0/0 in clear air.
vec3 tyMeanClear(vec3 depth) {
  return mix((1.0 - exp(-depth)) / max(depth, 0.01), 1.0 - 0.5 * depth, lessThan(depth, vec3(0.01)));
}
