import { Color, type WebGLRenderer, type WebGLRenderTarget } from "three";

/** Sets the app's renderer up to draw into a target of ours, cleared to white on request. Returns what undoes that. */
export function borrow(renderer: WebGLRenderer, target: WebGLRenderTarget): () => void {
  const { xr, info, state, autoClear, clippingPlanes } = renderer;
  const flags = [xr.enabled, info.autoReset];
  const old = [renderer.getRenderTarget(), renderer.getActiveCubeFace(), renderer.getActiveMipmapLevel()] as const;
  const clear = [renderer.getClearColor(new Color()), renderer.getClearAlpha()] as const;
  xr.enabled = info.autoReset = renderer.autoClear = false;
  renderer.clippingPlanes = [];
  renderer.setRenderTarget(target);
  renderer.setClearColor(0xffffff, 1);
  state.buffers.depth.setMask(true);
  state.buffers.color.setMask(true);
  return () => {
    [xr.enabled, info.autoReset] = flags;
    Object.assign(renderer, { autoClear, clippingPlanes });
    renderer.setRenderTarget(...old);
    renderer.setClearColor(...clear);
  };
}
