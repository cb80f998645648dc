#include "../../src/fog/medium/medium.glsl"

// Two texels a ray: its origin and length, and its direction.
uniform highp sampler2D rays;

void main() {
  int index = int(gl_FragCoord.x), row = int(gl_FragCoord.y);
  vec4 start = texelFetch(rays, ivec2(0, index), 0);
  vec3 direction = texelFetch(rays, ivec2(1, index), 0).xyz;
  TyMedium over = tyMediumOver(start.xyz, direction, start.w), at = tyMediumAt(start.xyz);
  gl_FragColor = row == 0 ? vec4(tyFogDepth(start.xyz, direction, start.w), 0)
    : row == 1 ? vec4(over.extinction, 0) : row == 2 ? vec4(at.scattering, at.anisotropy) : vec4(at.emission, 0);
}
