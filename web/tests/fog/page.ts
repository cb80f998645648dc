import { type Setting, staged } from "./stage";

export const linear = (setting: Setting, samples = 0) => staged(setting, (stage) => stage.linear(samples));
export const shown = (setting: Setting) => staged(setting, (stage) => stage.shown());
