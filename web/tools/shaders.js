/** Shrinks the shaders of a minified script, all of them together. */

import { ShaderLib } from "three";
import { declaredIn } from "./locals.js";

const LITERAL = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g;
const SHADER = /\\n#|(?:vec[234]|float) .*;/;
const WORD = /(?<=[^\w\\]|\\n)[A-Za-z_]\w*/g;
const CAPITALS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

const wordsOf = (text) => text.match(WORD) ?? [];

/** Fields, helper functions and leftover locals: what the shaders declare and nothing else can know by name. */
function privateNames(shaders) {
  const text = shaders.replaceAll("\\n", "\n");
  const functions = [...text.matchAll(/(?:^|[;}])\w+ (\w+)\([^()]*\)\{/gm)].map(([, name]) => name);
  const declared = [...declaredIn(text.replace(/\bty\w+(?= \w)/g, "Type").match(/\w+|\S/g)), ...functions];
  const bound = [...text.matchAll(/(?:^|[;}])(?:uniform|in) [^;]*/gm)].join(" ");
  const called = [...text.matchAll(/(\w+)\(/g)].map(([, name]) => name).filter((name) => !functions.includes(name));
  // Statements for three's main() and its macros reach into its structs.
  const ofThree = `${ShaderLib.physical.fragmentShader} color direction position visible normal uv`;
  const kept = new Set([...called, ...wordsOf(` ${bound} ${ofThree}`)]);
  return [...new Set(declared)].filter(
    (name) => name.length > 2 && !/^ty[\da-z]{2}$|^ty[A-Z]/.test(name) && !kept.has(name),
  );
}

/** A function with no preprocessor line in it, and with braces nested at most twice. */
const FUNCTION = /(?<=[;}]|\\n)\w+ (ty\w+)\([^)]*\)\{(?:[^{}"\\]|\{[^{}"\\]*\})*\}/g;

function withoutUncalled(script) {
  const shorter = script.replace(FUNCTION, (whole, name) => (script.split(name).length > 2 ? whole : ""));
  return shorter === script ? script : withoutUncalled(shorter);
}

export function withSmallShaders(whole) {
  const script = withoutUncalled(whole);
  const literals = script.match(LITERAL);
  const shaders = literals.filter((literal) => SHADER.test(literal));
  const taken = new Set(wordsOf(shaders.join()));
  const free = [...CAPITALS]
    .flatMap((last) => [..."QZXJK"].map((first) => first + last.toLowerCase()))
    .filter((name) => !taken.has(name));
  const short = new Map(privateNames(shaders.join("")).map((name) => [name, free.shift() ?? name]));
  // Side by side, shaders fall within the 32 kB that gzip looks back over.
  const gathered = [];
  const code = script.replace(LITERAL, (literal) => {
    if (!SHADER.test(literal)) return literal;
    const shortened = literal.replace(WORD, (word) => short.get(word) ?? word);
    return literal.length > 60 ? ` $$[${gathered.push(shortened) - 1}]` : shortened;
  });
  return `let $$=[${gathered}];${code.replace(/(?<=\W) (?=\$\$\[)/g, "")}`;
}
