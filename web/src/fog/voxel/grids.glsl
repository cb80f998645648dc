// Grids as a medium, for techniques that light fog themselves.
#include "../medium/medium.glsl"
#include "./light.glsl"
#include "./shadow.glsl"

TyMedium tyGridMediumAt(vec3 p) {
  TyMedium sum = TyMedium(vec3(0), vec3(0), vec3(0), 0.0);
#ifdef TY_GRIDS
  for (int lattice = 0; lattice < TY_GRIDS; lattice++) {
    vec3 unit = (tyUnitFromWorld[lattice] * vec4(p, 1)).xyz;
    if (unit != clamp(unit, 0.0, 1.0)) continue;
    vec3 extinction = tyLatticeExtinction(lattice) * tyDriftingCellAt(lattice, unit).r;
    vec4 albedo = tyLatticeRow(lattice, 1);
    sum.extinction += extinction;
    sum.scattering += extinction * albedo.rgb;
    sum.emission += extinction * tyGridGlow(lattice, unit);
    sum.anisotropy += dot(extinction * albedo.rgb, albedo.www);
  }
#endif
  sum.anisotropy /= max(dot(sum.scattering, vec3(1)), 1e-30);
  return sum;
}

// In nits per metre: what the grids scatter toward a ray's origin of all light but that straight from lamps and suns.
vec3 tyGridScatteredAt(vec3 p, vec3 direction) {
  vec3 sum = vec3(0);
#ifdef TY_GRIDS
  for (int lattice = 0; lattice < TY_GRIDS; lattice++) {
    vec3 unit = (tyUnitFromWorld[lattice] * vec4(p, 1)).xyz;
    if (unit != clamp(unit, 0.0, 1.0)) continue;
    vec3 scattering = tyLatticeExtinction(lattice) * tyLatticeRow(lattice, 1).rgb * tyDriftingCellAt(lattice, unit).r;
    sum += scattering * tyGridInscatter(lattice, tyScatteredField, unit, direction);
  }
#endif
  return sum;
}
