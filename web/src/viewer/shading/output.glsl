// What a fragment writes once it is fogged: a colour for the screen, raw nits, or part of a reflection.
#include "tone.glsl"

#define SCREEN 0
#define RAW 1
#define REFLECTION 2

uniform int outputKind;
// What reflections multiply nits by, to bring them within a half float's range.
uniform float gain;

// What to multiply the target by, to let this share of its light through. A screen's values rise about as its root.
vec3 dimming(vec3 passed) {
  return outputKind == SCREEN ? pow(max(passed, 0.0), vec3(0.55)) : passed;
}

// A reflection keeps one over the distance to what it shows.
vec4 finished(vec3 nits, vec3 unlit, float nearness) {
  if (outputKind == SCREEN) return vec4(tyDevelop(nits, unlit), 1);
  if (outputKind == RAW) return vec4(nits + unlit, 1);
  return vec4(min(nits * gain + unlit, 6e4), nearness);
}
