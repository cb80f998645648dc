#include "./spacing.glsl"

uniform highp sampler2D tySceneDepth;
uniform mat4 tyWorldFromView;
uniform mat4 tyViewFromClip;
// x, y: the scale and offset from a stored depth to clip space. z: log2(far + 1) if depth is logarithmic, else 0.
uniform vec3 tyDepthCode;
// The view depth at which an orthographic camera's rays start.
uniform float tyFilmDepth;

const float TY_FAR = 1e9;

struct TyRay {
  vec3 origin;
  vec3 direction;
  float near; // the froxel's stretch of the ray, in metres
  float far;
  float surface; // metres to the nearest opaque surface, or TY_FAR
  vec2 uv; // on the screen, 0 to 1
  float slice;
};

vec2 tyAcross(vec2 uv) {
  return (2.0 * uv - 1.0) * tyLens.xy + tyLens.zw;
}

// Metres along the ray through `uv` to the nearest opaque surface, or TY_FAR.
float tySurfaceAt(vec2 uv) {
  float stored = textureLod(tySceneDepth, uv, 0.0).r;
  float clip = stored * tyDepthCode.x + tyDepthCode.y;
  vec4 view = tyViewFromClip * vec4(2.0 * uv - 1.0, clip, 1.0);
  float depth = tyDepthCode.z > 0.0 ? exp2(stored * tyDepthCode.z) - 1.0 : -view.z / view.w;
  // Only a reversed buffer, which has no offset, is cleared to 0.
  if (stored == -tyDepthCode.y) return TY_FAR;
  return tyOrthographic ? depth - tyFilmDepth : depth * length(vec3(tyAcross(uv), 1.0));
}

// The ray of the froxel that this fragment stands for. Slices are stacked up the target.
TyRay tyRay() {
  TyRay ray;
  ray.slice = floor(gl_FragCoord.y / tyFroxels.y);
  ray.uv = gl_FragCoord.xy / tyFroxels.xy - vec2(0.0, ray.slice);
  vec2 across = tyAcross(ray.uv);
  ray.origin = (tyWorldFromView * vec4(tyOrthographic ? vec3(across, -tyFilmDepth) : vec3(0.0), 1.0)).xyz;
  ray.direction = normalize(mat3(tyWorldFromView) * vec3(tyOrthographic ? vec2(0.0) : across, -1.0));
  ray.surface = tySurfaceAt(ray.uv);
  float stride = tyProgress(ray.surface) / tyFroxels.z;
  ray.near = tyDistance(ray.slice * stride);
  float end = clamp(ray.surface, tySpacing.x, tySpacing.z);
  ray.far = ray.slice + 1.5 > tyFroxels.z ? end : tyDistance((ray.slice + 1.0) * stride);
  return ray;
}

// A fixed offset in [0, 1) for this column. Any 3 x 3 columns cover that range evenly (interleaved gradient noise).
float tyJitter() {
  return fract(52.9829189 * fract(dot(mod(gl_FragCoord.xy, tyFroxels.xy), vec2(0.06711056, 0.00583715))));
}
