// Multiplies what is behind a coloured pane, which one blend cannot do while it adds the pane's own light.
#include <logdepthbuf_pars_fragment>
#include "finish.glsl"
#include "output.glsl"

void main() {
  #include <logdepthbuf_fragment>
  Point point = describe();
  vec4 color = colorAndCoverage();
  gl_FragColor = vec4(dimming(mix(vec3(1), layers(point, color.rgb).passed, color.a)), 1);
}
