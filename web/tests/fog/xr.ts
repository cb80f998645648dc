/** A hand-held torch in an emulated headset. */

import { metaQuest3, XRDevice } from "iwer";
import { Vector3 } from "three";
import { type Setting, Stage } from "./stage";

/**
 * Sweeps the torch and the head over a few frames to where `setting` has them. Returns the very frame in which they
 * arrive, both eyes side by side, and where the eyes were.
 */
export async function sweep(setting: Setting) {
  const device = new XRDevice(metaQuest3, { stereoEnabled: true, fovy: ((setting.fov ?? 50) * Math.PI) / 180 });
  device.installRuntime({ forceInstall: true });
  const stage = new Stage({ ...setting, position: [0, 0, 0], look_at: [0, 0, -1] });
  const { renderer, scene, camera } = stage;
  const [torch] = stage.lights;
  const rest = torch.position.clone();
  const [x, y, z] = setting.position ?? [0, 1.6, 0];
  document.body.append(renderer.domElement);
  renderer.shadowMap.enabled = renderer.xr.enabled = true;
  const session = await (navigator.xr as XRSystem).requestSession("immersive-vr", {
    optionalFeatures: ["local-floor"],
  });
  await renderer.xr.setSession(session);
  let left = 3;
  device.position.set(x + 0.2 * left, y, z);
  const seen = await new Promise((done) =>
    renderer.setAnimationLoop(() => {
      torch.position.copy(rest).x += 0.2 * left;
      renderer.render(scene, camera);
      if (!left) {
        renderer.setAnimationLoop(null);
        const eyes = renderer.xr
          .getCamera()
          .cameras.map((eye) => [...new Vector3().setFromMatrixPosition(eye.matrixWorld)]);
        done({ pixels: stage.read(), eyes });
      }
      left--;
      device.position.set(x + 0.2 * left, y, z);
    }),
  );
  await session.end();
  return seen;
}
