// What gloss, mirrors and glass show. The best at hand is used: a mirrored view of the scene (mirrors.ts), then a
// view all round from nearby (probes.ts), then the baked light.
#include "../../fog/baked/baked.glsl"
#include "finish.glsl"
#include "output.glsl"

#ifdef PROBED
uniform highp samplerCube probe;
// Its centre, and its texels along a side; 0 if there is no probe.
uniform vec4 probePlace;
// Takes the object to a unit ball, as nearly as it can.
uniform mat4 ballFromWorld;
#endif
#ifdef MIRRORED
uniform highp sampler2D mirror;
uniform mat4 mirrorFromWorld;
uniform vec4 mirrorPlane;
// Its texels in a radian, which is 0 if there is no mirror, and how far off its plane a surface may lie.
uniform vec2 mirrorScale;
#endif
// 0 where a path may scatter only once.
uniform float bounces;

// How much of a lobe's reflection comes from pictures, which show rect lights too.
float pictured = 0.0;

#ifdef PROBED
vec3 fromProbe(vec3 origin, vec3 direction, float width) {
  // Twice: find how far off the things are that lie this way, and aim where the ray reaches that distance.
  vec3 offset = origin - probePlace.xyz, aim = direction;
  float along = dot(offset, direction), aside = dot(offset, offset) - along * along, finest = log2(probePlace.w);
  for (int guess = 0; guess < 2; guess++) {
    float nearness = textureLod(probe, aim, finest - 4.0).a;
    aim = offset * nearness + direction * max(sqrt(max(1.0 - aside * nearness * nearness, 0.0)) - along * nearness, 0.1);
  }
  return textureLod(probe, aim, min(finest + log2(width + 1e-6), finest - 1.0)).rgb / gain;
}
#endif

#ifdef MIRRORED
vec4 inMirror(vec3 point, float level) {
  vec4 clip = mirrorFromWorld * vec4(point, 1);
  return textureLod(mirror, 0.5 + 0.5 * clip.xy / clip.w, level);
}

// A lobe that is seen at a slant is a streak, long toward the eye. It narrows to nothing where things touch the floor.
vec3 fromMirror(Point point, vec3 direction, float rough) {
  vec3 normal = mirrorPlane.xyz, onward = reflect(direction, normal);
  float away = length(vFromEye), width = 2.0 * rough * rough, cosine = abs(dot(onward, normal));
  float level = log2(mirrorScale.x * width + 1e-6);
  // A blurred distance alone would take in what lies behind a wall, and let that shine along its foot.
  vec2 gaps = 1.0 - away * vec2(inMirror(point.position, level - 1.0).a, inMirror(point.position, 0.0).a);
  float beyond = clamp(min(gaps.x, 1.5 * gaps.y), 0.02, 1.0);
  vec3 centre = point.position + beyond * away * (onward + point.toEye);
  vec3 steeper = unit(onward * dot(onward, normal) - normal) * (away * beyond), sum = vec3(0);
  level += log2(beyond * max(cosine, 0.4));
  for (float tap = -3.0; tap < 4.0; tap++) {
    // Even shares of the lobe, which has long tails. Facets that would send the ray into the floor are hidden.
    float rise = length(vec2(cosine + width * tap * (0.3 + 0.04 * tap * tap), width)) - cosine;
    sum += inMirror(centre + steeper * rise, level + 0.3 * abs(tap)).rgb / 7.0;
  }
  return sum / gain;
}
#endif

vec3 seenFrom(vec3 origin, vec3 direction, float rough, vec3 clearance) {
  vec3 light = tyBakedRadiance(origin + clearance, direction);
#ifdef PROBED
  pictured = probePlace.w > 0.0 ? 1.0 - smoothstep(0.35, 0.6, rough) : 0.0;
  // A curved mirror squeezes many texels into a pixel.
  float width = max(2.0 * rough * rough, 0.4 * length(fwidth(direction)));
  if (pictured > 0.0) {
    vec3 seen = fromProbe(origin, direction, width);
    // A probe that stands far off may be in the sun while this is in a cellar. The baked light knows.
    float far = smoothstep(1.0, 4.0, distance(origin, probePlace.xyz) * textureLod(probe, direction, 16.0).a);
    float there = dot(textureLod(probe, direction, 16.0).rgb, vec3(1)) / gain;
    if (tyBakedScale.x > 0.0) seen *= mix(1.0, min(2.0 * dot(light, vec3(1)) / (there + 1e-20), 1.0), far);
    light = mix(light, seen, pictured);
  }
#endif
  return light;
}

vec3 reflected(Point point, vec3 normal, Facets lobe) {
  vec3 direction = reflect(-point.toEye, normal);
  // A rough lobe leans toward the normal.
  vec3 leaning = unit(mix(direction, normal, lobe.roughness * lobe.roughness));
  vec3 light = seenFrom(point.position, leaning, lobe.roughness, point.face * (0.002 * length(vFromEye)));
#ifdef MIRRORED
  float offPlane = abs(dot(mirrorPlane, vec4(point.position, 1)));
  float share = smoothstep(0.9, 0.98, dot(point.face, mirrorPlane.xyz)) * (1.0 - smoothstep(0.4, 0.6, lobe.roughness));
  if (mirrorScale.x * share > 0.0 && offPlane < mirrorScale.y) {
    light = mix(light, fromMirror(point, direction, lobe.roughness), share);
    pictured = max(pictured, share);
  }
#endif
  return light * lobe.albedo;
}

#ifdef REFRACTS
// What is seen through frosted glass, or through a solid, which is taken to end where its ball does.
vec3 refracted(Point point, Layers shares) {
  vec3 origin = point.position, direction = -point.toEye, clear = vec3(bounces);
#ifdef SOLID
  direction = refract(direction, shares.normal, 1.0 / ior);
  vec3 inBall = (ballFromWorld * vec4(origin, 1)).xyz, pace = mat3(ballFromWorld) * direction;
  float chord = max(-2.0 * dot(inBall, pace) / dot(pace, pace), 0.0);
  vec3 inward = -unit((inBall + chord * pace) * mat3(ballFromWorld));
  origin += chord * direction;
  clear *= exp(-absorption * chord);
  // Light that would be trapped leaves along the surface.
  float cosine = dot(direction, inward);
  vec3 along = ior * (direction - inward * cosine);
  direction = unit(along - inward * sqrt(max(1.0 - dot(along, along), 0.0)));
#endif
  return seenFrom(origin, direction, 0.7 * shares.gloss.roughness, direction * (0.002 * length(vFromEye))) * clear;
}
#endif
