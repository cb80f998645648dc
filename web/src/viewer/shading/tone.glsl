// Nits to the sRGB of a screen, as `image.tone.developed` takes them there.

// Exposure times white balance.
uniform mat3 tyExposedFromNits;

vec3 tyToneCurve(vec3 exposed) {
  const float crosstalk = 0.06, grey = 0.18, leak = crosstalk * sqrt(crosstalk);
  vec3 third = vec3(1.0 / 3.0), mixed = mix(exposed, vec3(dot(exposed, third)), crosstalk) / grey;
  vec3 raised = mixed * sqrt(mixed), toned = raised / (raised + (1.0 / grey - 1.0));
  return clamp((toned - leak * dot(toned, third)) / (1.0 - leak), 0.0, 1.0);
}

vec3 tyExposed(vec3 nits) {
  return clamp(tyExposedFromNits * nits, 0.0, 1e6);
}

// `unlit` colours are laid over the picture as they are. Dithered by interleaved gradient noise.
vec3 tyDevelop(vec3 nits, vec3 unlit) {
  vec3 toned = mix(tyToneCurve(tyExposed(nits)), vec3(1), min(unlit, 1.0));
  vec3 encoded = mix(1.055 * pow(toned, vec3(1.0 / 2.4)) - 0.055, 12.92 * toned, step(toned, vec3(0.0031308)));
  float chance = fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))));
  return encoded + (chance - 0.5) / 255.0;
}
