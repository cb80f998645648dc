import { Group, Vector3, type WebGLRenderer } from "three";
import type { Viewer } from "./viewer";

const DEAD_ZONE = 0.2;
const SNAP = Math.PI / 6;
/** Metres each second: a walk. */
const PACE = 1.5;
const NEAREST = 0.1;
const Y = new Vector3(0, 1, 0);

/** A WebXR session. The head starts where the camera was; the left stick walks, and the right one turns. */
export class Headset {
  private readonly rig = new Group();
  private session?: XRSession;
  private turned = false;

  constructor(
    private readonly viewer: Viewer,
    private readonly renderer: WebGLRenderer,
  ) {
    // three.js starts the window's loop when a session ends.
    renderer.xr.addEventListener("sessionend", () => renderer.setAnimationLoop(null));
  }

  get presenting(): boolean {
    return !!this.session;
  }

  get frameRate(): number | undefined {
    return this.session && (this.session.frameRate ?? 72);
  }

  async supported(): Promise<boolean> {
    return (await navigator.xr?.isSessionSupported("immersive-vr").catch(() => false)) ?? false;
  }

  async enter(): Promise<void> {
    if (this.session) return this.session.end();
    const { viewer, renderer } = this;
    const session = await navigator.xr!.requestSession("immersive-vr");
    const pose = viewer.pose();
    viewer.setPose({ type: "perspective" });
    const side = viewer.eye.axis(1, 0, 0);
    this.rig.rotation.y = Math.atan2(-side.z, side.x);
    viewer.eye.update();
    const { camera } = viewer;
    [camera.near, camera.far] = [Math.min(camera.near, NEAREST), 2 * camera.far];
    camera.position.set(0, 0, 0);
    this.rig.add(camera);
    this.session = session;
    session.addEventListener("end", () => {
      this.session = undefined;
      renderer.xr.enabled = false;
      this.rig.clear();
      viewer.setPose(pose);
    });
    renderer.xr.enabled = true;
    renderer.xr.setReferenceSpaceType("local");
    let last = 0;
    // The renderer's own `setAnimationLoop` would start the window's loop too.
    renderer.xr.setAnimationLoop((time) => {
      this.steer(session, Math.min((time - last) / 1000, 0.1));
      last = time;
      viewer.frame(time);
    });
    await renderer.xr.setSession(session).catch(async (error) => {
      await session.end();
      throw error;
    });
  }

  private steer(session: XRSession, seconds: number): void {
    const { rig } = this;
    const { position } = this.viewer.eye;
    for (const { gamepad, handedness } of session.inputSources) {
      const [, , right = 0, back = 0] = (gamepad?.axes ?? []).map((push) => (Math.abs(push) > DEAD_ZONE ? push : 0));
      if (handedness === "right") {
        // Turning in steps makes fewer people ill.
        if (right && !this.turned) rig.rotation.y -= Math.sign(right) * SNAP;
        this.turned = right !== 0;
      } else {
        const side = new Vector3().setFromMatrixColumn(this.renderer.xr.getCamera().matrixWorld, 0).setY(0).normalize();
        position.addScaledVector(side, right * PACE * seconds).addScaledVector(side.cross(Y), back * PACE * seconds);
      }
    }
    rig.position.copy(position);
    rig.updateMatrixWorld();
  }
}
