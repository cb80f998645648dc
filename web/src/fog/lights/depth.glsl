// How the atlas stores a distance along a tile's axis: evenly for a sun, and for a lamp by its logarithm, which
// is as fine at 10 cm as at 1 km.
float tyShadowDepth(float distance, bool sun, float sunScale) {
  return clamp(sun ? distance * sunScale : log2(max(distance, 1e-6)) / 40.0 + 0.5, 1e-6, 0.999999);
}
