// Statements for a material's main(), ahead of its tone mapping.
TyFog tyFog = tyFogHere();
tyTransmittance = tyFog.clear;
#ifdef TY_OWN_TONE
// The colour is to be shown as it is, but the fog over it must match the fog over its neighbours.
tyFog.light = toneMapping(tyFog.light);
#endif
#if defined(TY_ADDED)
gl_FragColor.rgb *= tyFog.clear;
#elif defined(TY_MULTIPLIED)
gl_FragColor.rgb = mix(vec3(1), gl_FragColor.rgb, tyFog.clear);
#else
gl_FragColor.rgb = gl_FragColor.rgb * tyFog.clear + tyFog.light;
#endif
#ifdef TY_BACKDROP
gl_FragColor.a = mix(1.0, gl_FragColor.a, dot(tyFog.clear, vec3(1.0 / 3.0)));
#endif
