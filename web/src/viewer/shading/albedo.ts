/** The table of `optics.albedo`: what one bounce off rough facets returns, of their head-on and their grazing colour. */
import { DataTexture, DataUtils, HalfFloatType, LinearFilter, RGFormat } from "three";

/** Each axis has one more entry: the root of the cosine across, and the roughness up. */
const STEPS = 24;
const SAMPLES = 256;

/** Smith's lambda. */
const hidden = (cosine: number, alpha: number) => (Math.sqrt(1 + alpha ** 2 * (1 / cosine ** 2 - 1)) - 1) / 2;

/** Averaged over the facets that the view sees (Dupuy and Benyoub 2023), on a golden spiral. */
function returned(cosine: number, alpha: number): [number, number] {
  const sine = Math.sqrt(1 - cosine ** 2);
  const stretch = Math.hypot(alpha * sine, cosine);
  const [lean, rise] = [(alpha * sine) / stretch, cosine / stretch];
  const seen = 1 + hidden(cosine, alpha);
  let [all, grazing] = [0, 0];
  for (let sample = 0.5; sample < SAMPLES; sample++) {
    const height = (1 - sample / SAMPLES) * (1 + rise) - rise;
    const [radius, angle] = [Math.sqrt(1 - height ** 2), 2.399963 * sample];
    const [x, y, z] = [alpha * (lean + radius * Math.cos(angle)), alpha * radius * Math.sin(angle), rise + height];
    const length = Math.sqrt(x * x + y * y + z * z);
    const facing = (x * sine + z * cosine) / length;
    const leaving = (2 * facing * z) / length - cosine;
    const share = leaving > 0 ? seen / (seen + hidden(leaving, alpha)) / SAMPLES : 0;
    all += share;
    grazing += share * (1 - facing) ** 5;
  }
  return [all - grazing, grazing];
}

export function albedoTable(): DataTexture {
  const steps = Array.from({ length: STEPS + 1 }, (_, step) => step / STEPS);
  const values = steps.flatMap((rough) => steps.flatMap((root) => returned(Math.max(root ** 2, 1e-3), rough ** 2)));
  const halves = Uint16Array.from(values, DataUtils.toHalfFloat);
  const table = new DataTexture(halves, STEPS + 1, STEPS + 1, RGFormat, HalfFloatType);
  return Object.assign(table, { minFilter: LinearFilter, magFilter: LinearFilter, needsUpdate: true });
}
