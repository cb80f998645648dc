// Statements that end the vertex shader of three's depth material.
// Some rasterisers lose a triangle that has a corner exactly level with the eye, where w is 0.
if (projectionMatrix[2].w != 0.0 && abs(mvPosition.z) < 1e-5 * length(mvPosition.xy)) {
  mvPosition.z = 1e-5 * length(mvPosition.xy);
  gl_Position = projectionMatrix * mvPosition;
}
tyPlace = mvPosition.xyz;
