// The light that one volume adds to a froxel: integrated between where the ray enters and leaves it, cut at the scene.
#include "../frame/froxel.glsl"
#include "../medium/medium.glsl"
#include "../lights/lights.glsl"
#include "../baked/baked.glsl"
#include "./sweep.glsl"
#include "./depths.glsl"

// As hull.glsl's inputs. `ownAmbient` includes the emission.
flat in vec4 ownX, ownY, ownZ, ownExtinction, ownScattering, ownAmbient, ownDirected, ownFrom;
// The lights that this volume scatters itself, as places in the table of lights.
uniform highp sampler2D liveLights;
uniform int liveSuns, liveCount;
// The share of a lamp's sweep that four nodes cover.
uniform float panel;

TyLight liveLight(int index) {
  return tyLightAt(int(texelFetch(liveLights, ivec2(0, index), 0).r));
}

// The optical depth that stands for the fading of directed light, which may brighten toward where it comes from.
vec4 fading(TyRay ray, vec4 at) {
  float first = dot(ray.origin - vec3(ownX.w, ownY.w, ownZ.w), ownFrom.xyz);
  return max(ownAmbient.w * (first + dot(ray.direction, ownFrom.xyz) * at), -8.0);
}

vec3 fromSource(TyRay ray, TySpan span, vec2 inside) {
  Sweep sweep = sweepOf(ray, ownFrom.xyz, ownDirected.w, inside);
  vec4 metres, at = sweepAt(sweep, tyNodes, metres), past = at - sweep.foot;
  vec4 squared = past * past + sweep.gap * sweep.gap, away = sqrt(squared);
  vec4 cosine = -past / away;
  float g = ownDirected.w;
  vec4 phase = vec4(tyPhase(g, cosine.x), tyPhase(g, cosine.y), tyPhase(g, cosine.z), tyPhase(g, cosine.w));
  vec4 weights = tyWeights * metres * phase * tyProfile(span, at) / squared;
  return ownDirected.rgb * ((weights * exp(-ownAmbient.w * away)) * clearAt(ray, at));
}

// Per unit of scattering.
vec3 fromLamp(TyRay ray, TySpan span, vec2 inside, TyLight lamp) {
  vec3 sum = vec3(0), toLight;
  inside = tyClipToLight(lamp, ray.origin, ray.direction, inside);
  if (inside.x >= inside.y) return sum;
  Sweep sweep = sweepOf(ray, lamp.position, ownScattering.w, inside);
  for (float first = 0.0; first < 0.99; first += panel) {
    vec4 metres, at = sweepAt(sweep, first + panel * tyNodes, metres);
    vec4 weights = panel * tyWeights * metres * tyProfile(span, at);
    mat4x3 depths = transpose(depthsAt(ray, 0.0, at, toLight));
    for (int node = 0; node < 4; node++) {
      float away;
      vec3 point = ray.origin + ray.direction * at[node], light = tyIlluminance(lamp, point, toLight, away);
      light *= exp(-depths[node] - tyFogDepth(point, toLight, away));
      sum += weights[node] * tyPhase(ownScattering.w, dot(toLight, ray.direction)) * light;
    }
  }
  return sum;
}

// Stretch by stretch, a volume's column times the mean transmittance is exactly the light that it stops.
vec3 fromDense(TyRay ray, TySpan span, vec2 inside, vec3 directed) {
  vec4 ends = stretchEnds(span, inside, dot(ownExtinction.rgb, vec3(1.0 / 3.0))), starts = vec4(inside.x, ends.xyz);
  vec4 columns = columnsOf(span, starts, ends), fadedFirst = fading(ray, starts), fadedLast = fading(ray, ends);
  vec3 before, sum = vec3(0);
  mat4x3 last = transpose(depthsAt(ray, inside.x, ends, before)), first = mat4x3(before, last[0], last[1], last[2]);
  for (int part = 0; part < 4; part++) {
    vec3 around = ownAmbient.rgb;
#ifndef FITTED
    // About the middle of the light that gets out of the stretch.
    float middle = 1.0 / (1.0 + length(vec2(1, last[part].g - first[part].g)));
    vec3 point = ray.origin + ray.direction * mix(starts[part], ends[part], middle);
    around += ownScattering.rgb * tyAmbientInscatter(ray.direction, ownScattering.w);
#ifdef BOUNCED
    around += ownScattering.rgb * tyBakedInscatter(point, ray.direction, ownScattering.w);
#endif
#endif
    sum += columns[part] * around * meanClear(first[part], last[part]);
#if defined FITTED && !defined SOURCE
    sum += columns[part] * directed * meanClear(first[part] + fadedFirst[part], last[part] + fadedLast[part]);
#endif
  }
#ifdef LIVE
  for (int index = 0; index < liveSuns; index++) {
    TyLight sun = liveLight(index);
    vec3 light = ownScattering.rgb * sun.color * tyPhase(ownScattering.w, -dot(sun.axis, ray.direction));
    vec3 shade = tyFogDepth(ray.origin + ray.direction * inside.x, -sun.axis, 1e9);
    for (int part = 0; part < 4; part++) {
      vec3 nextShade = tyFogDepth(ray.origin + ray.direction * ends[part], -sun.axis, 1e9);
      sum += columns[part] * light * meanClear(first[part] + shade, last[part] + nextShade);
      shade = nextShade;
    }
  }
  for (int index = liveSuns; index < liveCount; index++) sum += ownScattering.rgb * fromLamp(ray, span, inside, liveLight(index));
#endif
  return sum;
}

void main() {
  TyRay ray = tyRay();
  TySpan span = tySpanOf(ownX, ownY, ownZ, ownExtinction.w, KINDS, ray.origin, ray.direction);
  vec2 inside = tyInterval(span, ray.near, ray.far);
  if (inside.x >= inside.y) discard;
  vec3 directed = ownDirected.rgb * tyPhase(ownDirected.w, -dot(ownFrom.xyz, ray.direction)), light = vec3(0), depth = light;
#ifdef DENSE
  depth = ownExtinction.rgb * tyColumn(span, inside.x, inside.y);
  light = fromDense(ray, span, inside, directed);
#else
  vec4 at = mix(vec4(inside.x), vec4(inside.y), tyNodes), weights = (inside.y - inside.x) * tyWeights * tyProfile(span, at);
  mat3x4 clear = clearAt(ray, at);
#ifdef AMBIENT
  light = ownAmbient.rgb * (weights * clear);
#endif
#ifndef SOURCE
  light += directed * ((weights * exp(-fading(ray, at))) * clear);
#endif
#endif
#ifdef SOURCE
  light += fromSource(ray, span, inside);
#endif
  tyWrite(light, depth);
}
