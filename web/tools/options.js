import { resolve } from "node:path";
import { glsl } from "./glsl.js";

export const web = resolve(import.meta.dirname, "..");

/** What every build tells esbuild. */
export const common = { absWorkingDir: web, bundle: true, format: "esm", target: "es2022", plugins: [glsl] };
