/**
 * Listens in on a renderer. `render` and `renderBufferDirect` are wrapped on the instance, once for all its fogs, and
 * the scene's own `onBeforeRender` is chained only while it renders. So the app can set any hook at any time.
 */

import type { Camera, Object3D, WebGLRenderer, WebGLRenderList } from "three";
import { expectHeader } from "./materials";

export type Draw = WebGLRenderer["renderBufferDirect"];

/** One render of a foggy scene. */
export interface Visit {
  /** What three.js is about to draw, sorted and culled. It is there by the first `draw`. */
  list?: WebGLRenderList;
  /** Stands in for each draw call. */
  draw(plain: Draw, ...call: Parameters<Draw>): void;
  end(): void;
}

export interface Listener {
  readonly scene: Object3D;
  /** Called once the scene's matrices and, in WebXR, the eyes are up to date. */
  begin(camera: Camera): Visit | undefined;
}

const hooked = new WeakMap<WebGLRenderer, { listeners: Listener[]; unhook(): void }>();

/** Returns the way to stop listening. Of several listeners to one scene, the newest is heard. */
export function listen(renderer: WebGLRenderer, listener: Listener): () => void {
  const hook = hooked.get(renderer) ?? install(renderer);
  const { listeners } = hook;
  listeners.push(listener);
  return () => {
    if (listeners.includes(listener)) listeners.splice(listeners.indexOf(listener), 1);
    if (!listeners.length) hook.unhook();
  };
}

function install(renderer: WebGLRenderer) {
  const { render, renderBufferDirect } = renderer;
  const plain = renderBufferDirect.bind(renderer);
  const listeners: Listener[] = [];
  let visit: Visit | undefined;

  const hookedRender: typeof render = (scene, camera) => {
    const listener = listeners.findLast((one) => one.scene === scene);
    const outer = visit;
    const { onBeforeRender } = scene;
    visit = undefined;
    const chained: typeof onBeforeRender = (...call) => {
      scene.onBeforeRender = onBeforeRender;
      onBeforeRender.apply(scene, call);
      const begun = listener?.begin(call[2]);
      visit = begun;
      if (begun) catchRenderList(renderer, begun);
    };
    if (listener) scene.onBeforeRender = chained;
    try {
      render.call(renderer, scene, camera);
    } finally {
      if (scene.onBeforeRender === chained) scene.onBeforeRender = onBeforeRender;
      (visit as Visit | undefined)?.end();
      visit = outer;
    }
  };

  const hookedDraw: Draw = (...call) => {
    // Shadow maps are drawn with no scene.
    if (visit && call[1]) return visit.draw(plain, ...call);
    expectHeader(call[3]);
    plain(...call);
  };

  renderer.render = hookedRender;
  renderer.renderBufferDirect = hookedDraw;
  const hook = {
    listeners,
    unhook() {
      // If something else has wrapped these since, they stay in its chain and pass everything through.
      if (renderer.render !== hookedRender || renderer.renderBufferDirect !== hookedDraw) return;
      Object.assign(renderer, { render, renderBufferDirect });
      hooked.delete(renderer);
    },
  };
  hooked.set(renderer, hook);
  return hook;
}

/** three.js asks for the render's list straight after the scene's `onBeforeRender`. */
function catchRenderList({ renderLists }: WebGLRenderer, visit: Visit): void {
  const { get } = renderLists;
  renderLists.get = (...call) => {
    renderLists.get = get;
    visit.list = renderLists.get(...call);
    return visit.list;
  };
}
