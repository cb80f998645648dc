uniform sampler2D picture;
in vec3 direction;

void main() {
  vec2 angles = vec2(atan(direction.x, -direction.z), atan(length(direction.xz), direction.y));
  gl_FragColor = vec4(textureLod(picture, vec2(0.5, 0.0) + angles / radians(vec2(360.0, 180.0)), 0.0).rgb, 1.0);
}
