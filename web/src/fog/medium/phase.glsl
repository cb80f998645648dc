// Henyey and Greenstein's phase function, per steradian. The cosine is between the directions of travel.
float tyPhase(float anisotropy, float cosine) {
  float spread = max(1.0 + anisotropy * (anisotropy - 2.0 * cosine), 1e-7);
  return (1.0 - anisotropy * anisotropy) * 0.0795774715 / (spread * sqrt(spread));
}
