#include "twice.glsl"
#include "./twice.glsl"
#include <common>

#define HALF(x) (0.50 * (x))
uniform float offset;

void main() {
  float total = 0.0; /* a comment
  of two lines */
  for (int step = 0; step < 3; step++) total += twice(10.0) + +1.0e-1;
  gl_FragColor = vec4(total, HALF(PI), offset, 1.0);
}
