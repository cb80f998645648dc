// The share of light that gets through the grids to a point.
#include "./lattice.glsl"

// The lights whose shadow is baked: a position and 1, or the direction toward a sun and 0.
uniform vec4 tyKeyLights[2];

bool tyIsKeyLight(int key, vec3 p, vec3 toLight, float reach) {
  vec4 light = tyKeyLights[key];
  vec3 miss = light.xyz - p * light.w - toLight * (light.w > 0.0 ? reach : 1.0);
  return dot(miss, miss) < 1e-5 && (light.w > 0.0 || reach > 1e7);
}

vec3 tyGridShadow(vec3 p, vec3 toLight, float reach) {
  vec3 depth = vec3(0);
#ifdef TY_GRIDS
  for (int lattice = 0; lattice < TY_GRIDS; lattice++) {
    vec3 from = (tyUnitFromWorld[lattice] * vec4(p, 1)).xyz, pace = mat3(tyUnitFromWorld[lattice]) * toLight;
    vec2 inside = clamp(tyBoxInterval(2.0 * from - 1.0, 2.0 * pace), 0.0, reach);
    if (inside.x >= inside.y) continue;
    float column = 0.0;
    bool first = tyIsKeyLight(0, p, toLight, reach);
    if (first || tyIsKeyLight(1, p, toLight, reach)) {
      vec4 cell = tyCellAt(lattice, from + pace * inside.x);
      column = first ? cell.b : cell.a;
    }
#ifndef TY_ONLY_KEYS
    else {
      // Any other light is marched to, in steps that grow with distance.
      for (float node = 1.0 / 32.0; node < 1.0; node += 1.0 / 16.0) {
        column += tyCellAt(lattice, from + pace * mix(inside.x, inside.y, node * node)).r * node;
      }
      column *= (inside.y - inside.x) / 8.0;
    }
#endif
    depth += tyLatticeExtinction(lattice) * column;
  }
#endif
  return exp(-depth);
}
