// Evens out jittered light over 3 x 3 columns of a slice, but not across an edge in depth.
#include "./spacing.glsl"

uniform highp sampler2D tyNoisy;
out vec4 smoothed;

// Two columns on opposite sides. They count if each ends where the middle one does, or if the three lie on one slope.
vec4 opposite(vec2 cell, vec2 offset, float middle) {
  vec2 room = min(mod(cell, tyFroxels.xy), tyFroxels.xy - mod(cell, tyFroxels.xy));
  // At the screen's edge a lone neighbour would shift the picture, so the pair folds onto the edge.
  offset *= step(1.0, room);
  vec4 first = texelFetch(tyNoisy, ivec2(cell + offset), 0), second = texelFetch(tyNoisy, ivec2(cell - offset), 0);
  vec2 apart = vec2(first.a, second.a) - middle;
  vec2 weights = clamp(2.0 - min(abs(apart), abs(apart.x + apart.y)) / (0.02 * middle + 1e-7), 0.0, 1.0);
  return weights.x * vec4(first.rgb, 1.0) + weights.y * vec4(second.rgb, 1.0);
}

void main() {
  vec2 cell = gl_FragCoord.xy;
  vec4 middle = texelFetch(tyNoisy, ivec2(cell), 0);
  vec4 sum = vec4(middle.rgb, 1.0) + opposite(cell, vec2(1, 0), middle.a) + opposite(cell, vec2(0, 1), middle.a)
    + opposite(cell, vec2(1, 1), middle.a) + opposite(cell, vec2(1, -1), middle.a);
  smoothed = sum / sum.a;
}
