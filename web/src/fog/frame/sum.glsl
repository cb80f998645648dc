// Mixes the techniques within each froxel, and sums a column's froxels from the eye up to this one.
#include "./froxel.glsl"

// For each technique that holds fog, its light and its optical depth.
uniform highp sampler2D tyLayers[2 * TY_LAYERS];
// Light that is already as the eye sees it.
uniform highp sampler2D tySeen;

// Takes a technique's own dimming back out of its light, so that the dimming by all of them can be put in.
void add(highp sampler2D lights, highp sampler2D depths, ivec2 froxel, inout vec3 source, inout vec3 depth) {
  vec3 own = tyStorable(texelFetch(depths, froxel, 0).rgb, 1e3);
  source += tyStorable(texelFetch(lights, froxel, 0).rgb, 6e4) / tyMeanClear(own);
  depth += own;
}

void main() {
  vec3 light = vec3(0), clear = vec3(1);
  vec2 cell = mod(gl_FragCoord.xy, tyFroxels.xy), uv = cell / tyFroxels.xy;
  do {
    ivec2 froxel = ivec2(cell);
    vec3 source = vec3(0), depth = vec3(0);
    add(tyLayers[0], tyLayers[1], froxel, source, depth);
#if TY_LAYERS > 1
    add(tyLayers[2], tyLayers[3], froxel, source, depth);
#endif
#if TY_LAYERS > 2
    add(tyLayers[4], tyLayers[5], froxel, source, depth);
#endif
#if TY_SEEN
    light += tyStorable(texelFetch(tySeen, froxel, 0).rgb, 6e4);
#endif
    light += clear * source * tyMeanClear(depth);
    clear *= exp(-depth);
  } while ((cell.y += tyFroxels.y) < gl_FragCoord.y + 0.5);
  float end = tyProgress(tySurfaceAt(uv));
  tyLightOut = vec4(tyStorable(light, 6e4), end);
  tyDepthOut = vec4(clear, 1e3 * end * end);
}
