import { MathUtils } from "three";
import { Eye } from "../controls/eye";
import type { Pose } from "../manifest";
import type { Viewer } from "../viewer";

const MILLISECONDS = 1200;

/** Carries the camera to a pose, unless `isWanted` turns false on the way. */
export async function glide(viewer: Viewer, pose: Pose, isWanted: () => boolean): Promise<void> {
  const [from, to] = [viewer.pose(), pose].map((end) => Object.assign(new Eye(), { pose: end }));
  // Being moved makes people ill in a headset.
  const jumps = viewer.headset?.presenting || matchMedia("(prefers-reduced-motion: reduce)").matches;
  const between = Object.assign(new Eye(), { pose });
  for (const start = performance.now(); !jumps && from.height === null && to.height === null; ) {
    await new Promise(requestAnimationFrame);
    const share = MathUtils.smootherstep(performance.now() - start, 0, MILLISECONDS);
    if (!isWanted()) return;
    if (share === 1) break;
    between.position.lerpVectors(from.position, to.position, share);
    between.rotation.slerpQuaternions(from.rotation, to.rotation, share);
    between.fov = MathUtils.lerp(from.fov, to.fov, share);
    viewer.setPose(between.pose);
  }
  viewer.setPose(pose);
}
