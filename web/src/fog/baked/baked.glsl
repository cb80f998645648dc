// Looks up the baked light: seven octrees of bricks, one for surfaces that face along each axis and one for the air.
// A brick has 4 x 4 x 4 cells and a value at each corner. See docs/baked-light.md.

uniform highp usampler2D tyBakedIndex;
uniform highp sampler3D tyBakedAtlas;
uniform vec4 tyBakedCube; // Its low corner, and one over its side.
uniform vec2 tyBakedScale; // Nits for a texel of 1, and one over the atlas's depth.

uint tyBakedEntry(int at) {
  return texelFetch(tyBakedIndex, ivec2(at & 1023, at >> 10), 0).r;
}

// Where in the atlas, in texels, a point's light is.
vec3 tyBakedPlace(vec3 p, int kind) {
  vec3 inCube = clamp((p - tyBakedCube.xyz) * tyBakedCube.w, 0.0, 0.999999);
  ivec3 top = ivec3(inCube * 32.0);
  uint entry = tyBakedEntry(kind << 15 | top.x << 10 | top.y << 5 | top.z);
  for (float across = 64.0; entry >= 0x80000000u; across *= 2.0) {
    ivec3 octant = ivec3(inCube * across) & 1;
    entry = tyBakedEntry(int(entry & 0xffffffu) + (octant.x << 2 | octant.y << 1 | octant.z));
  }
  int slot = int(entry & 0xffffu);
  vec3 at = fract(inCube * float(1u << (entry >> 16 & 15u))) * 4.0;
  // Where a wall crosses the cell, only the corners on this side of it count.
  if (entry >= 0x40000000u) {
    ivec3 cell = ivec3(at);
    uint packed = tyBakedEntry((7 << 15) + (slot << 6 | cell.x << 4 | cell.y << 2 | cell.z));
    vec3 cuts = vec3(uvec3(packed, packed >> 8, packed >> 16) & 255u);
    at = mix(at, floor(at) + step((cuts - 1.0) / 254.0, fract(at)), greaterThan(cuts, vec3(0)));
  }
  return vec3(slot & 31, slot >> 5 & 31, slot >> 10) * 5.0 + at + 0.5;
}

vec3 tyBakedTexel(vec3 place) {
  return textureLod(tyBakedAtlas, place * vec3(0.00625, 0.00625, tyBakedScale.y), 0.0).rgb;
}

// Lux on a surface. The normal is the mesh's own, without a normal map.
vec3 tyBakedIrradiance(vec3 p, vec3 normal) {
  vec3 shares = max(abs(normal) - 0.3, 0.0);
  shares *= shares / dot(shares, shares);
  vec3 light = vec3(0);
  // Most surfaces face along one axis, and then the loop runs once. A NaN ends it too.
  do {
    int axis = shares.x > 0.0 ? 0 : shares.y > 0.0 ? 1 : 2;
    vec3 along = vec3(equal(ivec3(axis), ivec3(0, 1, 2)));
    light += dot(shares, along) * tyBakedTexel(tyBakedPlace(p, 2 * axis + int(dot(normal, along) < 0.0)));
    shares *= 1.0 - along;
  } while (dot(shares, shares) > 0.0);
  return light * (3.14159265 * tyBakedScale.x);
}

// Nits that fog of this anisotropy sends back along a ray, for each unit of scattering.
// The light in the air is taken as one Henyey-Greenstein lobe, and scattering multiplies the two mean cosines.
vec3 tyBakedInscatter(vec3 p, vec3 rayDirection, float g) {
  if (tyBakedScale.x == 0.0) return vec3(0);
  vec3 place = tyBakedPlace(p, 6);
  vec3 source = g * tyBakedTexel(place + vec3(5.0, 0.0, 0.0));
  float squared = dot(source, source);
  float spread = max(1.0 + squared - 2.0 * dot(source, rayDirection), 1e-3);
  return tyBakedTexel(place) * (tyBakedScale.x * (1.0 - squared) * inversesqrt(spread) / spread);
}

// The nits seen in a direction, much blurred.
vec3 tyBakedRadiance(vec3 p, vec3 direction) {
  return tyBakedInscatter(p, direction, 0.7);
}
