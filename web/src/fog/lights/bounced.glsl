// Statements for three's lit materials, ahead of `lights_fragment_end`. A bake holds the sky's light and all bounces,
// so it takes the place of ambient lights and of an environment's diffuse light. A light map is left to do its work.
#if defined(TY_BAKED) && !defined(USE_LIGHTMAP)
vec3 tyPoint = (tyWorldFromView * vec4(geometryPosition, 1)).xyz, tyFacing = normalize(mat3(tyWorldFromView) * nonPerturbedNormal);
irradiance = tyBakedIrradiance(tyPoint, tyFacing);
#if defined(STANDARD) && !defined(USE_ENVMAP)
radiance = tyBakedRadiance(tyPoint + 0.01 * tyFacing, normalize(mat3(tyWorldFromView) * reflect(-geometryViewDir, geometryNormal)));
#endif
#endif
