// Four lights at a time, one in each channel.
#include "../frame/froxel.glsl"
#include "../lights/lights.glsl"

// For each: its place on the screen, how much it shows, and its place among the scene's lights.
uniform vec4 tyShaftSources[4];
uniform highp sampler2D tyShaftMask;

// Each tap leaves this share of the last one's way to the light.
uniform float tyShaftZoom;

// The mask's mean on the way from a pixel to each light, as far as that is on the screen: everything that can shade a
// ray lies on that line. Zooms multiply, so each pass exactly fills the gaps between the taps of the next.
vec4 tyRadialBlur(vec2 uv) {
  vec4 sum = vec4(0);
  for (int channel = 0; channel < 4; channel++) {
    if (tyShaftSources[channel].z == 0.0) break;
    vec2 way = tyShaftSources[channel].xy - uv, room = abs(step(0.0, way) - uv) / max(abs(way), 1e-6);
    way *= min(1.0, min(room.x, room.y));
    float left = 1.0;
    for (int tap = 0; tap < 8; tap++, left *= tyShaftZoom) {
      sum[channel] += left * textureLod(tyShaftMask, uv + way * (1.0 - left), 0.0)[channel];
    }
    sum[channel] *= (1.0 - tyShaftZoom) / (1.0 - left);
  }
  return sum;
}
