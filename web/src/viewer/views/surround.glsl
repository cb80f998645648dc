// A box that turns with the head but never moves, so that both eyes see it as infinitely far.

out vec3 direction;

void main() {
  direction = position;
  gl_Position = projectionMatrix * vec4(mat3(viewMatrix) * position, 1.0);
  gl_Position.z = 0.0;
}
