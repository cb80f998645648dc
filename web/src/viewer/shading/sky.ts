/** The sky behind everything. A scene without one has a black sky, so that the fog before it is developed too. */
import {
  BufferAttribute,
  BufferGeometry,
  DataTexture,
  DoubleSide,
  HalfFloatType,
  LinearFilter,
  MathUtils,
  Matrix3,
  Mesh,
  RepeatWrapping,
  RGBAFormat,
  Texture,
  Vector3,
} from "three";
import { gunzip } from "../../fog/voxel/unpack";
import type { Light, Sky } from "../manifest";
import { SurfaceMaterial, type Uniforms } from "./materials";
import fragmentShader from "./sky.glsl";
import vertexShader from "./sky.vertex.glsl";

export type FetchBytes = (name: string) => Promise<Uint8Array>;

export class SkyMesh extends Mesh<BufferGeometry, SurfaceMaterial> {
  #wanted: Sky | null = null;

  constructor(shared: Uniforms) {
    const corners = new BufferAttribute(new Float32Array([-1, -1, 0, 3, -1, 0, -1, 3, 0]), 3);
    const own = { base: null, detail: null, scale: 0, worldFromSky: new Matrix3(), suns: [] };
    const uniforms = { ...shared, ...Object.fromEntries(Object.entries(own).map(([key, value]) => [key, { value }])) };
    super(
      new BufferGeometry().setAttribute("position", corners),
      new SurfaceMaterial({ uniforms, vertexShader, fragmentShader, depthWrite: false, side: DoubleSide }),
    );
    this.material.own.SUNS = 0;
    this.material.userData.sky = true;
    this.frustumCulled = false;
    // After the opaque surfaces, which hide most of it.
    this.renderOrder = 1e6;
    this.raycast = () => {};
  }

  /** Calls `arrived` for the small picture, and again for its detail. */
  async load(sky: Sky | null, fetchBytes: FetchBytes, arrived: () => void): Promise<void> {
    this.#wanted = sky;
    const { uniforms, own } = this.material;
    const halves =
      sky && (await gunzip((await fetchBytes(sky.base)) as BlobPart, sky.base, 8 * sky.width * sky.height));
    if (this.#wanted !== sky) return;
    this.#show("detail");
    this.#show("base");
    if (sky && halves) {
      const texels = new Uint16Array(halves.buffer, halves.byteOffset, halves.length / 2);
      this.#show("base", new DataTexture(texels, sky.width, sky.height, RGBAFormat, HalfFloatType));
      uniforms.scale.value = sky.scale;
      uniforms.worldFromSky.value.fromArray(sky.world_from_sky).transpose();
    }
    Object.assign(own, { PICTURE: !!sky, DETAIL: false });
    arrived();
    if (!sky?.detail) return;
    const file = new Blob([(await fetchBytes(sky.detail)) as BlobPart]);
    const image = await createImageBitmap(file, { colorSpaceConversion: "none" });
    if (this.#wanted !== sky) return;
    this.#show("detail", new Texture(image));
    own.DETAIL = true;
    arrived();
  }

  setSuns(lights: readonly Light[]): void {
    const discs = lights.filter((light) => light.type === "sun" && light.outer_angle > 1e-4);
    this.material.own.SUNS = discs.length;
    this.material.uniforms.suns.value = discs.flatMap(({ direction, color, outer_angle }) => {
      const rim = MathUtils.degToRad(outer_angle);
      const nits = color.map((lux) => lux / (Math.PI * Math.sin(rim) ** 2));
      return [...new Vector3(...direction).negate(), 2 * Math.sin(rim / 2), ...nits, 0];
    });
  }

  override dispose(): void {
    this.#wanted = null;
    this.#show("base");
    this.#show("detail");
    this.geometry.dispose();
    this.material.dispose();
  }

  #show(name: "base" | "detail", texture?: Texture): void {
    const uniform = this.material.uniforms[name];
    uniform.value?.dispose();
    const filters = { minFilter: LinearFilter, magFilter: LinearFilter, generateMipmaps: false };
    uniform.value =
      texture && Object.assign(texture, filters, { wrapS: RepeatWrapping, flipY: false, needsUpdate: true });
  }
}
