// How all the analytic fog together dims the light from points of a ray.

vec4 columnsOf(TySpan span, vec4 starts, vec4 ends) {
  if (tyIsEven(span)) return max(ends - starts, 0.0);
  return vec4(
    tyColumn(span, starts.x, ends.x), tyColumn(span, starts.y, ends.y),
    tyColumn(span, starts.z, ends.z), tyColumn(span, starts.w, ends.w));
}

// The optical depth from the froxel's near face to four distances, one colour a column; `before` is that to `start`.
mat3x4 depthsAt(TyRay ray, float start, vec4 at, out vec3 before) {
  mat3x4 depths = mat3x4(0);
  before = vec3(0);
  TY_EACH_FOG(volume) {
    vec3 extinction;
    TySpan span = tyFindSpan(volume, ray.origin, ray.direction, extinction);
    vec2 inside = tyInterval(span, ray.near, at.w);
    if (inside.x < inside.y) {
      depths += outerProduct(columnsOf(span, vec4(inside.x), min(at, inside.y)), extinction);
      before += extinction * tyColumn(span, inside.x, min(start, inside.y));
    }
  }
  return depths;
}

// The transmittance to four distances, one colour a column.
mat3x4 clearAt(TyRay ray, vec4 at) {
  vec3 unused;
  mat3x4 depths = depthsAt(ray, 0.0, at, unused);
#ifdef GREY
  return outerProduct(exp(-depths[0]), vec3(1));
#else
  return mat3x4(exp(-depths[0]), exp(-depths[1]), exp(-depths[2]));
#endif
}

// The mean transmittance over a stretch in which the optical depth changes evenly.
vec3 meanClear(vec3 first, vec3 last) {
  return exp(-min(first, last)) * tyMeanClear(abs(last - first));
}

// The ends of four stretches that each scatter about as much light toward the eye.
vec4 stretchEnds(TySpan span, vec2 inside, float extinction) {
  float depth = extinction * tyColumn(span, inside.x, inside.y);
  vec4 shares = vec4(0.25, 0.5, 0.75, 1);
  if (!tyIs(span, tyExponential)) {
    // A soft solid's depth starts as the square of the distance.
    float haste = pow(depth + 1e-9, tyIsEven(span) ? 1.0 : 1.0 - 0.4 * span.softness);
    return inside.x + (inside.y - inside.x) * shares / (1.0 + haste * (1.0 - shares));
  }
  // Height fog may lie anywhere along a ray, so bisect.
  vec4 wanted = -log(1.0 - vec4(0.03, 0.4, 0.8, 0) * depth * tyMeanDecay(depth) * 0.9999), ends = vec4(inside.xxx, inside.y);
  if (depth < 1e-3) wanted = vec4(0.03, 0.4, 0.8, 0) * depth;
  for (int halving = 1; halving < 24; halving++) {
    float stride = (inside.y - inside.x) * exp2(-float(halving));
    for (int end = 0; end < 3; end++) {
      if (extinction * tyColumn(span, inside.x, ends[end] + stride) < wanted[end]) ends[end] += stride;
    }
  }
  return ends;
}
