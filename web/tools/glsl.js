/**
 * An esbuild plugin that imports a .glsl file as its minified text.
 *
 * `#include "other.glsl"` becomes an import, so a script holds each file once however many shaders use it, and every
 * file is wrapped in a guard, so a program compiles it once. three's own `#include <chunk>` is left for three.
 */
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { relative } from "node:path";
import { minify } from "./minify.js";

const INCLUDE = /^#include ?"(.+)"$/m;

/** The name of the macro that guards a file: short, and the same on every machine. */
function guardOf(path) {
  const name = relative(import.meta.dirname, path).replaceAll("\\", "/");
  return `TY${createHash("sha1").update(name).digest("hex").slice(0, 5)}`;
}

function asModule(source, guard) {
  const pieces = `\n#ifndef ${guard}\n#define ${guard}\n${minify(source)}\n#endif\n`.split(INCLUDE);
  const isPath = (index) => index % 2 === 1;
  const imports = pieces.map((path, index) =>
    isPath(index) ? `import part${index} from ${JSON.stringify(`./${path}`)};` : "",
  );
  const text = pieces.map((piece, index) => (isPath(index) ? `part${index}` : JSON.stringify(piece)));
  return `${imports.join("")}export default ${text.join("+")};`;
}

export const glsl = {
  name: "glsl",
  setup(build) {
    build.onLoad({ filter: /\.glsl$/ }, async ({ path }) => ({
      contents: asModule(await readFile(path, "utf8"), guardOf(path)),
    }));
  },
};
