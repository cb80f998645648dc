// Turns a card about its axis to face the eye. A halo is tilted toward the eye as well.
#include "../frame/spacing.glsl"

// Its start and its end, each with the radius there; `across`, with 1 for a halo; its colour and anisotropy.
in mat4 card;
uniform float tyCardSides;
flat out vec4 cardStart, cardAlong, cardSide, cardTint, cardFacing;

void main() {
  vec4 start = card[0], end = card[1], across = card[2];
  vec3 along = end.xyz - start.xyz, axis = normalize(along), middle = start.xyz + 0.5 * along;
  vec3 toEye = tyOrthographic ? transpose(mat3(viewMatrix))[2] : cameraPosition - middle;
  vec3 side = normalize(cross(axis, toEye) + 1e-6 * across.xyz);
  if (across.w > 0.0) along = normalize(cross(toEye, side)) * length(along);
  cardFacing = vec4(cross(side, normalize(along)), across.w);
  cardStart = vec4(middle - 0.5 * along, start.w);
  cardAlong = vec4(along, end.w);
  cardTint = card[3];
  // The pictures span half a turn. From the other half, they are seen mirrored.
  float halfTurns = atan(dot(side, cross(axis, across.xyz)), dot(side, across.xyz)) / 3.1415927;
  if (halfTurns < 0.0) side = -side, halfTurns += 1.0;
  cardSide = vec4(side, float(gl_InstanceID) * tyCardSides + 0.5 + halfTurns * (tyCardSides - 1.0));
  vec3 corner = cardStart.xyz + along * position.y + side * position.x * mix(start.w, end.w, position.y);
  gl_Position = projectionMatrix * viewMatrix * vec4(corner, 1);
  // The fog's own span cuts it off, not the camera's planes.
  gl_Position.z = 0.0;
}
