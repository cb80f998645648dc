/** The npm package: one script without three, as small as it can be, and its types. */

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { minify } from "terser";
import { globalShortener } from "./globals.js";
import { glsl } from "./glsl.js";
import { OWN_PROPERTIES } from "./internals.js";
import { oneImportOfThree } from "./one-import.js";
import { common, web } from "./options.js";
import { withSmallShaders } from "./shaders.js";

const readme = resolve(web, "README.md");
const shortened = globalShortener(existsSync(readme) ? await readFile(readme, "utf8") : "");

export async function packedScript(entry) {
  const options = { ...common, entryPoints: [entry], minify: true, write: false };
  const [plain] = (await build({ ...options, external: ["three"] })).outputFiles;
  const [script] = (await build({ ...options, plugins: [glsl, oneImportOfThree(plain.text)] })).outputFiles;
  const { code } = await minify(shortened(script.text), {
    module: true,
    ecma: 2020,
    compress: { passes: 3, pure_getters: true },
    mangle: { properties: { builtins: true, regex: new RegExp(`^(${OWN_PROPERTIES.join("|")})$`) } },
  });
  return withSmallShaders(code);
}

/** An esbuild plugin by which "tyndall" is the packed script. */
export const packedTyndall = {
  name: "tyndall",
  setup(build) {
    build.onResolve({ filter: /^tyndall$/ }, ({ path }) => ({ path, namespace: "packed" }));
    build.onLoad({ filter: /./, namespace: "packed" }, async () => ({
      contents: await packedScript("src/fog/index.ts"),
      resolveDir: web,
    }));
  },
};

export async function buildLibrary() {
  const dist = resolve(web, "dist");
  await rm(dist, { recursive: true, force: true });
  const tsc = fileURLToPath(new URL("bin/tsc", import.meta.resolve("typescript/package.json")));
  execFileSync(process.execPath, [tsc, "--project", "tsconfig.library.json"], { cwd: web, stdio: "inherit" });
  await writeFile(resolve(dist, "tyndall.js"), await packedScript("src/fog/index.ts"));
  for (const name of await readdir(dist, { recursive: true })) {
    const path = resolve(dist, name);
    if (name.endsWith(".d.ts")) await writeFile(path, standalone(shortened(await readFile(path, "utf8")), path));
  }
}

/** Declarations that need no shader files, and whose imports resolve under any `moduleResolution`. */
function standalone(declarations, path) {
  const file = (name) => (existsSync(resolve(dirname(path), `${name}.d.ts`)) ? `${name}.js` : `${name}/index.js`);
  return declarations
    .replace(/import (\w+) from ".*\.glsl";/g, "declare const $1: string;")
    .replace(/(?<=(?:from |import\()")\.[^"]*/g, file);
}
