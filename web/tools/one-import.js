/**
 * An esbuild plugin that leaves three out of a script, and imports it once.
 *
 * esbuild would keep each module's own import, under names of its own, which costs a kilobyte after compression.
 */

const IMPORT = /import\s*\{([^}]*)\}\s*from\s*"three"/g;

/** `script` is the same entry built with three as an external package. */
export function oneImportOfThree(script) {
  const lists = [...script.matchAll(IMPORT)].map(([, list]) => list.split(","));
  const names = new Set(lists.flat().map((item) => item.trim().split(" ")[0]));
  return {
    name: "one-import",
    setup(build) {
      build.onResolve({ filter: /^three$/ }, ({ namespace }) =>
        namespace === "one-import" ? { path: "three", external: true } : { path: "three", namespace: "one-import" },
      );
      build.onLoad({ filter: /./, namespace: "one-import" }, () => ({
        contents: `export { ${[...names].sort().join()} } from "three";`,
      }));
    },
  };
}
