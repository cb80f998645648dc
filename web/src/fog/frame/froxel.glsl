#include "./eye.glsl"

layout(location = 0) out vec4 tyLightOut;
layout(location = 1) out vec4 tyDepthOut;

// Within the range of a half float. NaN and negatives become 0. They are told by their bits, as a compiler may assume
// that there is no NaN.
vec3 tyStorable(vec3 value, float most) {
  return mix(vec3(0), min(value, most), lessThanEqual(floatBitsToUint(value), uvec3(255 << 23)));
}

// Give this froxel the nits that leave its near face toward the eye, and its optical depth. Both alphas are the
// froxel's mean opacity, for techniques that blend sorted meshes.
void tyWrite(vec3 light, vec3 depth) {
  depth = tyStorable(depth, 1e3);
  float opacity = 1.0 - exp(-dot(depth, vec3(1.0 / 3.0)));
  tyLightOut = vec4(tyStorable(light * tyLightScale, 3e4), opacity);
  tyDepthOut = vec4(depth, opacity);
}

// For a `noisy` technique: the alpha tells smooth.glsl which columns are alike.
void tyWriteNoisy(TyRay ray, vec3 light, vec3 depth) {
  tyWrite(light, depth);
  tyLightOut.a = tyProgress(ray.surface);
}
