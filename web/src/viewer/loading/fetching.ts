/** Getting a bundle's files, with errors that a visitor can read. */

import type { Manifest } from "../manifest";

const FORMAT = 1;

async function download(name: string, options?: RequestInit): Promise<Uint8Array<ArrayBuffer>> {
  const response = await fetch(name, options).catch(() => {
    throw new Error(`${name} could not be fetched. Check the connection.`);
  });
  if (!response.ok) throw new Error(`${name} is missing (the server answered ${response.status}).`);
  const content = await response.arrayBuffer().catch(() => {
    throw new Error(`${name} was cut off on the way.`);
  });
  return new Uint8Array(content);
}

export async function fetchManifest(): Promise<Manifest> {
  // Its name stays the same from one export to the next, so a kept copy may name files that are gone.
  const content = await download("manifest.json", { cache: "no-cache" });
  const manifest: Manifest = await new Response(content).json().catch(() => {
    throw new Error("manifest.json is cut off or damaged.");
  });
  if (manifest.format !== FORMAT) {
    throw new Error(`This scene is in format ${manifest.format}, and this viewer reads ${FORMAT}. Export it again.`);
  }
  return manifest;
}

export async function fetchFile(name: string, size: number): Promise<Uint8Array<ArrayBuffer>> {
  let content = await download(name);
  // The browser may have kept a broken copy.
  if (content.length !== size) content = await download(name, { cache: "reload" });
  if (content.length !== size) {
    throw new Error(`${name} is cut off or damaged: ${content.length} bytes arrived in place of ${size}.`);
  }
  return content;
}

export function gunzip(content: Uint8Array<ArrayBuffer>): Response {
  return new Response(new Blob([content]).stream().pipeThrough(new DecompressionStream("gzip")));
}

/** Undoes Python's `bundle.packing.pack`. */
export async function unpack<Header>(
  packed: Uint8Array<ArrayBuffer>,
): Promise<{ header: Header; blocks: Uint8Array<ArrayBuffer>[] }> {
  const buffer = await gunzip(packed).arrayBuffer();
  const [count] = new Uint32Array(buffer, 0, 1);
  let end = 4 * (count + 1);
  const blocks = Array.from(new Uint32Array(buffer, 4, count), (length) => {
    end += length;
    return new Uint8Array(buffer, end - length, length);
  });
  return { header: await new Response(blocks.pop()).json(), blocks };
}
