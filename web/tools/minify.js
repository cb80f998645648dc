/** Shortens GLSL without changing what it means. */

import { withShortLocals } from "./locals.js";

const COMMENT = /\/\/.*|\/\*[\s\S]*?\*\//g;
const TOKEN = /(?:\d+\.\d*|\.\d+)(?:e[-+]?\d+)?|\d+e[-+]?\d+|\w+|<<=?|>>=?|\+\+|--|&&|\|\||\^\^|[-+*/%<>=!&|^]=|\S/gi;

/** 1.0 as 1. and 0.50 as .5 */
function shortNumber(token) {
  if (!/^\d*\.\d*$/.test(token) || token === ".") return token;
  const short = token.replace(/^0+|0+$/g, "");
  return short === "." ? "0." : short;
}

/** Whether two tokens would read as one if nothing parted them. */
function wouldFuse(left, right) {
  return (/\w$|\d\.$/.test(left) && /^\w|^\.\d/.test(right)) || (/[-+]$/.test(left) && left.at(-1) === right[0]);
}

function joined(tokens) {
  let text = "";
  let last = "";
  for (const token of tokens) {
    if (token[0] === "#") text += `${text === "" || text.endsWith("\n") ? "" : "\n"}${token}\n`;
    else text += (!text.endsWith("\n") && wouldFuse(last, token) ? " " : "") + token;
    last = token;
  }
  return text.trimEnd();
}

/** Some spaces have meaning, as in `#define A (b)`, so only those beside separators and comparisons go. */
function shortDirective(line) {
  return line
    .trim()
    .replace(/\s+/g, " ")
    .replace(/ ?([,;]|&&|\|\||==?| [<>] ) ?/g, (_, sign) => sign.trim());
}

/** The source as tokens. A line for the preprocessor is one token, since its spaces and its end have meaning. */
export function tokensOf(source) {
  const lines = source
    .replace(COMMENT, " ")
    .replace(/\\\r?\n/g, " ")
    .split("\n");
  return lines.flatMap((line) =>
    /^\s*#/.test(line) ? [shortDirective(line)] : (line.match(TOKEN) ?? []).map(shortNumber),
  );
}

export function minify(source, globals) {
  return joined(withShortLocals(tokensOf(source), globals));
}
