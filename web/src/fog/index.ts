export type { BakedLightKeys, FogKeys } from "./medium";
export { QUALITIES, type Quality, type QualityName } from "./quality";
export { TECHNIQUES, type TechniqueName } from "./technique";
export { TyndallFog, type TyndallOptions } from "./tyndall-fog";
