// One triangle over the whole view, behind everything.
out vec3 vDirection;

void main() {
  vec2 across = (position.xy + projectionMatrix[2].xy) / vec2(projectionMatrix[0].x, projectionMatrix[1].y);
  vDirection = vec3(projectionMatrix[2].w == 0.0 ? vec2(0) : across, -1) * mat3(viewMatrix);
#ifdef USE_REVERSED_DEPTH_BUFFER
  gl_Position = vec4(position.xy, 0, 1);
#else
  gl_Position = vec4(position.xy, 1, 1);
#endif
}
