/** An equirectangular picture all round the camera, shown exactly as it is stored. */

import { BackSide, BoxGeometry, LinearFilter, Mesh, RepeatWrapping, Scene, ShaderMaterial, Texture } from "three";
import fragmentShader from "./panorama.glsl";
import vertexShader from "./surround.glsl";

export class Panorama extends Scene {
  private readonly picture = new Texture<ImageBitmap>();

  constructor() {
    super();
    Object.assign(this.picture, { wrapS: RepeatWrapping, minFilter: LinearFilter, generateMipmaps: false });
    const uniforms = { picture: { value: this.picture } };
    const material = new ShaderMaterial({ uniforms, vertexShader, fragmentShader, side: BackSide, depthTest: false });
    this.add(Object.assign(new Mesh(new BoxGeometry(), material), { frustumCulled: false }));
  }

  /** One is kept at a time, since each takes tens of megabytes. */
  set(bitmap: ImageBitmap): void {
    this.picture.dispose();
    this.picture.image?.close();
    this.picture.image = bitmap;
    this.picture.needsUpdate = true;
  }
}
