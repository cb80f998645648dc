// The light that comes straight from the scene's lights.
#include "../../fog/lights/shadow.glsl"
#include "../../fog/medium/medium.glsl"
#include "../../fog/voxel/shadow.glsl"
#include "finish.glsl"

// Half the angle that the sun's rim makes with its centre, in radians.
uniform float sunSpread;
// The first row of the rect lights in the table, and the row after the last.
uniform ivec2 rectRows;

#ifdef CULLED
// A grid over the scene, with a bit in each cell for each light that reaches it. See reach.ts.
uniform highp usampler2D reachBits;
uniform vec4 reachCorner;
uniform ivec4 reachCells;
// The illuminance under which a lamp fades out.
uniform float faintest;
#endif

// What shadows and fog leave of a light on its way.
vec3 arriving(TyLight light, Point point, vec3 toLight, float distance) {
  vec3 share = tyShadow(light, point.position, point.face);
  return share * exp(-tyFogDepth(point.position, toLight, distance)) * tyGridShadow(point.position, toLight, distance);
}

// Widens a spot's fade to a pixel or more, and keeps its light: the square of a ramp holds a third of the ramp's width.
void softenEdge(inout TyLight light, Point point) {
  vec3 offset = point.position - light.position;
  float nearness = inversesqrt(dot(offset, offset) + 1e-6);
  vec3 slope = (light.axis - offset * (dot(offset, light.axis) * nearness * nearness)) * nearness;
  float width = 1.0 / light.shape.y, added = clamp(1.5 * length(slope * point.pixel) - width, 0.0, light.shape.x);
  light.shape.xy = vec2(light.shape.x + added * (2.0 / 3.0), 1.0 / (width + added));
}

vec3 fromLight(int index, Point point, Layers shares) {
  TyLight light = tyLightAt(index);
  if (tyLightIs(light, TY_SPOT)) softenEdge(light, point);
  vec3 toLight;
  float distance;
  vec3 lux = tyIlluminance(light, point.position, toLight, distance);
  float strongest = max(lux.r, max(lux.g, lux.b));
#if defined(REFRACTS) && !defined(SOLID)
  if (dot(toLight, point.face) < 0.0 && !tyLightIs(light, TY_RECT)) {
    point.face = -point.face;
    lux *= glint(shares.frost, shares, point.toEye, reflect(toLight, shares.normal), 0.0);
    return lux * arriving(light, point, toLight, distance);
  }
#endif
  if (strongest * dot(toLight, point.face) <= 0.0) return vec3(0);
#ifdef CULLED
  if (!tyLightIs(light, TY_SUN)) lux *= clamp(strongest / faintest - 1.0, 0.0, 1.0);
#endif
  vec3 response = shares.matte * (max(dot(toLight, point.shading), 0.0) / PI);
  if (!tyLightIs(light, TY_RECT)) response += glints(shares, point.toEye, toLight, tyLightIs(light, TY_SUN) ? sunSpread : 0.0);
  return response * lux * arriving(light, point, toLight, distance);
}

#ifdef CULLED
uint reachWord(int at) {
  return texelFetch(reachBits, ivec2(at & 1023, at >> 10), 0).r;
}
#endif

// The loops test at their end: a software renderer runs the body once more for a test that fails at the start.
vec3 directLight(Point point, Layers shares) {
  vec3 sum = vec3(0);
#ifdef CULLED
  ivec3 cell = clamp(ivec3((point.position - reachCorner.xyz) * reachCorner.w), ivec3(0), reachCells.xyz - 1);
  int first = ((cell.z * reachCells.y + cell.y) * reachCells.x + cell.x) * reachCells.w, word = 0;
  uint bits = reachWord(first);
  do {
    // The lowest bit's number is the exponent of its value.
    uint lowest = bits & ~(bits - 1u);
    if (bits != 0u) sum += fromLight(32 * word + (floatBitsToInt(float(lowest)) >> 23) - 127, point, shares);
    bits -= lowest;
    if (bits == 0u && ++word < reachCells.w) bits = reachWord(first + word);
  } while (word < reachCells.w);
#elif defined(LIT)
  int index = 0;
  do sum += fromLight(index, point, shares);
  while (++index < tyLightCount);
#endif
  return sum;
}

// A rect light in a glossy surface, from the point of it that is nearest to the mirrored ray.
vec3 rectGloss(Point point, Layers shares) {
  vec3 sum = vec3(0);
#if defined(RECTS) && defined(FINISHED)
  vec3 mirrored = reflect(-point.toEye, shares.normal);
  for (int index = rectRows.x; index < rectRows.y; index++) {
    TyLight light = tyLightAt(index);
    vec3 across = tyLightField(index, 5).xyz, offset = point.position - light.position;
    mat3 frame = mat3(across, cross(across, light.axis), light.axis);
    vec3 from = offset * frame, way = mirrored * frame;
    vec2 aim = clamp(from.xy + way.xy * from.z / max(-way.z, 0.01), -light.shape.xy, light.shape.xy);
    vec3 toCentre, toLight = unit(frame * (vec3(aim, 0) - from));
    float distance, area = 4.0 * light.shape.x * light.shape.y;
    vec3 lux = tyIlluminance(light, point.position, toCentre, distance);
    if (dot(toCentre, point.face) <= 0.0) continue;
    // A narrow lobe would return more than the panel's own radiance, which is what a mirror shows.
    vec3 wide = lux * glints(shares, point.toEye, toLight, 1e-3);
    vec3 narrow = light.color / area * (shares.gloss.albedo + shares.coat.albedo);
    sum += wide * narrow / (wide + narrow + 1e-20) * arriving(light, point, toCentre, distance);
  }
#endif
  return sum;
}
