/**
 * Builds the scripts.
 *
 *   node tools/build.js library             the npm package's script and types, in dist/
 *   node tools/build.js viewer FOLDER       the viewer's scripts, style sheet and page
 *   node tools/build.js page ENTRY [FROM=TO...]   one entry with all that it imports, to standard output;
 *                                           "tyndall" is the script that users get;
 *                                           FROM=TO swaps a package for another, such as an older three
 *   node tools/build.js size ENTRY...       the gzipped bytes of each entry, without three
 */
import { copyFile, readFile, writeFile } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { common, web } from "./options.js";

/** Imported late: building the viewer for a wheel installs only esbuild and three. */
const library = () => import("./library.js");

/** The viewer carries three.js, and meshoptimizer's decoder under the same terms. */
async function licences() {
  const three = new URL("..", import.meta.resolve("three"));
  const decoder = await readFile(new URL("examples/jsm/libs/meshopt_decoder.module.js", three), "utf8");
  return `three.js\n\n${await readFile(new URL("LICENSE", three), "utf8")}\n${decoder.split("\n", 2).join("\n")}\n`;
}

const commands = {
  library: async () => (await library()).buildLibrary(),

  async viewer(folder) {
    const { metafile } = await build({
      ...common,
      entryPoints: { viewer: "src/viewer/main.ts" },
      outdir: resolve(folder),
      minify: true,
      splitting: true,
      entryNames: "[name]-[hash]",
      metafile: true,
    });
    const [path, main] = Object.entries(metafile.outputs).find(([, { entryPoint }]) => entryPoint?.endsWith("main.ts"));
    const imports = main.imports.filter(({ kind }) => kind === "import-statement").map(({ path }) => basename(path));
    const [live] = Object.entries(metafile.outputs).find(([, { entryPoint }]) => entryPoint?.includes("live/")) ?? [];
    const entry = { script: basename(path), style: basename(main.cssBundle), imports, live: basename(live ?? path) };
    await writeFile(resolve(folder, "entry.json"), JSON.stringify(entry));
    await writeFile(resolve(folder, "licenses.txt"), await licences());
    await copyFile(resolve(web, "src/viewer/page/index.html"), resolve(folder, "index.html"));
  },

  async page(entry, ...swaps) {
    const alias = Object.fromEntries(swaps.map((swap) => swap.split("=")));
    const { outputFiles } = await build({
      ...common,
      entryPoints: [resolve(entry)],
      jsx: "automatic",
      alias,
      nodePaths: [resolve(web, "node_modules")],
      plugins: [...common.plugins, ...(alias.tyndall ? [] : [(await library()).packedTyndall])],
      write: false,
    });
    process.stdout.write(outputFiles[0].contents);
  },

  async size(...entries) {
    const { packedScript } = await library();
    for (const entry of entries) {
      console.log(gzipSync(await packedScript(resolve(entry)), { level: 9 }).length, entry);
    }
  },
};

const [command, ...rest] = process.argv.slice(2);
await commands[command](...rest).catch((error) => {
  // esbuild has already printed the errors that it lists.
  if (!error.errors) throw error;
  process.exitCode = 1;
});
