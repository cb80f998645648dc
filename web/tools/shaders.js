/** Shrinks the shaders of a minified script, all of them together. */

import { ShaderLib } from "three";
import { OF_PASSES } from "./internals.js";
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

const BRANCHES = /#ifdef (ty\w\w)\\n[^#"]*#else\\n([^#"]*)#endif\\n/g;

/** Only the viewer sets some macros, so the script has them nowhere but after `#ifdef`. */
function withoutUnsetBranches(script) {
  const isUnset = (name) => script.split(name).length === script.split(`#ifdef ${name}`).length;
  return script.replace(BRANCHES, (whole, name, otherwise) => (isUnset(name) ? otherwise : whole));
}

const CONSTANT = /const (?:int|float) ((?:ty\w\w=[\d.e]+[,;])+)(?<=;)|#define (ty\w\w \d+)\\n/g;

/** Numbers stand for the constants that are declared once, and that no `#ifndef` lets the script override. */
function withConstantsInlined(script) {
  const values = new Map();
  const isFixed = ([name]) => script.match(new RegExp(`(def|define|int|float) ${name}\\b`, "g"))?.length !== 2;
  const rest = script.replace(CONSTANT, (whole, list, macro) => {
    const pairs = (list ?? macro).match(/[^,;]+/g).map((pair) => pair.split(/[= ]/));
    if (!pairs.every(isFixed)) return whole;
    for (const [name, value] of pairs) values.set(name, value);
    return "";
  });
  return rest.replace(WORD, (word) => values.get(word) ?? word);
}

function withShortPassNames(script) {
  const short = new Map(OF_PASSES.map((name, index) => [name, `Y${index.toString(36)}`]));
  return script.replace(WORD, (word) => short.get(word) ?? word);
}

const STRUCT = /(?<=struct \w+\{)[^}]*/g;

/** Gives each field of the `shaders` one letter. It returns the function that renames them in one shader. */
function fieldShortener(shaders) {
  const fields = new Set(shaders.match(STRUCT)?.flatMap((body) => body.match(/\w+(?=[,;])/g)));
  const letters = [..."abcdefghijklmnopqrstuvwxyz", ...CAPITALS];
  const short = new Map([...fields].map((name, index) => [name, letters[index]]));
  const rename = (name) => short.get(name) ?? name;
  // The shader that takes one of three's structs must keep its fields' names.
  return (shader) =>
    shader.includes("IncidentLight")
      ? shader
      : shader.replace(STRUCT, (body) => body.replace(/\w+(?=[,;])/g, rename)).replace(/(?<=\.)\w+/g, rename);
}

const TWO_DECLARATIONS =
  /(?<=[;{}]|\\n)((?:uniform )?(?:highp )?(?:float|int|vec\d|mat\d|sampler2D)) ([^;{}\\]*);\1 (?=\w+[=,;[])/g;

/** `float a;float b;` as `float a,b;` */
function withJoinedDeclarations(shader) {
  const shorter = shader.replace(TWO_DECLARATIONS, "$1 $2,");
  return shorter === shader ? shader : withJoinedDeclarations(shorter);
}

/** A template holds a line break as it is. */
function withRealBreaks(literal) {
  const text = literal.slice(1, -1);
  return text.includes("\\n") && !/`|\$\{|\\[^n]/.test(text) ? `\`${text.replace(/(\\n)+/g, "\n")}\`` : literal;
}

export function withSmallShaders(whole) {
  const script = withShortPassNames(withConstantsInlined(withoutUncalled(withoutUnsetBranches(whole))));
  const literals = script.match(LITERAL);
  const shaders = literals.filter((literal) => SHADER.test(literal));
  const taken = new Set(wordsOf(shaders.join()));
  const free = [...CAPITALS]
    .flatMap((last) => [..."QZXJK"].map((first) => first + last.toLowerCase()))
    .filter((name) => !taken.has(name));
  const short = new Map(privateNames(shaders.join("")).map((name) => [name, free.shift() ?? name]));
  const withShortFields = fieldShortener(shaders.join(""));
  // Side by side, shaders fall within the 32 kB that gzip looks back over.
  const gathered = [];
  const code = script.replace(LITERAL, (literal) => {
    if (!SHADER.test(literal)) return withRealBreaks(literal);
    const renamed = withShortFields(literal).replace(WORD, (word) => short.get(word) ?? word);
    const shortened = withRealBreaks(withJoinedDeclarations(renamed));
    return literal.length > 60 ? ` $$[${gathered.push(shortened) - 1}]` : shortened;
  });
  return `let $$=[${gathered}];${code.replace(/(?<=\W) (?=\$\$\[)/g, "")}`;
}
