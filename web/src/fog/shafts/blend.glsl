// The light that the fog would scatter with no shadows, times the share of the way to the light that is open.
#include "../medium/medium.glsl"
#include "./sources.glsl"

vec3 tyUnshadowed(TyLight light, TyRay ray) {
  vec3 sum = vec3(0), toLight;
  float reach;
  if (light.kind == TY_SUN) {
    // The fog is taken to be even over the part of the ray that can be seen.
    TyMedium fog = tyMediumOver(ray.origin + ray.direction * ray.near, ray.direction, max(ray.far - ray.near, 1e-6));
    vec3 depth = fog.extinction * (ray.far - ray.near);
    float middle = ray.near + min(0.3 * (ray.far - ray.near), tySpacing.y);
    depth = tyMeanClear(depth) * exp(-tyFogDepth(ray.origin + ray.direction * middle, -light.axis, TY_FAR));
    return light.color * fog.scattering * (ray.far - ray.near) * depth * tyPhase(fog.anisotropy, -dot(light.axis, ray.direction));
  }
  // Even steps in angle, as the lamp sees them, cancel its 1 / r².
  vec2 span = tyClipToLight(light, ray.origin, ray.direction, vec2(ray.near, ray.far));
  if (span.x >= span.y) return sum;
  float nearest = dot(light.position - ray.origin, ray.direction);
  float gap = max(distance(light.position, ray.origin + ray.direction * nearest), 1e-3);
  vec2 angles = atan((span - nearest) / gap);
  for (int node = 0; node < 4; node++) {
    float along = gap * tan(mix(angles.x, angles.y, tyNodes[node]));
    vec3 p = ray.origin + ray.direction * (nearest + along), arriving = tyIlluminance(light, p, toLight, reach);
    TyMedium fog = tyMediumAt(p);
    arriving *= exp(-fog.extinction * (reach + nearest + along - ray.near)) * tyPhase(fog.anisotropy, dot(toLight, ray.direction));
    sum += arriving * fog.scattering * reach * reach * tyWeights[node];
  }
  return sum * (angles.y - angles.x) / gap;
}

void main() {
  TyRay ray = tyRay();
  vec4 open = tyRadialBlur(ray.uv);
  vec3 light = vec3(0);
  for (int channel = 0; channel < 4; channel++) {
    vec4 source = tyShaftSources[channel];
    if (source.z == 0.0) break;
    light += source.z * open[channel] * tyUnshadowed(tyLightAt(int(source.w)), ray);
  }
  tyWrite(light * exp(-tyFogDepth(ray.origin, ray.direction, ray.near)), vec3(0));
}
