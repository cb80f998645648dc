/** Things that an app does around its fog. Each returns what it saw. */

import * as THREE from "three";
import { Reflector } from "three/addons/objects/Reflector.js";
import { type FogKeys, TyndallFog } from "tyndall";
import { Governor } from "../../src/viewer/governor";
import { lamp, type Setting, Stage, staged, thing } from "./stage";

export const revision = () => THREE.REVISION;
export const linear = (setting: Setting, samples = 0) => staged(setting, (stage) => stage.linear(samples));
export const shown = (setting: Setting) => staged(setting, (stage) => stage.shown());

/** The first frame after the camera, a light and a caster have all moved to where `setting` has them. */
export const afterMoving = (setting: Setting) =>
  staged(setting, (stage) => {
    const movers = [stage.camera, stage.lights[0], stage.things[0]];
    for (const mover of movers) mover.position.x += 1;
    stage.linear();
    for (const mover of movers) mover.position.x -= 1;
    return stage.linear();
  });

export const addedLater = (setting: Setting) =>
  staged({ ...setting, things: [], lights: [] }, (stage) => {
    stage.linear();
    stage.scene.add(...(setting.things ?? []).map(thing), ...(setting.lights ?? []).map(lamp));
    return stage.linear();
  });

export const resized = (setting: Setting) =>
  staged({ ...setting, size: [20, 20] }, (stage) => {
    stage.shown();
    stage.renderer.setSize(32, 32);
    return stage.shown();
  });

/** A hook set after the fog was made moves a plane's vertices back by 2 m and paints it green. */
export const hooked = (setting: Setting) =>
  staged(setting, (stage) => {
    const calls = { compile: 0, scene: 0, object: 0 };
    const [mesh] = stage.things;
    const hook = (shader: THREE.WebGLProgramParametersWithUniforms) => {
      calls.compile++;
      shader.vertexShader = shader.vertexShader.replace("#include <begin_vertex>", "$&\ntransformed.z -= 2.0;");
      shader.fragmentShader = shader.fragmentShader.replace("#include <color_fragment>", "diffuseColor.g = 1.0;");
    };
    mesh.material.onBeforeCompile = hook;
    mesh.onBeforeRender = () => calls.object++;
    stage.scene.onBeforeRender = () => calls.scene++;
    const pixels = stage.linear();
    return { pixels, calls, kept: mesh.material.onBeforeCompile === hook, children: stage.scene.children.length };
  });

export const toneMapped = (setting: Setting) =>
  staged({ ...setting, renderer: {} }, (stage) => {
    stage.renderer.toneMapping = THREE.ReinhardToneMapping;
    return stage.shown();
  });

export const overTexture = (setting: Setting, mapping: "UVMapping" | "EquirectangularReflectionMapping") =>
  staged(setting, (stage) => {
    const sky = new THREE.DataTexture(new Uint8Array(4 * 64 * 32).fill(255), 64, 32);
    Object.assign(sky, { mapping: { ...THREE }[mapping], needsUpdate: true });
    stage.scene.background = sky;
    return stage.linear();
  });

/** One material, drawn in turn in the foggy scene and in a clear one. */
export const sharedMaterial = (setting: Setting) =>
  staged(setting, (stage) => {
    const clear = new Stage({ ...setting, fog: undefined }, stage.renderer);
    clear.things[0].material = stage.things[0].material;
    const seen = [stage.linear(), clear.linear()];
    (stage.fog as TyndallFog).densityScale = 2;
    return [...seen, stage.linear()];
  });

export const oddObjects = (setting: Setting) =>
  staged(setting, (stage) => {
    const copies = new THREE.InstancedMesh(new THREE.PlaneGeometry(1, 9), new THREE.MeshBasicMaterial(), 1);
    copies.setMatrixAt(0, new THREE.Matrix4().makeTranslation(-1.5, 0, 0));
    const sprite = new THREE.Sprite();
    sprite.position.x = -0.5;
    const dots = new THREE.BufferGeometry().setFromPoints([new THREE.Vector3(0.5, 0, 0)]);
    const points = new THREE.Points(dots, new THREE.PointsMaterial({ size: 6, sizeAttenuation: false }));
    const fragmentShader = "void main() {\ngl_FragColor = vec4(1);\n#include <colorspace_fragment>\n}";
    const custom = new THREE.Mesh(new THREE.PlaneGeometry(1, 9), new THREE.ShaderMaterial({ fragmentShader }));
    custom.position.x = 1.5;
    stage.scene.add(copies, sprite, points, custom);
    return stage.linear();
  });

export const afterContextLoss = (setting: Setting) =>
  staged({ ...setting, renderer: {} }, async (stage) => {
    const before = stage.shown();
    const { renderer } = stage;
    const happened = (name: string) => new Promise((done) => renderer.domElement.addEventListener(name, done));
    const losing = renderer.getContext().getExtension("WEBGL_lose_context");
    losing?.loseContext();
    await happened("webglcontextlost");
    renderer.render(stage.scene, stage.camera);
    await new Promise((done) => setTimeout(done));
    losing?.restoreContext();
    await happened("webglcontextrestored");
    return [before, stage.shown()];
  });

