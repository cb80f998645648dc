// The `froxel` technique for grids: even steps front to back, each lit by every listed light.
#include "../frame/froxel.glsl"
#include "../frame/dimming.glsl"
#include "../voxel/grids.glsl"
#include "./lamps.glsl"

// The middle and half the size of the box around the grids.
uniform vec3 tyGridBox[2];
uniform float tyGridSteps;

void main() {
  TyRay ray = tyRay();
  vec2 ends = tyBoxInterval((ray.origin - tyGridBox[0]) / tyGridBox[1], ray.direction / tyGridBox[1]);
  ends = clamp(ends, ray.near, ray.far);
  float steps = ceil(tyGridSteps * (ends.y - ends.x) / length(tyGridBox[1])), stride = (ends.y - ends.x) / steps;
  vec3 light = vec3(0), depth = vec3(0);
  for (float index = tyJitter(); index < steps; index++) {
    vec3 p = ray.origin + (ends.x + index * stride) * ray.direction, toLight;
    TyMedium medium = tyGridMediumAt(p);
    if (medium.extinction == vec3(0)) continue;
    vec3 source = medium.emission + tyGridScatteredAt(p, ray.direction);
    for (int place = 0; place < tyListedCount; place++) {
      float samples, distance;
      TyLight lamp = listedLight(place, samples);
      vec3 lux = tyIlluminance(lamp, p, toLight, distance) * tyShadow(lamp, p, vec3(0));
      source += medium.scattering * lux * tyClearToLight(p, toLight, distance) * tyPhase(medium.anisotropy, dot(toLight, ray.direction));
    }
    // The mean transmittance within the step keeps a dense one from giving out more than it takes in.
    light += exp(-depth) * source * stride * tyMeanClear(medium.extinction * stride);
    depth += medium.extinction * stride;
  }
  tyWriteNoisy(ray, light, depth);
}
