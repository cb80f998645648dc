// The light that is baked into a lattice.
#include "../medium/phase.glsl"
#include "./lattice.glsl"

// For each lattice and field: the size of its blocks (zero if it has none), and the corners of its colour and its lobe.
uniform vec3 tyGridFields[36];
const int tyScatteredField = 0, tyDirectField = 1, tyGlowField = 2;

vec3 tyFieldAt(int lattice, int field, int block, vec3 unit) {
  int first = 9 * lattice + 3 * field;
  return tyGridFields[first].x > 0.0 ? tyBlockAt(tyGridFields[first + block], tyGridFields[first], unit).rgb : vec3(0);
}

// Nits, for an albedo of 1. Light that arrives with a mean cosine r leaves with g r, so it is given that phase function.
vec3 tyGridInscatter(int lattice, int field, vec3 unit, vec3 direction) {
  vec3 color = tyFieldAt(lattice, field, 1, unit), lobe = tyFieldAt(lattice, field, 2, unit);
  float flow = max(length(lobe), 1e-9), focus = flow / max(dot(color, vec3(1.0 / 3.0)), flow);
  return color * tyGridState.y * tyPhase(tyLatticeRow(lattice, 1).w * focus, -dot(lobe, direction) / flow);
}

vec3 tyGridGlow(int lattice, vec3 unit) {
  vec3 glow = tyLatticeRow(lattice, 2).rgb;
#ifdef TY_GLOW
  glow += tyFieldAt(lattice, tyGlowField, 1, unit) * tyGridState.y;
#endif
  return glow;
}
