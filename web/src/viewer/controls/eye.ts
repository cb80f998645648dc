import { Box3, MathUtils, Matrix4, OrthographicCamera, PerspectiveCamera, Quaternion, Vector3 } from "three";
import type { Pose } from "../manifest";

const Y = new Vector3(0, 1, 0);

/** Where the visitor is and how they see, in the bundle's space. It keeps a three.js camera in step. */
export class Eye {
  readonly position = new Vector3();
  readonly rotation = new Quaternion();
  /** What turning goes round, and walking is level to. */
  readonly up = Y.clone();
  /** To the point that is looked at, which orbiting goes round. */
  distance = 1;
  fov = 50;
  /** In metres, if the view is orthographic. */
  height: number | null = null;
  shift: Pose["shift"] = [0, 0];
  aspect = 1;
  /** The scene's point that is zero in the bundle. */
  readonly origin = new Vector3();
  /** Around all that can be drawn. */
  readonly bounds = new Box3();
  private readonly perspective = new PerspectiveCamera();
  private readonly orthographic = new OrthographicCamera();

  /** The camera, as of the last `update`. */
  get camera(): PerspectiveCamera | OrthographicCamera {
    return this.height === null ? this.perspective : this.orthographic;
  }

  /** One of the view's own directions, in the bundle's space. */
  axis(x: number, y: number, z: number): Vector3 {
    return new Vector3(x, y, z).applyQuaternion(this.rotation);
  }

  get target(): Vector3 {
    return this.axis(0, 0, -this.distance).add(this.position);
  }

  /** The metres from the top of the picture to its bottom, at the point that is looked at. */
  get span(): number {
    return this.height ?? 2 * this.distance * Math.tan(MathUtils.degToRad(this.fov / 2));
  }

  /** In the scene's own coordinates. */
  get pose(): Pose {
    const steep = Math.abs(this.axis(0, 0, 1).dot(this.up)) > 0.999;
    return {
      type: this.height === null ? "perspective" : "orthographic",
      position: this.position.clone().add(this.origin).toArray(),
      look_at: this.target.add(this.origin).toArray(),
      up: (steep ? this.axis(0, 1, 0) : this.up).toArray(),
      fov: this.fov,
      height: this.height,
      shift: this.shift,
    };
  }

  /** What a pose leaves out stays as it is. */
  set pose(changes: Partial<Pose>) {
    const { type, position, look_at, up, fov, height, shift } = { ...this.pose, ...changes };
    const target = new Vector3(...look_at).sub(this.origin);
    this.position.set(...position).sub(this.origin);
    this.distance = this.position.distanceTo(target);
    this.up.set(...up).normalize();
    this.rotation.setFromRotationMatrix(new Matrix4().lookAt(this.position, target, this.up));
    // A camera from a model states its own tilted top as up. If its horizon is level, it means the world's.
    if (Math.abs(this.axis(1, 0, 0).y) < 1e-4 && this.axis(0, 1, 0).y > -1e-4) this.up.copy(Y);
    [this.fov, this.shift, this.height] = [fov, shift, null];
    if (type === "orthographic") this.height = height ?? this.span;
  }

  update(): void {
    const { camera, aspect, shift } = this;
    // In VR it rides on a rig, and the headset places it.
    if (camera.parent) return;
    // Software renderers garble a triangle with a corner exactly level with the eye, which round numbers make likely.
    camera.position.copy(this.position).add(this.axis(0, 0, -Math.min(this.distance * 1.37e-4, 7.3e-4)));
    camera.quaternion.copy(this.rotation);
    [camera.near, camera.far] = this.depthRange();
    if (camera instanceof PerspectiveCamera) camera.fov = this.fov;
    else
      [camera.left, camera.right, camera.bottom, camera.top] = [-aspect, aspect, -1, 1].map((x) => (x * this.span) / 2);
    camera.setViewOffset(aspect, 1, shift[0], -shift[1], aspect, 1);
    camera.updateMatrixWorld();
  }

  /** As narrow as it can be, for the sake of the depth buffer. */
  private depthRange(): [number, number] {
    const box = this.bounds.clone().expandByPoint(this.target);
    const far =
      1.1 * (box.getCenter(new Vector3()).distanceTo(this.position) + box.getSize(new Vector3()).length() / 2);
    if (this.height !== null) return [0, far];
    const near = Math.max(Math.min(0.05, this.distance / 100), box.distanceToPoint(this.position) / 100, far / 1e6);
    return [Math.min(near, this.distance / 2), far];
  }
}
