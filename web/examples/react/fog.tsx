import { useThree } from "@react-three/fiber";
import { useLayoutEffect, useState } from "react";
import { type FogKeys, TyndallFog } from "tyndall";

/** Fog for the canvas that it is in. Its props are the keys of a `[[fog]]` table. */
export function Fog(keys: FogKeys) {
  const { gl, scene, invalidate } = useThree();
  const [fog, setFog] = useState<TyndallFog>();

  // Made in an effect, so that StrictMode's second run disposes of the first fog.
  useLayoutEffect(() => {
    const made = new TyndallFog(gl, scene, []);
    made.onChange = invalidate;
    setFog(made);
    return () => made.dispose();
  }, [gl, scene, invalidate]);

  useLayoutEffect(() => fog?.set(keys), [fog, keys]);
  return null;
}
