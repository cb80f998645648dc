/** A `[[fog]]` table, checked and placed. */

import { Euler, MathUtils, Matrix4, Vector3 } from "three";
import { FARTHEST, type FogKeys, Table, type Triple } from "./keys";

/** A type's place in this list is its shape in GLSL. */
export const FOG_TYPES = ["uniform", "height", "sphere", "box", "cylinder", "cone"] as const;
const KOSCHMIEDER = 3.912;
const SMALLEST = 1e-9;
const MOST_FORWARD = 0.999999;

export interface VolumeLight {
  ambient: Triple;
  directed: Triple;
  /** The directed light's source, or else its unit direction of travel. */
  from: Vector3;
  hasSource: boolean;
  anisotropy: number;
  fade: number;
  heldLamps: Vector3[];
  heldSuns: Vector3[];
}

export interface Volume {
  type: (typeof FOG_TYPES)[number];
  /** Whether it is a solid. Uniform and height fog have no end. */
  bounded: boolean;
  /** A solid fills [-1, 1] in its own space. Height fog thins by e for each unit above its own y = 0. */
  worldFromLocal: Matrix4;
  extinction: Triple;
  albedo: Triple;
  anisotropy: number;
  emission: Triple;
  softness: number;
  /** Fog that states no type is uniform, but is taken to end somewhere below the sun. */
  sunlit: boolean;
  light?: VolumeLight;
}

/** `path` names the table in errors, and `origin` is the point of its space that lies at the world's zero. */
export function readVolume(keys: FogKeys, path: string, origin: Vector3): Volume {
  const table: Table = new Table(keys, path);
  let type = (table.get("type") ?? "uniform") as Volume["type"];
  if (!FOG_TYPES.includes(type)) table.refuse("type", `one of ${FOG_TYPES.join(", ")} (grids come with a bake)`);
  const bounded = FOG_TYPES.indexOf(type) > 1;
  const worldFromLocal = bounded ? placeSolid(table, type) : new Matrix4();
  if (type === "height") {
    const falloff = table.number("falloff", 0.2, 0);
    worldFromLocal.makeScale(1, 1 / (falloff || 1), 1).setPosition(0, table.number("base_height", 0, -FARTHEST), 0);
    if (!falloff) type = "uniform";
  }
  const grey = table.prefers("density", "visibility") ? KOSCHMIEDER / table.number("visibility", 1, SMALLEST) : 0.05;
  const anisotropy = table.number("anisotropy", 0.6, -MOST_FORWARD, MOST_FORWARD);
  const light = table.get("light");
  const volume = {
    type,
    bounded,
    worldFromLocal: worldFromLocal.premultiply(new Matrix4().makeTranslation(-origin.x, -origin.y, -origin.z)),
    extinction: table.triple("density", grey, 0),
    albedo: table.color("albedo", 0.9, 1),
    anisotropy,
    emission: table.color("emission", 0),
    softness: bounded ? table.number("softness", 0, 0, 1) : 0,
    sunlit: !table.get("type"),
    light: light === undefined ? light : readLight(new Table(light, `${path}.light`), anisotropy, origin),
  };
  table.close();
  return volume;
}

function placeSolid(table: Table, type: Volume["type"]): Matrix4 {
  const half = new Vector3();
  if (type === "box") half.fromArray(table.triple("size", 1, SMALLEST)).divideScalar(2);
  else half.setScalar(table.number("radius", 1, SMALLEST));
  if (type === "cylinder" || type === "cone") half.y = table.number("height", 1, SMALLEST) / 2;
  const scale = table.triple("scale", 1);
  if (scale.some((factor) => Math.abs(factor) < SMALLEST)) table.refuse("scale", "other than zero on each axis");
  const [xy, xz, yz] = table.triple("shear", [0, 0, 0]);
  const degrees = table.triple("rotation", [0, 0, 0]);
  return new Matrix4()
    .makeRotationFromEuler(new Euler(...(degrees.map(MathUtils.degToRad) as Triple), "ZYX"))
    .multiply(new Matrix4().makeShear(0, 0, xy, 0, xz, yz))
    .scale(half.multiply(new Vector3(...scale)))
    .setPosition(...table.triple("position", [0, 0, 0]));
}

function readLight(table: Table, anisotropy: number, origin: Vector3): VolumeLight {
  const point = (values: Triple) => new Vector3(...values).sub(origin);
  const unit = (values: Triple) => new Vector3(...values).normalize();
  const hasSource = table.prefers("direction", "source");
  const from = hasSource ? point(table.triple("source", [0, 0, 0])) : unit(table.triple("direction", [0, -1, 0]));
  if (!hasSource && !from.length()) table.refuse("direction", "other than zero");
  const light = {
    ambient: table.color("ambient", 0),
    directed: table.color("directed", 0),
    from,
    hasSource,
    anisotropy: table.number("anisotropy", anisotropy, -MOST_FORWARD, MOST_FORWARD),
    fade: table.number("fade", 0, 0),
    heldLamps: table.vectors("holds_lamps").map(point),
    heldSuns: table.vectors("holds_suns").map(unit),
  };
  table.close();
  return light;
}
