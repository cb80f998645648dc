// What three.js's lit materials get ahead of main(): the bake, and fog that dims their lights on the way.
uniform mat4 tyWorldFromView;

#ifdef TY_BAKED
#include "../baked/baked.glsl"
#ifndef USE_LIGHTMAP
// The bake holds the light of rect lights too.
#undef RE_Direct_RectArea
#endif
#endif

#ifdef TY_DIMMING
#include "./dimming.glsl"

void tyDim(inout IncidentLight light, vec3 position, float distance) {
  if (!light.visible) return;
  vec3 p = (tyWorldFromView * vec4(position, 1.0)).xyz;
  light.color *= tyClearToLight(p, normalize(mat3(tyWorldFromView) * light.direction), distance * tyFilm.y);
}

// A macro is not expanded within itself, so each of these calls three.js's function and then dims its result.
#define getPointLightInfo(l, p, o) getPointLightInfo(l, p, o); tyDim(o, p, distance(l.position, p))
#define getSpotLightInfo(l, p, o) getSpotLightInfo(l, p, o); tyDim(o, p, distance(l.position, p))
#define getDirectionalLightInfo(l, o) getDirectionalLightInfo(l, o); tyDim(o, -vViewPosition, 2e9 / tyFilm.y)
#define getSunLightInfo(l, o) getSunLightInfo(l, o); tyDim(o, -vViewPosition, 2e9 / tyFilm.y)
#endif
