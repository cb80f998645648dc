/** Shortens the global names of the library's shaders, in its script and its type declarations alike. */

/** A name may follow an escaped line break directly. */
const OURS = /(?<=\W|\\n)(?:[tT]y[A-Z]\w*|TY_\w+|TY[\da-f]{5})\b/g;

/** Names in the `manual` are promised to apps, and are kept. The others keep a prefix: they go into apps' shaders. */
export function globalShortener(manual) {
  const names = new Map(manual.match(OURS)?.map((name) => [name, name]));
  return (text) =>
    text.replace(OURS, (name) => {
      if (!names.has(name)) names.set(name, `ty${names.size.toString(36).padStart(2, "0")}`);
      return names.get(name);
    });
}
