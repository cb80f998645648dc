/**
 * An esbuild plugin that imports a .glsl file as its minified text.
 *
 * `#include "other.glsl"` becomes an import, so a script holds each file once however many shaders use it, and a
 * shared file is wrapped in a guard, so a program compiles it once. three's own `#include <chunk>` is left for three.
 */
import { createHash } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { dirname, relative, resolve } from "node:path";
import { globalNames } from "./locals.js";
import { minify, tokensOf } from "./minify.js";

const INCLUDE = /^#include ?"(.+)"$/m;

/** The name of the macro that guards a file: short, and the same on every machine. */
function guardOf(path) {
  const name = relative(import.meta.dirname, path).replaceAll("\\", "/");
  return `TY${createHash("sha1").update(name).digest("hex").slice(0, 5)}`;
}

/** The global names of a file and of all that it includes. */
async function globalsOf(path, seen = new Set()) {
  if (seen.has(path)) return [];
  seen.add(path);
  const tokens = tokensOf(await readFile(path, "utf8"));
  const included = tokens.flatMap((token) => token.match(INCLUDE)?.[1] ?? []);
  const theirs = await Promise.all(included.map((name) => globalsOf(resolve(dirname(path), name), seen)));
  return [...globalNames(tokens), ...theirs.flat()];
}

let uses;

/** The path of a shader for each time that a source file imports or includes it. */
async function findUses() {
  const sources = resolve(import.meta.dirname, "../src");
  const names = (await readdir(sources, { recursive: true })).filter((name) => /\.(glsl|ts)$/.test(name));
  const found = names.map(async (name) => {
    const paths = (await readFile(resolve(sources, name), "utf8")).match(/(?<=")[^"]+\.glsl(?=")/g) ?? [];
    return paths.map((path) => resolve(sources, dirname(name), path));
  });
  return (await Promise.all(found)).flat();
}

/** Such a file cannot come twice in one program, and needs no guard. */
async function isUsedOnce(path) {
  uses ??= findUses();
  return (await uses).filter((used) => used === path).length === 1;
}

async function asModule(path) {
  const guard = guardOf(path);
  const text = minify(await readFile(path, "utf8"), new Set(await globalsOf(path)));
  const guarded = (await isUsedOnce(path)) ? text : `#ifndef ${guard}\n#define ${guard}\n${text}\n#endif`;
  const pieces = `\n${guarded}\n`.split(INCLUDE);
  const isPath = (index) => index % 2 === 1;
  const imports = pieces.map((path, index) =>
    isPath(index) ? `import part${index} from ${JSON.stringify(`./${path}`)};` : "",
  );
  const terms = pieces.map((piece, index) => (isPath(index) ? `part${index}` : JSON.stringify(piece)));
  return `${imports.join("")}export default ${terms.join("+")};`;
}

export const glsl = {
  name: "glsl",
  setup(build) {
    build.onLoad({ filter: /\.glsl$/ }, async ({ path }) => ({
      contents: await asModule(path),
    }));
  },
};
