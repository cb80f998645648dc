// The scene's lights, read from the table that lights.ts writes: one light a row.

#define TY_SUN 0
#define TY_POINT 1
#define TY_SPOT 2
#define TY_RECT 3

// A bit for each kind that the table holds. With `Lights.defines`, the others compile to nothing.
#ifndef TY_LIGHT_KINDS
#define TY_LIGHT_KINDS 15
#endif
#define tyLightIs(light, what) ((TY_LIGHT_KINDS >> what & 1) > 0 && (TY_LIGHT_KINDS == 1 << what || light.kind == what))

uniform highp sampler2D tyLightTable;
uniform int tyLightCount;
// The mean of the light from all round, in nits, and how each channel grows along X, Y and Z.
uniform mat4 tyAmbientLight;

struct TyLight {
  int index;
  int kind;
  vec3 position;
  // The way that its light travels.
  vec3 axis;
  // Lux for the sun, and candela for the rest: along its axis, for a rect.
  vec3 color;
  float range;
  float decay;
  // A spot's versine at its edge, one over the width of its fade, and 1 for three's fade or 0 for glTF's.
  // A rect's half width and half height.
  vec3 shape;
};

vec4 tyLightField(int index, int field) {
  return texelFetch(tyLightTable, ivec2(field, index), 0);
}

TyLight tyLightAt(int index) {
  vec4 place = tyLightField(index, 0), color = tyLightField(index, 1), aim = vec4(0, -1, 0, 2), shape = vec4(0, 0, 0, 1e9);
  // A point light that fades as physics has it needs no more, and is marked by a fourth channel of 0.
  if (color.a > 0.0) {
    aim = tyLightField(index, 2);
    shape = tyLightField(index, 3);
  }
  return TyLight(index, int(place.w), place.xyz, aim.xyz, color.rgb, shape.w, aim.w, shape.xyz);
}

// Lux on a surface that faces the light, were nothing in the way.
vec3 tyIlluminance(TyLight light, vec3 point, out vec3 toLight, out float distance) {
  toLight = -light.axis;
  distance = 1e9;
  if (tyLightIs(light, TY_SUN)) return light.color;
  toLight = light.position - point;
  distance = max(length(toLight), 1e-3);
  toLight /= distance;
  float squared = distance * distance, share = 1.0 / squared;
#ifndef TY_INVERSE_SQUARE
  float reached = squared / (light.range * light.range), window = max(1.0 - reached * reached, 0.0);
  share = window * window * pow(distance, -light.decay);
#endif
  // The versine comes from the chord, as 1 - cos is lost in a narrow beam.
  vec3 chord = toLight + light.axis;
  float versine = 0.5 * dot(chord, chord), inside = clamp((light.shape.x - versine) * light.shape.y, 0.0, 1.0);
  if (tyLightIs(light, TY_SPOT)) share *= inside * inside * (1.0 + light.shape.z * (2.0 - 2.0 * inside));
  // As from a disc of the same area, which is right on the axis and from afar.
  if (tyLightIs(light, TY_RECT)) share = max(1.0 - versine, 0.0) / (squared + 1.2732 * light.shape.x * light.shape.y);
  return light.color * share;
}

// The part of a span of distances along a ray that the light's range and cone reach. Empty if x >= y.
vec2 tyClipToLight(TyLight light, vec3 origin, vec3 direction, vec2 span) {
  if (tyLightIs(light, TY_SUN)) return span;
  // Measured from where the ray passes nearest, so that the numbers stay small.
  float nearest = dot(light.position - origin, direction);
  vec3 gap = origin + nearest * direction - light.position;
  float reach = sqrt(max(light.range * light.range - dot(gap, gap), 0.0));
  span = clamp(span - nearest, -reach, reach);
  if (!tyLightIs(light, TY_POINT)) {
    // At an angle a from the gap, as the light sees it, the cosine to the axis is most * cos(a - best).
    float width = max(length(gap), 1e-6), edge = tyLightIs(light, TY_SPOT) ? 1.0 - light.shape.x : 0.0;
    vec2 best = vec2(dot(gap, light.axis) / width, dot(direction, light.axis));
    float spare = dot(best, best) - edge * edge;
    // The two directions in that plane which lie on the cone. One that points away from the ray never meets it.
    vec2 turn = sqrt(max(spare, 0.0)) * vec2(-best.y, best.x), first = best * edge - turn, last = best * edge + turn;
    if (first.x > 0.0) span.x = max(span.x, width * first.y / first.x);
    if (last.x > 0.0) span.y = min(span.y, width * last.y / last.x);
    if (spare <= 0.0 || max(first.x, last.x) <= 0.0) span.y = span.x;
  }
  return span + nearest;
}

// Nits from all round, as a matte surface with this normal averages them; with a normal of zero, their mean.
vec3 tyAmbient(vec3 normal) {
  return (tyAmbientLight * vec4(normal, 1)).rgb;
}

// What fog of this anisotropy scatters of them back along a ray, in nits.
vec3 tyAmbientInscatter(vec3 direction, float anisotropy) {
  return max(tyAmbient(1.5 * anisotropy * direction), 0.0);
}