/** The picture and the live GL objects: before there is fog, with it, and once it is disposed of. */
export const disposal = (setting: Setting) =>
  staged({ ...setting, fog: undefined, renderer: {} }, (stage) => {
    const { renderer, scene } = stage;
    const { render } = renderer;
    const gl = renderer.getContext() as unknown as Record<string, (made?: unknown) => unknown>;
    const live = new Set();
    for (const kind of ["Texture", "Buffer", "Framebuffer", "Renderbuffer", "Program", "VertexArray"]) {
      const [create, remove] = [gl[`create${kind}`].bind(gl), gl[`delete${kind}`].bind(gl)];
      gl[`create${kind}`] = () => {
        const made = create();
        live.add(made);
        return made;
      };
      gl[`delete${kind}`] = (made) => [live.delete(made), remove(made)];
    }
    const look = () => ({ pixels: stage.shown(), live: live.size, hooked: renderer.render !== render });
    const before = look();
    const fog = new TyndallFog(renderer, scene, setting.fog);
    const during = look();
    fog.dispose();
    fog.dispose();
    return [before, during, look()];
  });

/** On a device that has only the extensions which `missing` does not match. */
export const without = (setting: Setting, missing: string) => {
  const context = document.createElement("canvas").getContext("webgl2", { antialias: false }) as WebGL2RenderingContext;
  const real = context.getExtension.bind(context) as (name: string) => unknown;
  Object.assign(context, { getExtension: (name: string) => (name.match(missing) ? null : real(name)) });
  return shown({ ...setting, renderer: { context, canvas: context.canvas } });
};

export const withLastLightLate = (setting: Setting) =>
  staged(setting, (stage) => {
    const last = stage.lights.at(-1) as THREE.Light;
    last.visible = false;
    stage.linear();
    last.visible = true;
    return stage.linear();
  });

/** With a black point of one pixel in the middle, near the camera. */
export const withMote = (setting: Setting) =>
  staged(setting, (stage) => {
    const dot = new THREE.BufferGeometry().setFromPoints([new THREE.Vector3(0, 0, 4.5)]);
    stage.scene.add(new THREE.Points(dot, new THREE.PointsMaterial({ color: 0, size: 2, sizeAttenuation: false })));
    return stage.linear();
  });

export const drawnFirst = (setting: Setting, sorted: boolean) =>
  staged({ ...setting, renderer: {} }, (stage) => {
    stage.renderer.sortObjects = sorted;
    stage.scene.add(Object.assign(new THREE.Group(), { renderOrder: -1 }).add(stage.things[0]));
    return stage.linear();
  });

/** With a NaN that only the shaders can stop. */
export const withBadAlbedo = (setting: Setting) =>
  staged(setting, (stage) => {
    stage.linear();
    stage.fog?.medium.uniforms.tyFewVolumes.value.fill(Number.NaN, 16, 19);
    return stage.linear();
  });

export const withBadLight = (setting: Setting) =>
  staged(setting, (stage) => {
    const [lost, wild] = [0, 1].map(() => lamp({ type: "point", intensity: 1 }));
    lost.position.x = Number.NaN;
    wild.intensity = Number.NaN;
    stage.scene.add(lost, wild);
    return stage.linear();
  });

export const refusal = (renderer: object | null, fog: object, options: object) =>
  staged({}, (stage) => {
    try {
      new TyndallFog((renderer ?? stage.renderer) as THREE.WebGLRenderer, stage.scene, fog, options).dispose();
    } catch (error) {
      return (error as Error).message;
    }
  });

export const loaded = (setting: Setting, site: string, instead?: FogKeys[]) =>
  staged(setting, async (stage) => {
    await stage.fog?.load(site);
    if (instead) stage.fog?.set(instead);
    return stage.linear();
  });

/** With all that lies to the right of the middle clipped away. */
export const clipped = (setting: Setting) =>
  staged({ ...setting, renderer: {} }, (stage) => {
    stage.renderer.clippingPlanes = [new THREE.Plane(new THREE.Vector3(-1, 0, 0))];
    return stage.linear();
  });

/** Through a mirror at z = 0, which renders the scene again from within the app's render. */
export const mirrored = (setting: Setting) =>
  staged(setting, (stage) => {
    const options = { color: new THREE.Color(0.5, 0.5, 0.5), textureWidth: 32, textureHeight: 32, multisample: 0 };
    stage.scene.add(new Reflector(new THREE.PlaneGeometry(40, 40), options));
    return stage.linear();
  });

/** The quality that a governor ends each second on, given the milliseconds that a full-size frame of each takes. */
export function governed(milliseconds: Record<string, number>, seconds: number) {
  const governor = new Governor();
  const steps: string[] = [];
  for (let time = 0; time < 1000 * seconds; ) {
    const { quality, resolution } = governor.step;
    const taken = Math.max(1000 / 60, milliseconds[quality] * (milliseconds.fixed ? 1 : resolution ** 2));
    governor.record(taken);
    time += taken;
    steps[Math.floor(time / 1000)] = quality;
  }
  return steps;
}
