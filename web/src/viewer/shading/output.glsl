// What a fragment writes once it is fogged: a colour for the screen, raw nits, or part of a reflection.
#include "tone.glsl"

#define SCREEN 0
#define RAW 1
#define REFLECTION 2

uniform int outputKind;
// What reflections multiply nits by, to bring them within a half float's range.
uniform float gain;

// A reflection keeps one over the distance to what it shows.
vec4 finished(vec3 nits, vec3 unlit, float nearness) {
  if (outputKind == SCREEN) return vec4(tyDevelop(nits, unlit), 1);
  if (outputKind == RAW) return vec4(nits + unlit, 1);
  return vec4(min(nits * gain + unlit, 6e4), nearness);
}
