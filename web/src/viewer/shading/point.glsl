// The surface at this fragment, as `world.surfaces.describe` finds it. materials.ts defines each `*_TEXEL` as a
// look-up in that texture, or as ones.

centroid in vec3 vPoint;
in vec3 vFromEye;
#ifdef SMOOTH
centroid in vec3 vNormal;
#endif
#ifdef TANGENTS
in vec4 vTangent;
#endif
#ifdef TEXTURED
in vec4 vUv;
#endif
#ifdef COLORED
centroid in vec4 vColor;
#endif

uniform vec3 baseColor;
uniform float alpha, cutoff;
uniform float normalScale;

struct Point {
  vec3 position;
  vec3 toEye;
  // The triangle's normal, the mesh's smooth one, and that with the normal map: all on the side of the eye.
  vec3 face;
  vec3 normal;
  vec3 shading;
  // A pixel's sides, as they lie on the surface.
  mat2x3 pixel;
};

vec3 unit(vec3 vector) {
  return vector * inversesqrt(max(dot(vector, vector), 1e-36));
}

#ifdef NORMAL_UV
vec3 mappedNormal(vec3 normal, vec3 acrossScreen, vec3 upScreen) {
#ifdef TANGENTS
  vec3 rightward = vTangent.xyz;
  float handedness = vTangent.w;
#else
  vec2 across = dFdx(NORMAL_UV), up = dFdy(NORMAL_UV);
  float area = sign(across.x * up.y - across.y * up.x);
  vec3 rightward = (acrossScreen * up.y - upScreen * across.y) * area;
  // A normal map's green points up the picture, and v runs down it.
  float handedness = dot(cross(normal, rightward), acrossScreen * up.x - upScreen * across.x) * area;
#endif
  rightward = unit(rightward - normal * dot(normal, rightward));
  vec3 upward = cross(normal, rightward) * (handedness >= 0.0 ? 1.0 : -1.0), lean = NORMAL_TEXEL.xyz * 2.0 - 1.0;
  return unit((rightward * lean.x + upward * lean.y) * normalScale + normal * lean.z);
}
#endif

Point describe() {
  vec3 toEye = isOrthographic ? vec3(viewMatrix[0].z, viewMatrix[1].z, viewMatrix[2].z) : unit(-vFromEye);
  vec3 acrossScreen = dFdx(vFromEye), upScreen = dFdy(vFromEye);
  // The view keeps a triangle that is too small to have a normal from having none.
  vec3 face = cross(acrossScreen, upScreen);
  face = unit((dot(face, toEye) < 0.0 ? -face : face) + 1e-17 * toEye);
  Point point = Point(vPoint, toEye, face, face, face, mat2x3(acrossScreen, upScreen));
#if defined(SMOOTH) || defined(NORMAL_UV)
  // A normal map is made for the side that the file calls outside.
#ifdef SMOOTH
  vec3 outward = unit(vNormal);
#else
  vec3 outward = gl_FrontFacing ? face : -face;
#endif
  float side = dot(outward, face) < 0.0 ? -1.0 : 1.0;
  if (dot(outward, face) * side > 0.02) point.normal = outward * side;
#ifdef NORMAL_UV
  outward = mappedNormal(outward, acrossScreen, upScreen);
#endif
  if (dot(outward, face) * side > 0.02) point.shading = outward * side;
#endif
  return point;
}

// The colour, and the share of the pixel that the surface covers.
vec4 colorAndCoverage() {
  vec4 color = vec4(baseColor, alpha) * COLOR_TEXEL;
#ifdef COLORED
  color *= vColor;
#endif
#ifdef MASK
  if (color.a < cutoff) discard;
#endif
#ifndef BLEND
  color.a = 1.0;
#endif
  return color;
}
