// Four lights at a time, one in each channel.
#include "../frame/froxel.glsl"
#include "../lights/lights.glsl"

// For each: its place on the screen, how much it shows, and its place among the scene's lights.
uniform vec4 tyShaftSources[4];
uniform highp sampler2D tyShaftMask;

// The mask's mean along the first `share` of the way from a pixel to each light, as far as that is on the screen.
// Everything that can shade a ray lies on that line.
vec4 tyRadialBlur(vec2 uv, float share) {
  vec4 sum = vec4(0);
  for (int channel = 0; channel < 4; channel++) {
    if (tyShaftSources[channel].z == 0.0) break;
    vec2 way = tyShaftSources[channel].xy - uv, room = abs(step(0.0, way) - uv) / max(abs(way), 1e-6);
    way *= share * min(1.0, min(room.x, room.y));
    for (float tap = 0.05; tap < 1.0; tap += 0.1) sum[channel] += textureLod(tyShaftMask, uv + way * tap, 0.0)[channel];
  }
  return 0.1 * sum;
}
