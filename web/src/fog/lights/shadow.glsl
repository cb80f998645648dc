// Looks a light's shadow up in the atlas. tiles.ts lays the tiles out, and caster.glsl draws them.
#include "lights.glsl"
#include "depth.glsl"

uniform highp sampler2DShadow tyShadowAtlas;
// What panes let through, and the depth of the first of them.
uniform highp sampler2D tyShadowTint;
// A texel's width and height; 1 if depth is reversed; 1 if there are panes.
uniform vec4 tyShadowLayout;

// The texels that a filter reaches, plus the half that casters are stored nearer by.
#ifdef TY_SMOOTH_SHADOWS
const float tyShadowClearance = 1.65;
#else
const float tyShadowClearance = 1.5;
#endif

// Not textureLod: Direct3D takes gradients for that, and so must unroll every loop around it.
float tyShadowTap(vec3 probe) {
  return textureGrad(tyShadowAtlas, probe, vec2(0), vec2(0));
}

// The share of a light that reaches a point. Give a surface's true normal, on the lit side, or zero in fog.
vec3 tyShadow(TyLight light, vec3 point, vec3 normal) {
  // The corner of the light's first tile and a tile's side, in texels. Then its zoom; a cube's is known, so it has
  // its shadow's strength there, negated, and needs no other field.
  vec4 tile = tyLightField(light.index, 4);
  if (tile.z == 0.0) return vec3(1);
  vec3 offset = point - light.position, across = vec3(1, 0, 0), ahead = light.axis;
  vec2 cell = vec2(0), centre = cell;
  float zoom = 1.0 - 6.0 / tile.z, sunScale = 0.0, strength = -tile.w;
  if (tyLightIs(light, TY_SUN) || !tyLightIs(light, TY_POINT) && tile.w > 0.0) {
    vec4 frame = tyLightField(light.index, 5);
    across = frame.xyz;
    strength = frame.w;
    zoom = tile.w;
  } else {
    // A cube: the axis picks the column, and its sign the row.
    vec3 size = abs(offset), face = step(size.yzx, size) * step(size.zxy, size);
    face *= vec3(1, 1.0 - face.x, 1.0 - max(face.x, face.y));
    cell = vec2(face.y + 2.0 * face.z, dot(offset, face) < 0.0);
    ahead = face * (1.0 - 2.0 * cell.y);
    across = face.zxy;
  }
  mat3 frame = mat3(across, cross(across, ahead), ahead);
  vec3 local = offset * frame, tilt = normal * frame;
  if (tyLightIs(light, TY_SUN)) {
    // Finer squares lie about the viewer, each within the one before.
    vec4 reach = tyLightField(light.index, 6);
    vec3 inside = step(vec3(max(abs(local.x), abs(local.y))), reach.xyz);
    vec4 square = tyLightField(light.index, 7 + int(dot(inside, inside)));
    cell = vec2(inside.x - inside.y + inside.z, inside.y);
    centre = square.xy;
    zoom = square.z;
    sunScale = reach.w;
  }
  // Casters are stored as near as they come within their texel, so that light does not pass a thin wall. A surface
  // steps out of its own shadow along its normal, which never takes it through the wall that it meets.
  float texel = 2.0 / (zoom * tile.z) * (tyLightIs(light, TY_SUN) ? 1.0 : local.z);
  local += tilt * (texel * (0.1 + tyShadowClearance * (abs(tilt.x) + abs(tilt.y))) + 1e-5 * abs(local.z));
  vec2 within = (local.xy - centre) * zoom / (tyLightIs(light, TY_SUN) ? 1.0 : max(local.z, 1e-6));
  float edge = 1.0 - 2.0 / tile.z, depth = tyShadowDepth(local.z, tyLightIs(light, TY_SUN), sunScale);
  vec2 place = (tile.xy + (cell + 0.5 + 0.5 * clamp(within, -edge, edge)) * tile.z) * tyShadowLayout.xy;
  vec3 probe = vec3(place, abs(tyShadowLayout.z - depth));
#ifdef TY_SMOOTH_SHADOWS
  vec3 aside = vec3(0.5 * tyShadowLayout.xy, 0), other = aside * vec3(1, -1, 0);
  float open = tyShadowTap(probe + aside) + tyShadowTap(probe - aside);
  open += tyShadowTap(probe + other) + tyShadowTap(probe - other);
  vec3 share = vec3(smoothstep(0.5, 3.5, open));
#else
  vec3 share = vec3(tyShadowTap(probe));
#endif
  if (tyShadowLayout.w > 0.0) {
    vec4 pane = textureLod(tyShadowTint, place, 0.0);
    if (depth > pane.a + 5e-4) share *= pane.rgb;
  }
  return mix(vec3(1), share, strength);
}
