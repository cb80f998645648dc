// Runs ahead of the viewer's page, for site_sizes.py: notes its requests, and adds up its WebGL allocations.
const gl = WebGL2RenderingContext.prototype;
const held = new Map();
const BYTES = {
  1: ["R8", "R8UI"],
  2: ["RG8", "R16F", "DEPTH_COMPONENT16"],
  4: ["RGBA", "RGBA8", "SRGB8_ALPHA8", "RG16F", "R32F", "R32UI", "DEPTH_COMPONENT24", "DEPTH_COMPONENT32F", "DEPTH24_STENCIL8", "R11F_G11F_B10F"],
  8: ["RGBA16F", "RG32F", "RGB16F", "RGBA16UI"],
};
const texel = (format) => +(Object.keys(BYTES).find((size) => BYTES[size].some((name) => gl[name] === format)) ?? 16);
const BINDINGS = ["TEXTURE_2D", "TEXTURE_3D", "TEXTURE_2D_ARRAY", "TEXTURE_CUBE_MAP", "ARRAY_BUFFER", "ELEMENT_ARRAY_BUFFER", "UNIFORM_BUFFER", "RENDERBUFFER"];

function bound(context, target) {
  const name = BINDINGS.find((name) => gl[name] === target) ?? "TEXTURE_CUBE_MAP";
  return context.getParameter(gl[name.startsWith("TEXTURE") ? name.replace("_", "_BINDING_") : `${name}_BINDING`]);
}

const flat = (target, levels, format, width, height) =>
  width * height * texel(format) * (levels > 1 ? 4 / 3 : 1) * (target === gl.TEXTURE_2D ? 1 : 6);
const SIZES = {
  bufferData: (_, data) => data.byteLength ?? data,
  texStorage2D: flat,
  texImage2D: (target, _, format, width, height) => flat(target, 1, format, width, height),
  texStorage3D: (_, __, format, width, height, depth) => width * height * depth * texel(format),
  texImage3D: (_, __, format, width, height, depth) => width * height * depth * texel(format),
  renderbufferStorage: (_, format, width, height) => width * height * texel(format),
  renderbufferStorageMultisample: (_, samples, format, width, height) => (samples || 1) * width * height * texel(format),
};
for (const name of [...Object.keys(SIZES), "deleteBuffer", "deleteTexture", "deleteRenderbuffer"]) {
  const call = gl[name];
  gl[name] = function (...values) {
    if (name in SIZES) held.set(bound(this, values[0]), SIZES[name](...values));
    else held.delete(values[0]);
    return call.apply(this, values);
  };
}

performance.setResourceTimingBufferSize(10_000);
const requested = () => performance.getEntriesByType("resource").map(({ name }) => name);

window.watched = new Promise((resolve, reject) =>
  addEventListener("DOMContentLoaded", async () => {
    // Software drawing is slow, so nothing is drawn until all has come.
    viewer.held = true;
    viewer.addEventListener("failed", () => reject(new Error(viewer.failure)));
    if (!viewer.manifest) await new Promise((go) => viewer.addEventListener("manifest", () => setTimeout(go)));
    const { queue } = viewer;
    await queue.settled();
    const later = queue.wanted.filter(({ rank }) => rank > 0).map(({ file }) => new URL(file, location).href);
    const walkable = requested().filter((address) => !later.includes(address));
    viewer.held = false;
    viewer.invalidate();
    while (viewer.request) await new Promise((go) => setTimeout(go, 100));
    // Four samples of colour and depth, and the two buffers that are shown.
    const canvas = viewer.canvas.width * viewer.canvas.height * (4 * 8 + 2 * 4);
    resolve([walkable, requested(), [...held.values()].reduce((sum, bytes) => sum + bytes, canvas)]);
  }),
);
