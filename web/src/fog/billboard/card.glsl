// The light of the fog that a card stands for, where this column's ray crosses the card.
#include "../frame/froxel.glsl"
#include "../medium/medium.glsl"

uniform highp sampler3D tyCardPictures;
uniform float tyCardStrength;
flat in vec4 cardStart, cardAlong, cardSide, cardTint, cardFacing;

void main() {
  TyRay ray = tyRay();
  float slant = -dot(ray.direction, cardFacing.xyz), reach = dot(ray.origin - cardStart.xyz, cardFacing.xyz) / slant;
  vec3 offset = ray.origin + ray.direction * reach - cardStart.xyz;
  float height = dot(offset, cardAlong.xyz) / dot(cardAlong.xyz, cardAlong.xyz), radius = mix(cardStart.w, cardAlong.w, height);
  vec2 place = vec2(dot(offset, cardSide.xyz) / radius, 2.0 * height - 1.0);
  float cosine = -dot(ray.direction, normalize(cardAlong.xyz)), sine = sqrt(max(1.0 - cosine * cosine, 1e-4));
  // The card's fog has depth, and only the part within this froxel counts: so it is soft where it meets a surface.
  vec2 span = vec2(ray.near, ray.far) - reach, before = smoothstep(-1.0, 1.0, span * sine / radius);
  // Seen at a slant, a ray stays longer in a beam. End-on a card would be a sliver, so it fades.
  float gain = (before.y - before.x) * tyPhase(cardTint.w, cosine) / sine * smoothstep(0.1, 0.35, sine);
  float closeness = reach * sine / radius;
  if (cardFacing.w > 0.0) {
    // A halo's light lies along the ray in even steps of angle, as the lamp sees them.
    before = atan(span / (radius * max(length(place), 1e-3)));
    gain = 0.0;
    for (int node = 0; node < 4; node++) gain += tyWeights[node] * tyPhase(cardTint.w, -sin(mix(before.x, before.y, tyNodes[node])));
    gain *= (before.y - before.x) / 3.1415927;
    closeness = 10.0 * reach * slant / radius;
    place = sign(place) * sqrt(abs(place));
  }
  float level = textureLod(tyCardPictures, vec3(0.5 + 0.5 * place, cardSide.w / float(textureSize(tyCardPictures, 0).z)), 0.0).r;
  gain *= smoothstep(0.2, 1.2, closeness) * tyCardStrength * level * level * level / radius;
  tyWrite(cardTint.rgb * gain * exp(-tyFogDepth(ray.origin, ray.direction, min(reach, ray.far))), vec3(0));
}
