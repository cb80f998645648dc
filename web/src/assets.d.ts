/** A shader file is imported as its minified text; see tools/glsl.js. */
declare module "*.glsl" {
  const source: string;
  export default source;
}

declare module "*.css";
