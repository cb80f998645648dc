// Ends the fragment shader of three's depth material, to draw a caster into a tile.
#include "depth.glsl"

// A texel's width: a sun's in metres, and a lamp's for each metre of distance. A sun's scale of depth.
// 1 if depth is reversed.
uniform vec4 tyTile;
// What a pane lets through, and its index of refraction.
uniform vec4 tyPane;
// The share of it that is see-through; 1/2 if it is one face of a solid, or 1; for a ball, the power of the cosine
// by which it gathers light toward the middle of its shadow.
uniform vec3 tyGlass;
varying vec3 tyPlace;

void tyCast(vec4 surface) {
  float distance = -tyPlace.z, most = 16.0 * (tyTile.x + tyTile.y * distance);
#ifdef TY_PANE
  vec3 normal = normalize(cross(normalize(dFdx(tyPlace)), normalize(dFdy(tyPlace))));
  float cosine = clamp(abs(tyTile.z > 0.0 ? normal.z : dot(normal, normalize(tyPlace))), 1e-3, 1.0);
  // Fresnel's equations, then all the reflections between two faces.
  float inside = sqrt(max(tyPane.w * tyPane.w - 1.0 + cosine * cosine, 0.0));
  vec2 outside = cosine * vec2(1, tyPane.w * tyPane.w), amplitude = (outside - inside) / (outside + inside);
  float face = 0.5 * dot(amplitude, amplitude);
  float gathered = mix(1.0, (1.0 + 0.5 * tyGlass.z) * pow(cosine, tyGlass.z), 0.92);
  vec3 passed = pow(tyPane.rgb * surface.rgb * (tyGlass.x * gathered * (1.0 - face) / (1.0 + face)) + 1e-9, tyGlass.yyy);
  gl_FragColor = vec4(mix(vec3(1), passed, surface.a), tyShadowDepth(distance, tyTile.z > 0.0, tyTile.z));
  // A pane counts behind its own frame too, or its shadow would have a white fringe.
  distance -= most;
#else
  distance -= min(0.5 * fwidth(distance), most);
#endif
  gl_FragDepth = abs(tyTile.w - tyShadowDepth(distance, tyTile.z > 0.0, tyTile.z));
}
