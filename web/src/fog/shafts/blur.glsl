// A short blur, which fills the gaps between the taps of the long one.
#include "./sources.glsl"

void main() {
  tyLightOut = tyRadialBlur(gl_FragCoord.xy / tyFroxels.xy, 0.15);
}
