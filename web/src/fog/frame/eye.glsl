#include "./spacing.glsl"

uniform highp sampler2D tySceneDepth;
uniform mat4 tyWorldFromView;
uniform mat4 tyViewFromClip;
// x, y: the scale and offset from a stored depth to clip space. z: log2(far + 1) if depth is logarithmic, else 0.
uniform vec3 tyDepthCode;
// A plane in world space before which there is no fog, or zero.
uniform vec4 tyMirror;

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

// Metres along the ray through `uv` to the nearest opaque surface, or TY_FAR.
float tySurfaceAt(vec2 uv) {
  float stored = textureLod(tySceneDepth, uv, 0.0).r;
  float clip = stored * tyDepthCode.x + tyDepthCode.y;
  vec4 view = tyViewFromClip * vec4(2.0 * uv - 1.0, clip, 1.0);
  float depth = tyDepthCode.z > 0.0 ? exp2(stored * tyDepthCode.z) - 1.0 : -view.z / view.w;
  // Only a reversed buffer, which has no offset, is cleared to 0.
  return stored == -tyDepthCode.y ? TY_FAR : tyAlong(uv, depth);
}

// The ray of the froxel that this fragment stands for. Slices are stacked up the target.
TyRay tyRay() {
  TyRay ray;
  ray.slice = floor(gl_FragCoord.y / tyFroxels.y);
  ray.uv = gl_FragCoord.xy / tyFroxels.xy - vec2(0.0, ray.slice);
  vec2 across = tyAcross(ray.uv);
  ray.origin = (tyWorldFromView * vec4(tyOrthographic ? vec3(across, -tyFilm.x) : vec3(0), 1.0)).xyz;
  ray.direction = normalize(mat3(tyWorldFromView) * vec3(tyOrthographic ? vec2(0) : across, -1.0));
  ray.surface = tySurfaceAt(ray.uv);
  float stride = tyProgress(ray.surface) / tyFroxels.z;
  ray.near = tyDistance(ray.slice * stride);
  float end = clamp(ray.surface, tySpacing.x, tySpacing.z);
  ray.far = ray.slice + 1.5 > tyFroxels.z ? end : tyDistance((ray.slice + 1.0) * stride);
  float glass = clamp(-dot(tyMirror, vec4(ray.origin, 1.0)) / max(dot(tyMirror.xyz, ray.direction), 1e-12), 0.0, ray.far);
  ray.near = max(ray.near, glass);
  return ray;
}

// A fixed offset in [0, 1) for this column.
float tyJitter() {
  return tyNoise(mod(gl_FragCoord.xy, tyFroxels.xy));
}
