// The pixels where nothing stands between the eye and the light's own distance.
#include "./sources.glsl"

void main() {
  TyRay ray = tyRay();
  vec4 open;
  for (int channel = 0; channel < 4; channel++) {
    TyLight light = tyLightAt(int(tyShaftSources[channel].w));
    float reach = light.kind == TY_SUN ? TY_FAR : dot(light.position - ray.origin, ray.direction);
    open[channel] = smoothstep(0.85, 0.95, ray.surface / max(reach, 1e-6));
  }
  tyLightOut = open;
}
