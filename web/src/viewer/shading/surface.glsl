// A surface, lit as the path tracer lights it.
#include <logdepthbuf_pars_fragment>
#include "direct.glsl"
#include "reflection.glsl"

uniform vec3 emission;
// 0 in the reflections of a scene whose paths may scatter only once: those show only what gives light.
uniform float scatters;

vec3 scattered(Point point, Layers shares) {
  vec3 light = directLight(point, shares) + shares.matte * tyBakedIrradiance(point.position, point.normal) / PI;
#ifdef REFRACTS
  light += shares.passed * refracted(point, shares);
#endif
#ifdef COAT
  light += reflected(point, shares.normal, shares.coat);
#endif
#ifdef FINISHED
  light += reflected(point, shares.normal, shares.gloss);
  light += rectGloss(point, shares) * (1.0 - pictured);
#endif
  return light * scatters;
}

void main() {
  #include <logdepthbuf_fragment>
  Point point = describe();
  vec4 color = colorAndCoverage();
  vec3 light = emission * EMISSION_TEXEL.rgb, unlit = vec3(0), hidden = vec3(color.a);
#ifdef UNLIT
  unlit = color.rgb;
#elif defined(PANEL)
  light *= step(0.0, dot(point.toEye, vNormal));
#else
  Layers shares = layers(point, color.rgb);
  light += scattered(point, shares);
#ifdef CLEAR
  // Fog is added to what a pane shows in place of what it hides, as if that were all of the pixel.
  vec3 stopped = max(1.0 - shares.passed, 1e-3);
  light /= stopped;
  hidden *= stopped;
#endif
#endif
  gl_FragColor = vec4(light, 1);
  #include <tonemapping_fragment>
#if defined(UNLIT) && defined(TY_FRAME)
  unlit *= tyTransmittance;
#endif
  light = gl_FragColor.rgb;
#if defined(BLEND) || defined(CLEAR)
  vec3 covered = hidden;
#ifdef CLEAR
  covered = 1.0 - dimming(1.0 - hidden);
#endif
  // A screen blends after the tone curve, so a glint must hide more of what is behind it to be as bright.
  vec3 weight = outputKind == SCREEN ? max(covered, tyToneCurve(tyExposed(light * hidden))) : covered;
  light *= min(hidden / max(weight, 1e-6), 1.0);
  gl_FragColor = vec4(finished(light, unlit, 0.0).rgb * weight, dot(weight, vec3(1.0 / 3.0)));
#ifdef TINTED
  // tint.glsl has dimmed what is behind.
  gl_FragColor.a -= dot(covered, vec3(1.0 / 3.0));
#endif
#else
  gl_FragColor = finished(light, unlit, inversesqrt(dot(vFromEye, vFromEye)));
#endif
}
