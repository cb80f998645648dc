// One pass of the blur.
#include "./sources.glsl"

void main() {
  tyLightOut = tyRadialBlur(gl_FragCoord.xy / tyFroxels.xy);
}
