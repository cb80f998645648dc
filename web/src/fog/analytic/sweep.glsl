// Quadrature for the light that a lamp puts in fog, which peaks where the ray passes nearest and in the forward lobe.
//
// With x the tangent of half the scattering angle, ds / r^2 is dx / (x r). Scaling x by (1 + g) / (1 - g) spreads the
// lobe out, and y = x / (1 + x) brings it into [0, 1], where what is left is smooth. No trigonometry is needed.

struct Sweep {
  float foot; // The distance along the ray at which it passes the lamp.
  float gap;
  float lobe;
  vec2 ends; // The scaled x at both ends.
};

Sweep sweepOf(TyRay ray, vec3 lamp, float anisotropy, vec2 inside) {
  float foot = dot(lamp - ray.origin, ray.direction), lobe = (1.0 + anisotropy) / (1.0 - anisotropy);
  float gap = max(distance(lamp, ray.origin + ray.direction * foot), 1e-3);
  vec2 past = inside - foot, wide = (sqrt(past * past + gap * gap) + abs(past)) / gap;
  return Sweep(foot, gap, lobe, lobe * mix(wide, 1.0 / wide, lessThan(past, vec2(0))));
}

// The distances along the ray at four shares of the sweep, and the metres that a whole share covers there.
vec4 sweepAt(Sweep sweep, vec4 share, out vec4 metres) {
  // y and 1 - y are kept apart, since either may be tiny.
  vec2 rest = 1.0 / (1.0 + sweep.ends), y = sweep.ends * rest;
  vec4 above = mix(vec4(y.x), vec4(y.y), share), below = mix(vec4(rest.x), vec4(rest.y), share);
  vec4 x = above / (below * sweep.lobe), inverse = 1.0 / x;
  metres = 0.5 * sweep.gap * (x + inverse) * (sweep.ends.y - sweep.ends.x) * rest.x * rest.y / (above * below);
  return sweep.foot + 0.5 * sweep.gap * (x - inverse);
}
