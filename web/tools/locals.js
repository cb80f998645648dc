/** Gives GLSL functions' parameters and local variables the shortest names. */

const TYPE = /^(float|int|uint|bool|[iub]?vec[234]|mat[234](x[234])?|[iu]?sampler\w+|[A-Z][a-z]\w*)$/;
const NAME = /^[a-z_]\w*$/i;
const LETTERS = [..."abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"];
/** What three declares ahead of a shader, and a variable might be called too. */
const OF_THREE = ["position", "normal", "tangent", "uv", "color", "cameraPosition"];
/** Where one letter mostly stands for one type, functions look alike, and gzip better. */
const LETTERS_OF = {
  float: "tuvwsrqpo",
  vec2: "mnopq",
  vec3: "abcdefgh",
  vec4: "xyzw",
  int: "ijkl",
  TyRay: "r",
  TySpan: "s",
  TyLight: "l",
  Stretch: "s",
};
const NESTING = { "(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1 };

/** Each function as the places of its opening parenthesis, its opening brace and its end. */
function functionsIn(tokens) {
  const found = [];
  let [depth, start, body] = [0, -1, -1];
  tokens.forEach((token, at) => {
    if (depth === 0 && token === "(") start = TYPE.test(tokens[at - 2]) || tokens[at - 2] === "void" ? at : -1;
    if (depth === 0 && token === "{") body = tokens[at - 1] === ")" ? at : -1;
    depth += NESTING[token] ?? 0;
    if (depth === 0 && token === "}" && start >= 0 && body > start) found.push([start, body, at + 1]);
  });
  // Brackets that do not pair belong to a snippet, or to branches of the preprocessor.
  return depth === 0 ? found : [];
}

export function declaredIn(tokens) {
  const names = [];
  let [depth, listDepth] = [0, null];
  tokens.forEach((token, at) => {
    depth += NESTING[token] ?? 0;
    if (token === ";" || depth < listDepth) listDepth = null;
    const follows = TYPE.test(tokens[at - 1] ?? "") || (tokens[at - 1] === "," && depth === listDepth);
    if (!follows || !NAME.test(token) || !/^[=,;)[]$/.test(tokens[at + 1])) return;
    names.push(token);
    listDepth = depth;
  });
  return names;
}

/** A macro's parameters mean nothing outside it. */
function withoutParameters(token) {
  const parameters = token.match(/^#define \w+\((.*?)\)/)?.[1].match(/\w+/g) ?? [];
  return token.replace(/\w+/g, (word) => (parameters.includes(word) ? "" : word));
}

/** The names that a file uses outside its functions, which a function in any other file may mean. */
export function globalNames(tokens) {
  const outside = tokens.map(withoutParameters);
  for (const [start, , end] of functionsIn(tokens)) outside.fill("", start, end);
  // A field is reached only after a dot.
  return (
    outside
      .join(" ")
      .replace(/struct \w+ \{.*?\}/g, "")
      .match(/\w+/g) ?? []
  );
}

/** Takes a letter out of `free` for a variable of the function `tokens`. */
function takeLetter(free, name, tokens) {
  const before = tokens.slice(0, tokens.indexOf(name));
  const type = before.findLast((token, at) => TYPE.test(token) && tokens[at + 1] !== "(");
  const letter = [...(LETTERS_OF[type] ?? ""), ...free].find((letter) => free.has(letter));
  free.delete(letter);
  return letter;
}

/** `globals` are left alone in a function's body, since the name may mean the global in part of it. */
export function withShortLocals(tokens, globals) {
  const result = [...tokens];
  const inMacros = new Set(
    tokens
      .filter((token) => token.startsWith("#define"))
      .map(withoutParameters)
      .join(" ")
      .match(/\w+/g),
  );
  for (const [start, body, end] of functionsIn(tokens)) {
    const own = tokens.slice(start, end);
    // three's chunks and its unrolling go by names.
    if (own.some((token) => /^#(include|pragma)/.test(token))) continue;
    const locals = declaredIn(tokens.slice(body, end)).filter((name) => !globals.has(name) && !OF_THREE.includes(name));
    const names = new Set([...declaredIn(tokens.slice(start, body)), ...locals].filter((name) => !inMacros.has(name)));
    const isVariable = (at) => tokens[at - 1] !== "." && tokens[at + 1] !== "(";
    const kept = new Set(own.filter((token, at) => !names.has(token) && tokens[start + at - 1] !== "."));
    const free = new Set(LETTERS.filter((letter) => !kept.has(letter) && !inMacros.has(letter)));
    if (names.size > free.size) continue;
    const short = new Map([...names].map((name) => [name, takeLetter(free, name, own)]));
    for (let at = start; at < end; at++) if (isVariable(at)) result[at] = short.get(tokens[at]) ?? tokens[at];
  }
  return result;
}
