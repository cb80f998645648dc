// The part of a froxel's ray that lies in one volume, and how to place samples along it.
#include "../frame/froxel.glsl"
#include "../medium/medium.glsl"

// Past this optical depth nothing is seen.
const float OPAQUE_DEPTH = 12.0;

struct Stretch {
  TySpan span;
  vec2 ends;
  vec3 extinction;
  vec4 scattering; // and the anisotropy
  float column; // the volume's profile, integrated from end to end
  float thinnest; // the least extinction of the three channels
  float meanClear; // that channel's mean transmittance
};

// How far along the ray the stretch has built up this column. Exact in even and height fog; a soft solid counts as even.
float distanceAt(Stretch stretch, float column) {
  TySpan span = stretch.span;
  if (span.shape != tyExponential) return mix(stretch.ends.x, stretch.ends.y, column / stretch.column);
  float height = span.origin.y + span.pace.y * stretch.ends.x, climb = span.pace.y;
  // The metres spent below the base before rising above it, and the column above the base before sinking below it.
  float low = climb > 0.0 ? min(max(-height, 0.0) / climb, column) : 0.0, thinning = exp(-clamp(height, 0.0, 80.0));
  float high = climb < 0.0 ? min((thinning - 1.0) / climb, column) : column - low;
  float change = climb * high / thinning;
  // -log(1 - x) / x is 0/0 on a level ray.
  float travelled = abs(change) < 1e-3 ? high / thinning : -log(max(1.0 - change, 1e-7)) / climb;
  if (climb < 0.0) travelled -= max(height - 80.0, 0.0) / climb;
  return min(stretch.ends.x + travelled + column - high, stretch.ends.y);
}

// The volume's profile at a distance, times the transmittance back to the froxel's near face and through `more` depth.
vec3 seenAt(TyRay ray, Stretch stretch, float distance, vec3 more) {
#ifdef ONE_VOLUME
  vec3 depth = stretch.extinction * tyColumn(stretch.span, stretch.ends.x, distance);
#else
  vec3 depth = tyFogDepth(ray.origin + ray.near * ray.direction, ray.direction, distance - ray.near);
#endif
  return tyProfile(stretch.span, vec4(distance)).x * exp(-depth - more);
}

// The distance before which `share` of the stretch's opacity lies, and the metres for each unit of share there.
vec2 byOpacity(Stretch stretch, float share) {
  float mean = stretch.meanClear, stopped = share * stretch.thinnest * stretch.column * mean;
  float column = stretch.column * share * mean * (stopped < 0.01 ? 1.0 + 0.5 * stopped : -log(1.0 - stopped) / stopped);
  float distance = distanceAt(stretch, column);
  float profile = stretch.span.shape == tyExponential
    ? tyProfile(stretch.span, vec4(distance)).x
    : stretch.column / (stretch.ends.y - stretch.ends.x);
  return vec2(distance, stretch.column * mean / max(profile * (1.0 - stopped), 1e-30));
}
