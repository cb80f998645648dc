// Places a mesh around one volume, and hands its row of the medium's table and its light to the fragments.

in vec4 placeX, placeY, placeZ, extinctionAndForm, scatteringAndAnisotropy, ambientAndFade, directedAndAnisotropy, lightFrom;
flat out vec4 ownX, ownY, ownZ, ownExtinction, ownScattering, ownAmbient, ownDirected, ownFrom;

void main() {
  ownX = placeX;
  ownY = placeY;
  ownZ = placeZ;
  ownExtinction = extinctionAndForm;
  ownScattering = scatteringAndAnisotropy;
  ownAmbient = ambientAndFade;
  ownDirected = directedAndAnisotropy;
  ownFrom = lightFrom;
#ifdef BOUNDED
  mat3 worldFromLocal = inverse(transpose(mat3(placeX.xyz, placeY.xyz, placeZ.xyz)));
  // A mirrored mesh would show its other faces.
  vec3 corner = position * vec3(sign(determinant(worldFromLocal)), 1, 1);
  gl_Position = projectionMatrix * viewMatrix * vec4(worldFromLocal * corner + vec3(placeX.w, placeY.w, placeZ.w), 1);
  // The near and far planes must not cut it.
  gl_Position.z = 0.5 * gl_Position.w;
#else
  gl_Position = vec4(position.yx, 0.5, 1);
#endif
}
