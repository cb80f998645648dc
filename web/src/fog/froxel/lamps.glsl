// The lights that reach an eye's frustum, as cull.ts lists them.
#include "../lights/shadow.glsl"

// Each is a row of the light table times 256, plus its samples in a froxel.
uniform ivec4 tyListed[32];
uniform int tyListedSuns;
uniform int tyListedCount;

TyLight listedLight(int place, out float samples) {
  int entry = tyListed[place >> 2][place & 3];
  samples = float(entry & 255);
  return tyLightAt(entry >> 8);
}
