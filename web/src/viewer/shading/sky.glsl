// The sky, as bundle/sky.py packs it, and the discs of its suns.
#include "output.glsl"

in vec3 vDirection;
uniform highp sampler2D base;
uniform sampler2D detail;
uniform float scale;
uniform mat3 worldFromSky;
#if SUNS > 0
// The direction toward each and the chord to its rim, then its nits.
uniform vec4 suns[2 * SUNS];
#endif

void main() {
  vec3 direction = normalize(vDirection), light = vec3(0);
#ifdef PICTURE
  vec3 own = direction * worldFromSky;
  // As in three.js, the middle is +X and the right half is toward +Z.
  vec2 place = vec2(0.5 + 0.15915494 * atan(own.z, own.x + 1e-20), 0.31830989 * atan(length(own.xz), own.y));
  light = scale * textureLod(base, place, 0.0).rgb;
#ifdef DETAIL
  light *= exp2(0.5 * sinh((255.0 * textureLod(detail, place, 0.0).rgb - 128.0) / 32.0));
#endif
#endif
#if SUNS > 0
  // Reflections leave the discs out: a surface's own glint shows them.
  float pixel = length(dFdx(direction)) + 1e-9;
  for (int sun = 0; sun < 2 * SUNS && outputKind != REFLECTION; sun += 2) {
    float rim = suns[sun].w, blurred = max(rim, 0.6 * pixel);
    float inside = clamp((blurred - distance(direction, suns[sun].xyz)) / pixel + 0.5, 0.0, 1.0);
    light += suns[sun + 1].rgb * inside * rim * rim / (blurred * blurred + pixel * pixel / 12.0);
  }
#endif
  gl_FragColor = vec4(light, 1);
  #include <tonemapping_fragment>
  gl_FragColor = finished(gl_FragColor.rgb, vec3(0), 0.0);
}
