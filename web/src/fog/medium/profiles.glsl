// How analytic fog thins along a ray. A profile is the factor on its density, and a column is that integrated, in metres.
#include "./quadrics.glsl"

const int tyEven = 0, tyExponential = 1, tySphere = 2, tyBox = 3, tyCylinder = 4, tyCone = 5, tySoft = 6;

// Gauss-Legendre on [0, 1]: exact up to degree 7, and a soft box is of degree 6.
const vec4 tyNodes = vec4(0.0694318442, 0.3300094782, 0.6699905218, 0.9305681558);
const vec4 tyWeights = vec4(0.1739274226, 0.3260725774, 0.3260725774, 0.1739274226);

// A ray in one fog's own space.
struct TySpan {
  vec3 origin;
  vec3 pace; // How far one metre goes in that space.
  int shape;
  float softness;
  int kinds; // A constant with a bit for each shape that it could have, and `tySoft`. The compiler drops the others.
};

bool tyMayBe(TySpan span, int kind) {
  return (span.kinds & 1 << kind) != 0;
}

bool tyIs(TySpan span, int shape) {
  return tyMayBe(span, shape) && ((span.kinds & 63) == 1 << shape || span.shape == shape);
}

bool tyIsEven(TySpan span) {
  return !tyIs(span, tyExponential) && (!tyMayBe(span, tySoft) || tyIs(span, tyEven));
}

// The part of the ray from `near` to `far` that is in the fog.
vec2 tyInterval(TySpan span, float near, float far) {
  vec2 inside = vec2(near, far);
  if (tyIs(span, tySphere)) {
    inside = tySphereInterval(span.origin, span.pace);
  } else if (tyIs(span, tyBox) || tyIs(span, tyCylinder) || tyIs(span, tyCone)) {
    inside = tyBoxInterval(span.origin, span.pace);
    if (tyIs(span, tyCylinder) || tyIs(span, tyCone)) {
      // Solved from the middle of the box, where the quadratic's terms are small.
      float middle = inside.x < inside.y ? 0.5 * (inside.x + inside.y) : 0.0;
      vec3 there = span.origin + span.pace * middle, level = vec3(1, 0, 1);
      vec2 side = tyIs(span, tyCone) ? tyConeInterval(there, span.pace) : tySphereInterval(there * level, span.pace * level);
      inside = vec2(max(inside.x, middle + side.x), min(inside.y, middle + side.y));
    }
  }
  return vec2(max(inside.x, near), min(inside.y, far));
}

// At four distances that are in the fog.
vec4 tyProfile(TySpan span, vec4 at) {
  vec4 x = span.origin.x + span.pace.x * at, y = span.origin.y + span.pace.y * at, z = span.origin.z + span.pace.z * at;
  if (tyIs(span, tyExponential)) return exp(-max(y, 0.0));
  if (tyIsEven(span)) return vec4(1);
  float soft = span.softness;
  if (tyIs(span, tyBox)) return max((1.0 - soft * x * x) * (1.0 - soft * y * y) * (1.0 - soft * z * z), 0.0);
  vec4 outward = x * x + z * z, radius = max(0.5 - 0.5 * y, 1e-6);
  if (tyIs(span, tySphere)) outward += y * y;
  if (tyIs(span, tyCone)) outward /= radius * radius;
  return max(1.0 - soft * outward, 0.0);
}

// (1 - e^-x) / x, which is 0/0 at zero.
float tyMeanDecay(float x) {
  return x < 0.02 ? 1.0 - x * (0.5 - x / 6.0) : (1.0 - exp(-x)) / x;
}

// The mean of (r / R)^2 between two points. Seen from the tip, the ray is a straight line travelled at a changing pace.
float tyConeMeanOutward(vec2 first, vec2 last, float growth) {
  vec2 across = last - first;
  float pace = growth / (growth - 1.0), meanInverse = log(growth) / (growth - 1.0);
  return dot(first, first) + 2.0 * dot(first, across) * pace * (1.0 - meanInverse)
    + dot(across, across) * pace * pace * (1.0 - 2.0 * meanInverse + 1.0 / growth);
}

// Between two distances that are in the fog.
float tyColumn(TySpan span, float start, float end) {
  float travelled = end - start;
  if (travelled <= 0.0) return 0.0;
  if (tyIsEven(span)) return travelled;
  vec3 first = span.origin + span.pace * start, last = span.origin + span.pace * end;
  if (tyIs(span, tyExponential)) {
    float low = min(first.y, last.y), high = max(first.y, last.y);
    if (high <= 0.0) return travelled;
    float below = low < 0.0 ? -low / abs(span.pace.y) : 0.0;
    low = max(low, 0.0);
    return below + (travelled - below) * exp(-low) * tyMeanDecay(high - low);
  }
  if (tyIs(span, tySphere)) return travelled * (1.0 - span.softness * (dot(first, first + last) + dot(last, last)) / 3.0);
  if (!tyMayBe(span, tySoft)) return travelled;
  vec2 radii = max(0.5 - 0.5 * vec2(first.y, last.y), 1e-6);
  float growth = radii.y / radii.x;
  // The cone's closed form cancels when its radius hardly changes, but there quadrature is exact enough.
  if (tyIs(span, tyCone) && (growth < 0.5 || growth > 2.0)) {
    return travelled * clamp(1.0 - span.softness * tyConeMeanOutward(first.xz / radii.x, last.xz / radii.y, growth), 0.0, 1.0);
  }
  return travelled * dot(tyWeights, tyProfile(span, start + tyNodes * travelled));
}
