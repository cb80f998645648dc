// The `froxel` technique for analytic fog. Each volume's stretch of a froxel is integrated on its own, so edges are
// exact, and each light gets samples placed where it shines. See docs/real-time.md.
// Loops test at their end: a software rasteriser runs the body of any other once more than it needs to.
#include "./stretch.glsl"
#include "./lamps.glsl"
#include "../voxel/shadow.glsl"
#include "../baked/baked.glsl"

uniform float tyGlowSamples;

// The nits, for each metre and unit of scattering, that reach the froxel's near face from fog `along` the ray.
vec3 scattered(TyRay ray, Stretch stretch, TyLight light, float along) {
  vec3 p = ray.origin + along * ray.direction, toLight;
  float distance;
  // Within a texel of a thin wall, a shadow map cannot tell its two sides apart.
  vec3 unshadowed = tyShadow(light, ray.origin + min(along, 0.98 * ray.surface) * ray.direction, vec3(0));
  vec3 lux = tyIlluminance(light, p, toLight, distance) * unshadowed * tyGridShadow(p, toLight, distance);
  return lux * tyPhase(stretch.scattering.w, dot(toLight, ray.direction)) * seenAt(ray, stretch, along, tyFogDepth(p, toLight, distance));
}

// Emission, and the light that comes from all round. Both vary slowly, so a few samples find their mean.
vec3 glow(TyRay ray, Stretch stretch, vec3 emission, float jitter) {
  vec3 light = vec3(0), total = vec3(1e-30);
  float index = jitter;
  do {
    vec2 at = byOpacity(stretch, index / tyGlowSamples);
    vec3 p = ray.origin + at.x * ray.direction;
#ifdef BAKED
    vec3 around = tyBakedInscatter(p, ray.direction, stretch.scattering.w);
#else
    vec3 around = tyAmbientInscatter(ray.direction, stretch.scattering.w);
#endif
    vec3 weight = seenAt(ray, stretch, at.x, vec3(0)) * at.y;
    light += weight * (emission + stretch.scattering.rgb * around);
    total += weight;
  } while (++index < tyGlowSamples);
#ifdef ONE_VOLUME
  // The weights' exact sum is known, which leaves no noise in even light.
  return light / total * stretch.column * tyMeanClear(stretch.extinction * stretch.column);
#else
  return light / tyGlowSamples;
#endif
}

vec3 sunlight(TyRay ray, Stretch stretch, TyLight sun, float samples, float jitter) {
  vec3 light = vec3(0);
  sun.kind = TY_SUN;
  float index = jitter;
  do {
    vec2 at = byOpacity(stretch, index / samples);
    light += at.y * scattered(ray, stretch, sun, at.x);
  } while (++index < samples);
  return light / samples;
}

// With the lamp `gap` off the ray, a point `s` past the nearest one scatters through an angle whose half has the
// tangent x = (r + s) / gap, and then s = gap (x - 1/x) / 2. Samples even in atan(k x) cancel the inverse square, as
// equiangular ones do, and with k^2 = (1 + g) / (1 - g) much of the phase function too. They are drawn along the chord
// between the ends' unit vectors (1, k x), which needs no trigonometry.
vec3 lamplight(TyRay ray, Stretch stretch, vec2 ends, TyLight lamp, float samples, float jitter) {
  ends = tyClipToLight(lamp, ray.origin, ray.direction, ends);
  if (ends.x >= ends.y) return vec3(0);
  float nearest = dot(lamp.position - ray.origin, ray.direction);
  vec2 past = ends - nearest;
  // A ray that only points at the lamp may be taken to miss it by a little, which keeps the tangents in range.
  float gap = max(distance(ray.origin + nearest * ray.direction, lamp.position), max(1e-3, 0.01 * max(past.x, -past.y)));
  vec2 tangents = (sqrt(past * past + gap * gap) + abs(past)) / gap;
  float g = stretch.scattering.w, k = sqrt((1.0 + g) / (1.0 - g));
  tangents = k * mix(tangents, 1.0 / tangents, lessThan(past, vec2(0)));
  vec2 first = normalize(vec2(1, tangents.x)), last = normalize(vec2(1, tangents.y));
  vec3 light = vec3(0);
  float index = jitter;
  do {
    vec2 chord = mix(first, last, index / samples);
    float x = chord.y / (k * chord.x), distance = clamp(nearest + 0.5 * gap * (x - 1.0 / x), ends.x, ends.y);
    float metres = (1.0 + 1.0 / (x * x)) / (chord.x * chord.x);
    light += metres * scattered(ray, stretch, lamp, distance);
  } while (++index < samples);
  return light * (0.5 * gap * first.x * last.x * (tangents.y - tangents.x) / (k * samples));
}

void main() {
  TyRay ray = tyRay();
  float jitter = fract(tyJitter() + 0.618034 * ray.slice), samples;
  vec3 light = vec3(0), depth = vec3(0);
  int volume = 0;
  do {
    Stretch stretch;
    stretch.span = tyFindSpan(volume, ray.origin, ray.direction, stretch.extinction);
    stretch.ends = tyInterval(stretch.span, ray.near, ray.far);
    stretch.column = tyColumn(stretch.span, stretch.ends.x, stretch.ends.y);
    if (stretch.column <= 0.0) continue;
    vec3 extinction = stretch.extinction;
    vec3 present = mix(extinction, vec3(1e30), equal(extinction, vec3(0)));
    stretch.thinnest = min(present.r, min(present.g, present.b));
    stretch.meanClear = tyMeanDecay(stretch.thinnest * stretch.column);
    stretch.scattering = tyVolumeTexel(volume, tyScatteringTexel);
    depth += extinction * stretch.column;
    light += glow(ray, stretch, tyVolumeTexel(volume, tyEmissionTexel).rgb, jitter);

    vec3 direct = vec3(0);
    int place = 0;
#ifdef SUNS
    do {
      TyLight sun = listedLight(place, samples);
      direct += sunlight(ray, stretch, sun, samples, jitter);
    } while (++place < tyListedSuns);
#endif
#ifdef LAMPS
    float visible = min(0.9999 * stretch.column, OPAQUE_DEPTH / stretch.thinnest);
    vec2 ends = vec2(distanceAt(stretch, 1e-5 * visible), distanceAt(stretch, visible));
    if (place < tyListedCount) do {
      TyLight lamp = listedLight(place, samples);
      direct += lamplight(ray, stretch, ends, lamp, samples, fract(jitter + 0.618034 * float(place)));
    } while (++place < tyListedCount);
#endif
    light += stretch.scattering.rgb * direct;
  } while (++volume < tyDenseCount);
  tyWriteNoisy(ray, light, depth);
}
