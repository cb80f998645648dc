// Marching a ray through the lattices. Where they overlap, their fog adds.
#include "../frame/froxel.glsl"
#include "../medium/medium.glsl"
#include "../lights/shadow.glsl"
#include "./grids.glsl"

// For each lattice, the low and high corners of its fog.
uniform vec3 tyLatticeReach[8];
// The lights that are applied here and not baked.
uniform int tyLiveLights[64];
uniform int tyLiveCount;
// The length of a step, in cells.
uniform float tyMarchStride;

// The shadows of surfaces are sharp, so they are looked up at a point that is spread over the whole step.
vec3 tyLiveInscatter(vec3 p, vec3 spread, vec3 direction, float anisotropy) {
  vec3 sum = vec3(0), toLight;
  float reach;
  for (int index = 0; index < tyLiveCount; index++) {
    TyLight light = tyLightAt(tyLiveLights[index]);
    vec3 arriving = tyIlluminance(light, p, toLight, reach);
    if (arriving == vec3(0)) continue;
    arriving *= tyShadow(light, spread, vec3(0)) * tyGridShadow(p, toLight, reach) * exp(-tyFogDepth(p, toLight, reach));
    sum += arriving * tyPhase(anisotropy, dot(toLight, direction));
  }
  return sum;
}

void main() {
  TyRay ray = tyRay();
  vec3 from = ray.origin, direction = ray.direction, light = vec3(0), depth = light, transmittance = vec3(1);
  // Long steps would show as bands, so they are sampled at a place that differs from column to column.
  float jitter = tyJitter(), offset = 0.5 + (jitter - 0.5) * smoothstep(2.0, 6.0, tyMarchStride);
  // For each lattice: where the ray next may meet its fog, where it leaves, the metres that cross a cell, and a step.
  vec4 enter = vec4(tyEndless), leave = enter, cell = enter, stride = enter;
  // In endless fog: how many cells outside its lattice the ray is.
  vec4 beyond = vec4(0);
  for (int lattice = 0; lattice < TY_LATTICES; lattice++) {
    vec3 unit = (tyUnitFromWorld[lattice] * vec4(from, 1)).xyz, pace = mat3(tyUnitFromWorld[lattice]) * direction;
    vec3 low = tyLatticeReach[2 * lattice], radius = 0.5 * (tyLatticeReach[2 * lattice + 1] - low);
    vec2 inside = clamp(tyBoxInterval((unit - low) / radius - 1.0, pace / radius), ray.near, ray.far);
    if (inside.x < inside.y) enter[lattice] = inside.x;
    leave[lattice] = inside.y;
    cell[lattice] = 1.0 / length(pace * tyLatticeRow(lattice, 5).xyz);
    // Where a cell is nearly opaque, all that is seen lies within it.
    stride[lattice] = tyMarchStride * clamp(0.4 / max(tyLatticeExtinction(lattice).g, 1e-9), 0.35 * cell[lattice], cell[lattice]);
  }
  for (int count = 0; count < 4096; count++) {
    float start = min(min(enter.x, enter.y), min(enter.z, enter.w)), seen = max(transmittance.r, max(transmittance.g, transmittance.b));
    if (start >= ray.far) break;
    if (seen < 0.004) {
      depth += 20.0;
      break;
    }
    // Steps grow where little is seen.
    vec4 ends = min(start + stride * (3.0 - 2.0 * sqrt(seen)) + 0.15 * beyond * cell, leave);
    ends = mix(ends, enter, greaterThan(enter, vec4(start)));
    float end = max(min(min(ends.x, ends.y), min(ends.z, ends.w)), start * 1.000001 + 1e-7), at = mix(start, end, offset);
    vec3 p = from + direction * at, extinction = vec3(0), source = vec3(0);
    for (int lattice = 0; lattice < TY_LATTICES; lattice++) {
      if (enter[lattice] > start) continue;
      vec3 unit = (tyUnitFromWorld[lattice] * vec4(p, 1)).xyz;
      vec4 here = tyDriftingCellAt(lattice, unit);
      beyond[lattice] = length((unit - clamp(unit, 0.0, 1.0)) * tyLatticeRow(lattice, 5).xyz);
      float next = max(end, at + (here.g - 1.0) * cell[lattice]);
      enter[lattice] = next < leave[lattice] ? next : tyEndless;
      if (here.r == 0.0) continue;
      vec4 albedo = tyLatticeRow(lattice, 1);
      vec3 arriving = tyGridInscatter(lattice, tyScatteredField, unit, direction);
#ifdef TY_LIVE
      arriving += tyLiveInscatter(p, from + direction * mix(start, end, jitter), direction, albedo.w);
#endif
#ifdef TY_HELD
      arriving += tyGridInscatter(lattice, tyDirectField, unit, direction);
#endif
      vec3 own = tyLatticeExtinction(lattice) * here.r;
      extinction += own;
      source += own * (albedo.rgb * arriving + tyGridGlow(lattice, unit));
    }
    light += transmittance * source * (end - start) * tyMeanClear(extinction * (end - start));
    depth += extinction * (end - start);
    transmittance = exp(-depth);
  }
  tyWriteNoisy(ray, light, depth);
}
