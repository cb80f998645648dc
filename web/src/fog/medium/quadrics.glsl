// Where a ray is inside a solid that fills [-1, 1]. An interval is empty when its start is past its end.

const float tyEndless = 1e15;

vec2 tyBoxInterval(vec3 origin, vec3 pace) {
  // Large but finite for a zero, which would otherwise make NaN of a ray in a box's face.
  vec3 reciprocal = (step(0.0, pace) * 2.0 - 1.0) / max(abs(pace), 1e-20);
  vec3 middle = -origin * reciprocal, near = middle - abs(reciprocal), far = middle + abs(reciprocal);
  return vec2(max(near.x, max(near.y, near.z)), min(far.x, min(far.y, far.z)));
}

// Measuring from the closest approach avoids the quadratic formula's cancellation.
vec2 tySphereInterval(vec3 origin, vec3 pace) {
  float speedSquared = max(dot(pace, pace), 1e-30), closest = -dot(origin, pace) / speedSquared;
  vec3 nearest = origin + pace * closest;
  float room = 1.0 - dot(nearest, nearest);
  return room < 0.0 ? vec2(tyEndless, -tyEndless) : closest + vec2(-1, 1) * sqrt(room / speedSquared);
}

// Within the side of a cone with its tip at y = 1, for an origin below the tip.
vec2 tyConeInterval(vec3 origin, vec3 pace) {
  float radius = 0.5 - 0.5 * origin.y, growth = -0.5 * pace.y;
  float a = dot(pace.xz, pace.xz) - growth * growth, b = dot(origin.xz, pace.xz) - radius * growth;
  float c = dot(origin.xz, origin.xz) - radius * radius, discriminant = b * b - a * c;
  float q = -b - (b < 0.0 ? -1.0 : 1.0) * max(sqrt(max(discriminant, 0.0)), 1e-15);
  float first = c / q, second = q / (abs(a) > 1e-20 ? a : 1e-20), low = min(first, second), high = max(first, second);
  // A ray that is steeper than the side enters one half of the double cone and never leaves it.
  if (a <= -1e-20) return growth > 0.0 ? vec2(high, tyEndless) : vec2(-tyEndless, low);
  return discriminant < 0.0 ? vec2(tyEndless, -tyEndless) : vec2(low, high);
}
