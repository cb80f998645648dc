// Boxes of cells that share one texture. Each box is the cube from 0 to 1 in its own space. Grids come first.
#include "../medium/quadrics.glsl"

uniform highp sampler3D tyVoxels;
uniform mat4 tyUnitFromWorld[4];
// For each lattice: extinction, albedo with anisotropy, emission, drift, and the corner and size of its density block.
uniform vec4 tyLattices[24];
// The seconds of drift, and the scales of baked colours and of density.
uniform vec3 tyGridState;

vec4 tyLatticeRow(int lattice, int row) {
  return tyLattices[6 * lattice + row];
}

vec3 tyLatticeExtinction(int lattice) {
  return tyLatticeRow(lattice, 0).rgb * tyGridState.z;
}

// A block's outermost cells hold beyond its faces.
vec4 tyBlockAt(vec3 corner, vec3 size, vec3 unit) {
  return textureLod(tyVoxels, (corner + clamp(unit * size, vec3(0.5), size - 0.5)) / vec3(textureSize(tyVoxels, 0)), 0.0);
}

// The density, the number of cells that are empty all round, and the density's integral toward each key light.
vec4 tyCellAt(int lattice, vec3 unit) {
  return tyBlockAt(tyLatticeRow(lattice, 4).xyz, tyLatticeRow(lattice, 5).xyz, unit);
}

// Two copies ride the wind, each fading in and out as it passes the baked place, so the fog flows but stays in its light.
vec4 tyDriftingCellAt(int lattice, vec3 unit) {
  vec4 cell = tyCellAt(lattice, unit);
#ifdef TY_DRIFT
  vec4 wind = tyLatticeRow(lattice, 3);
  if (wind.w * tyGridState.x > 0.0) {
    vec2 phase = fract(tyGridState.x * wind.w + vec2(0.5, 0)) - 0.5;
    float first = tyCellAt(lattice, unit - wind.xyz * phase.x).r, second = tyCellAt(lattice, unit - wind.xyz * phase.y).r;
    cell.rg = vec2(mix(first, second, smoothstep(0.0, 0.5, abs(phase.x))), 0);
  }
#endif
  return cell;
}
