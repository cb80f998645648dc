#include <common>
#include <logdepthbuf_pars_vertex>

// With multisampling, a pixel's centre may lie beyond its triangle, and so beyond the wall that the triangle meets.
centroid out vec3 vPoint;
out vec3 vFromEye;
#ifdef SMOOTH
centroid out vec3 vNormal;
#endif
#ifdef TANGENTS
in vec4 tangent;
out vec4 vTangent;
#endif
#ifdef TEXTURED
out vec4 vUv;
#endif
#ifdef SECOND_UV
in vec2 uv1;
#endif
#ifdef COLORED
in vec4 color;
centroid out vec4 vColor;
#endif

void main() {
  mat4 worldFromMesh = modelMatrix;
#ifdef USE_INSTANCING
  worldFromMesh *= instanceMatrix;
#endif
  vPoint = (worldFromMesh * vec4(position, 1)).xyz;
  vec4 seen = modelViewMatrix * vec4(position, 1);
#ifdef USE_INSTANCING
  seen = modelViewMatrix * (instanceMatrix * vec4(position, 1));
#endif
  // Some rasterisers lose a triangle that has a corner exactly level with the eye, where w is 0.
  float least = isOrthographic ? 0.0 : 1e-4 * length(seen.xy), nudge = abs(seen.z) < least ? least - seen.z : 0.0;
  seen.z += nudge;
  vPoint += vec3(0, 0, nudge) * mat3(viewMatrix);
  vFromEye = vPoint - cameraPosition;
  gl_Position = projectionMatrix * seen;
  mat3 linear = mat3(worldFromMesh);
  mat3 cofactors = mat3(cross(linear[1], linear[2]), cross(linear[2], linear[0]), cross(linear[0], linear[1]));
  float handedness = sign(dot(linear[0], cofactors[0]));
#ifdef SMOOTH
  vNormal = normalize(cofactors * normal) * handedness;
#endif
#ifdef TANGENTS
  vTangent = vec4(normalize(linear * tangent.xyz), tangent.w * handedness);
#endif
#ifdef SECOND_UV
  vUv = vec4(uv, uv1);
#elif defined(TEXTURED)
  vUv = vec4(uv, 0, 0);
#endif
#ifdef COLORED
  vColor = color;
#endif
  #include <logdepthbuf_vertex>
}
