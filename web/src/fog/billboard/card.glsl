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
  // Seen at a slant, a ray stays longer in a beam. End-on a card would be a sliver, so it fades.
  float gain = tyPhase(cardTint.w, cosine) / sine * smoothstep(0.1, 0.35, sine), thickness = radius / sine;
  float closeness = reach * sine / radius;
  if (cardFacing.w > 0.0) {
    // A ray past a lamp meets its light at all angles evenly. Most of that light is near the lamp.
    gain = 0.0;
    for (int node = 0; node < 4; node++) gain += tyWeights[node] * tyPhase(cardTint.w, cos(3.1415927 * tyNodes[node]));
    thickness = radius * max(length(place), 0.01);
    closeness = 4.0 * reach * slant / radius;
    place = sign(place) * sqrt(abs(place));
  }
  float level = textureLod(tyCardPictures, vec3(0.5 + 0.5 * place, cardSide.w / float(textureSize(tyCardPictures, 0).z)), 0.0).r;
  // The card's fog has depth, and only the part within this froxel counts: so it is soft where it meets a surface.
  vec2 before = smoothstep(-thickness, thickness, vec2(ray.near, ray.far) - reach);
  gain *= (before.y - before.x) * smoothstep(0.2, 1.2, closeness) * tyCardStrength * level * level / radius;
  tyWrite(cardTint.rgb * gain * exp(-tyFogDepth(ray.origin, ray.direction, min(reach, ray.far))), vec3(0));
}
