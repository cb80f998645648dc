// Makes the fog dim three.js's own lights on their way to a surface. A macro is not expanded within itself.
#include "./dimming.glsl"

uniform mat4 tyWorldFromView;

void tyDim(inout IncidentLight light, vec3 position, float distance) {
  if (!light.visible) return;
  vec3 p = (tyWorldFromView * vec4(position, 1.0)).xyz;
  light.color *= tyClearToLight(p, normalize(mat3(tyWorldFromView) * light.direction), distance * tyFilm.y);
}

#define getPointLightInfo(l, p, o) getPointLightInfo(l, p, o); tyDim(o, p, distance(l.position, p))
#define getSpotLightInfo(l, p, o) getSpotLightInfo(l, p, o); tyDim(o, p, distance(l.position, p))
#define getDirectionalLightInfo(l, o) getDirectionalLightInfo(l, o); tyDim(o, -vViewPosition, 2e9 / tyFilm.y)
#define getSunLightInfo(l, o) getSunLightInfo(l, o); tyDim(o, -vViewPosition, 2e9 / tyFilm.y)
