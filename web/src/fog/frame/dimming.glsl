#include "../medium/medium.glsl"
#include "../voxel/shadow.glsl"

// The share of a light that gets through all the fog to `p`. A sun is 1e9 m away.
vec3 tyClearToLight(vec3 p, vec3 toLight, float distance) {
  vec3 clear = exp(-tyFogDepth(p, toLight, distance));
#ifdef TY_GRIDS
  clear *= tyGridShadow(p, toLight, distance);
#endif
  return clear;
}
