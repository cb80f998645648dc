/** A scene file's boxes, spheres, suns and spots in PlayCanvas, with its volumetric fog. See ../beside_playcanvas.py. */

import * as pc from "playcanvas";

let app, camera, frame, lights;

const colorOf = (rgb = 1) => new pc.Color(...(rgb.length ? rgb : [rgb, rgb, rgb])).gamma();

function add(name, options, position = [0, 0, 0]) {
  const entity = new pc.Entity();
  entity.addComponent(name, options);
  entity.setPosition(...position);
  app.root.addChild(entity);
  return entity;
}

function addLight({ type, position, look_at, direction, color, intensity, outer_angle }) {
  const shared = { color: colorOf(color), castShadows: true, shadowType: pc.SHADOW_PCF1_32F, shadowResolution: 2048 };
  const own =
    type === "sun"
      ? { type: "directional", shadowDistance: 30, shadowBias: 0.05, normalOffsetBias: 0.05 }
      : {
          type: "spot",
          range: 40,
          falloffMode: pc.LIGHTFALLOFF_INVERSESQUARED,
          innerConeAngle: outer_angle - 0.15,
          outerConeAngle: outer_angle + 0.15,
          shadowBias: 0.05,
          normalOffsetBias: 0.05,
        };
  const entity = add("light", { ...shared, ...own }, position);
  entity.lookAt(...(look_at ?? direction));
  // Its lights shine down their own Y axis.
  entity.rotateLocal(90, 0, 0);
  // Its matte surfaces leave out 1/pi, and its inverse square is 16 / (r^2 + 1).
  return { light: entity.light, intensity: intensity / Math.PI / (type === "sun" ? 1 : 16) };
}

export function build(scene, [width, height]) {
  const canvas = document.body.appendChild(document.createElement("canvas"));
  app = new pc.Application(canvas, { graphicsDeviceOptions: { antialias: false, alpha: false } });
  app.graphicsDevice.maxPixelRatio = 1;
  app.setCanvasResolution(pc.RESOLUTION_FIXED, width, height);
  app.scene.lighting.shadowType = pc.SHADOW_PCF1_32F;
  for (const { type, position, size, radius, material: name } of scene.objects) {
    const material = new pc.StandardMaterial();
    material.diffuse = colorOf(scene.materials[name].color);
    material.update();
    add("render", { type, material }, position).setLocalScale(...(size ?? Array(3).fill(2 * radius)));
  }
  lights = scene.lights.map(addLight);
  const { position, look_at, fov } = scene.camera;
  camera = add("camera", { fov, nearClip: 0.1, farClip: 60, clearColor: new pc.Color(0, 0, 0) }, position);
  camera.lookAt(...look_at);
  frame = new pc.CameraFrame(app, camera.camera);
  const [{ density, anisotropy }] = scene.fog;
  const sun = lights.find(({ light }) => light.type === "directional")?.light ?? null;
  Object.assign(frame.volumetricFog, { enabled: true, light: sun, localSpotLights: !sun, density, anisotropy });
  Object.assign(frame.volumetricFog, { heightFalloff: 0, maxDistance: 30 });
}

/** `gains` multiply the lights on surfaces, the lights in the fog, the ambient on surfaces and the ambient in the fog. */
export function tune({ samples, gains: [lit, beams, ambient, haze], ...fog }) {
  for (const { light, intensity } of lights) {
    light.intensity = intensity * lit;
    // Nothing moves but the camera. A sun's shadow follows that, so only a lamp's can be kept.
    if (light.type === "spot") light.shadowUpdateMode = pc.SHADOWUPDATE_THISFRAME;
  }
  app.scene.ambientLight = colorOf(ambient);
  const scattering = (Math.PI * beams) / lit;
  Object.assign(frame.volumetricFog, fog, { intensity: scattering, localIntensity: scattering, ambientIntensity: haze });
  frame.rendering.samples = samples;
  frame.update();
}

/** Draws a frame, and waits for it. */
export function draw() {
  app.update(0.016);
  app.render();
  const { gl } = app.graphicsDevice;
  gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
}

/** The frame before tone mapping, as RGBA rows from the bottom. */
export function linear() {
  draw();
  const { gl, width, height } = app.graphicsDevice;
  const pixels = new Float32Array(4 * width * height);
  const bound = gl.getParameter(gl.READ_FRAMEBUFFER_BINDING);
  gl.bindFramebuffer(gl.READ_FRAMEBUFFER, gl.createFramebuffer());
  const texture = frame.renderPassCamera.sceneTexture.impl._glTexture;
  gl.framebufferTexture2D(gl.READ_FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.FLOAT, pixels);
  gl.bindFramebuffer(gl.READ_FRAMEBUFFER, bound);
  return pixels;
}

/** The milliseconds of each frame, with the camera swaying. */
export function time(frames) {
  return Array.from({ length: frames }, (_, index) => {
    const start = performance.now();
    camera.translate(index % 2 ? -0.01 : 0.01, 0, 0);
    draw();
    return performance.now() - start;
  });
}
