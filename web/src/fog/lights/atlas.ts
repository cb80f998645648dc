/** The one texture that holds every light's shadow. A tile is drawn again only when what it shows has changed. */
import {
  DepthTexture,
  Frustum,
  GreaterEqualCompare,
  Group,
  HalfFloatType,
  LessEqualCompare,
  LinearFilter,
  NearestFilter,
  OrthographicCamera,
  RedFormat,
  type Texture,
  Vector4,
  type WebGLRenderer,
  WebGLRenderTarget,
} from "three";
import { borrow } from "./borrowing";
import { type Casters, stamped } from "./casters";
import type { Tile } from "./tiles";

/** Metres from a lamp within which nothing casts a shadow. */
const NEAR = 1e-3;

export class Atlas {
  readonly uniforms = {
    tyShadowAtlas: { value: null as Texture | null },
    tyShadowTint: { value: null as Texture | null },
    tyShadowLayout: { value: new Vector4() },
  };
  #target?: WebGLRenderTarget;
  /** By a tile's stamp: that of all the casters when it was last checked, and that of those that it shows. */
  #drawn = new Map<number, number[]>();
  #root = Object.assign(new Group(), { matrixWorldAutoUpdate: false });
  #camera = Object.assign(new OrthographicCamera(), { matrixWorldAutoUpdate: false, updateProjectionMatrix() {} });

  draw(renderer: WebGLRenderer, tiles: Tile[], casters: Casters, width: number, height: number): void {
    const drawn = new Map<number, number[]>();
    const fresh = this.#reserve(renderer, width, height, casters.hasPanes);
    let restore = fresh ? borrow(renderer, this.#target!) : undefined;
    const frustum = new Frustum();
    for (const tile of tiles) {
      const { x, y, side, zoom, sunScale } = tile;
      const key = stamped(stamped(0, [x, y, side, zoom, sunScale]), tile.worldFromTile.elements);
      let stamps = this.#drawn.get(key);
      if (stamps?.[0] !== casters.stamp) {
        const camera = this.#aim(tile);
        frustum.setFromProjectionMatrix(camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse));
        const seen = casters.list.filter(({ bounds }) => frustum.intersectsBox(bounds));
        const stamp = seen.reduce((sum, caster) => sum + caster.stamp, 0);
        if (stamps?.[1] !== stamp) {
          restore ??= borrow(renderer, this.#target!);
          const texel = 2 / (zoom * side);
          casters.tile.value.set(
            sunScale && texel,
            sunScale ? 0 : texel,
            sunScale,
            this.uniforms.tyShadowLayout.value.z,
          );
          this.#root.children = seen.map((caster) => caster.standIn);
          this.#target!.scissor.copy(this.#target!.viewport.set(x, y, side, side));
          renderer.setRenderTarget(this.#target!);
          renderer.clear();
          renderer.render(this.#root, camera);
        }
        stamps = [casters.stamp, stamp];
      }
      drawn.set(key, stamps);
    }
    this.#drawn = drawn;
    this.#root.children = [];
    restore?.();
  }

  dispose(): void {
    this.#target?.dispose();
    this.#target = undefined;
    this.#drawn.clear();
  }

  /** It only ever grows, so that a blinking light allocates nothing. Returns whether it is new. */
  #reserve(renderer: WebGLRenderer, width: number, height: number, panes: boolean): boolean {
    const old = this.#target;
    const layout = this.uniforms.tyShadowLayout.value;
    if (old && old.width >= width && old.height >= height && layout.w >= +panes) return false;
    this.dispose();
    width = Math.max(width, old?.width ?? 0);
    height = Math.max(height, old?.height ?? 0);
    const reversed = renderer.state.buffers.depth.getReversed?.() ?? false;
    const depthTexture = new DepthTexture(width, height);
    depthTexture.compareFunction = reversed ? GreaterEqualCompare : LessEqualCompare;
    depthTexture.magFilter = depthTexture.minFilter = LinearFilter;
    const color = panes ? { type: HalfFloatType } : { format: RedFormat };
    const filters = { minFilter: NearestFilter, magFilter: NearestFilter };
    this.#target = new WebGLRenderTarget(width, height, { depthTexture, ...color, ...filters });
    this.#target.scissorTest = true;
    this.uniforms.tyShadowAtlas.value = depthTexture;
    this.uniforms.tyShadowTint.value = this.#target.texture;
    layout.set(1 / width, 1 / height, +reversed, +panes);
    return true;
  }

  /** Depth comes from caster.glsl, so the projection's only has to pass either convention's clipping. */
  #aim({ worldFromTile, zoom, sunScale }: Tile): OrthographicCamera {
    const camera = this.#camera;
    const [z, w] = sunScale
      ? [
          [-sunScale, 0],
          [0, 1],
        ]
      : [
          [-0.5, -NEAR / 2],
          [-1, 0],
        ];
    camera.projectionMatrix.set(zoom, 0, 0, 0, 0, zoom, 0, 0, 0, 0, z[0], z[1], 0, 0, w[0], w[1]);
    camera.matrixWorldInverse.copy(camera.matrixWorld.copy(worldFromTile)).invert();
    camera.layers.enableAll();
    return camera;
  }
}
