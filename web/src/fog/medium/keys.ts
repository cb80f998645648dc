/** The keys of a scene file's `[[fog]]` tables, and their checks. Metres, degrees and linear RGB. */

import { Color, type Vector3 } from "three";

export type Triple = [number, number, number];
export type Vector = readonly number[] | Vector3;
/** One number for grey, three for linear RGB, an sRGB hex code such as `"#ffd9a0"`, or a `Color`. */
export type Rgb = number | readonly number[] | string | Color;

/** Light that a volume carries, as `tyndall fit` writes it. Only the `analytic` technique draws it. */
export interface BakedLightKeys {
  /** Nits for each metre, alike in all directions. */
  ambient?: Rgb;
  /** Nits for each metre, times the phase function; from a `source`, at 1 m from it. */
  directed?: Rgb;
  /** The way that the directed light travels. */
  direction?: Vector;
  /** Instead of a direction: the point that it spreads from. */
  source?: Vector;
  /** Of the directed light; by default the volume's. */
  anisotropy?: number;
  /** Per metre: how fast the directed light dims from its source, or past the volume's centre. */
  fade?: number;
  /** Positions of the lamps whose light is baked in, and which volumes with a `light` so leave out. */
  holds_lamps?: readonly Vector[];
  /** Likewise, the directions of travel of suns. */
  holds_suns?: readonly Vector[];
}

interface Common {
  /** Extinction per metre; 0.05 by default. */
  density?: number | readonly number[];
  /** Instead of a density: how many metres one can see. */
  visibility?: number;
  /** The share of stopped light that is scattered; 0.9 by default. */
  albedo?: Rgb;
  /** Henyey-Greenstein's g, positive forward; 0.6 by default. */
  anisotropy?: number;
  /** In nits; each metre gives off density x emission. */
  emission?: Rgb;
  light?: BakedLightKeys;
}

interface Solid extends Common {
  position?: Vector;
  /** Degrees about X, then Y, then Z. */
  rotation?: Vector;
  scale?: number | Vector;
  /** After the scale: X gained for each metre of Y, X for each of Z, and Y for each of Z. */
  shear?: Vector;
  /** From 0, even throughout, to 1, fading to nothing at its sides. */
  softness?: number;
}

export type FogKeys =
  | (Common & { type?: "uniform" })
  | (Common & { type: "height"; base_height?: number; falloff?: number })
  | (Solid & { type: "sphere"; radius?: number })
  | (Solid & { type: "box"; size?: number | Vector })
  | (Solid & { type: "cylinder" | "cone"; radius?: number; height?: number });

export const FARTHEST = 1e9;
const BRIGHTEST = 1e15;

/** Reads one table's keys. Whatever was never asked for is an unknown key. */
export class Table {
  readonly #known: string[] = [];
  readonly #keys: Record<string, unknown>;

  constructor(
    keys: unknown,
    readonly path: string,
  ) {
    if (!keys || typeof keys !== "object" || Array.isArray(keys)) this.refuse("", "an object of keys", keys);
    this.#keys = keys as Record<string, unknown>;
  }

  refuse(key: string, wanted: string, value: unknown = this.#keys[key]): never {
    const shown = typeof value === "number" ? value : JSON.stringify(value);
    throw new Error(`Tyndall: ${this.path}${key && `.${key}`} should be ${wanted}, not ${shown}.`);
  }

  get(key: string): unknown {
    this.#known.push(key);
    return this.#keys[key] ?? undefined;
  }

  /** Whether the second of two keys that say one thing is the one given. */
  prefers(first: string, second: string): boolean {
    const given = this.get(second) !== undefined;
    if (this.get(first) !== undefined && given) this.refuse(second, `left out beside ${first}`);
    return given;
  }

  number(key: string, usual: number, low: number, high = FARTHEST): number {
    const value = this.get(key) ?? usual;
    return within(value, low, high) ? value : this.refuse(key, `a number from ${low} to ${high}`);
  }

  /** Three numbers. Where `usual` is a single number, one may stand for all three. */
  triple(key: string, usual: number | Triple, low = -FARTHEST, high = FARTHEST, value = this.get(key)): Triple {
    const single = typeof usual === "number";
    const given = value ?? usual;
    const three = single && typeof given === "number" ? [given, given, given] : [...iterable(given)];
    if (three.length === 3 && three.every((part) => within(part, low, high))) return three as Triple;
    return this.refuse(key, `${single ? "one or " : ""}three numbers from ${low} to ${high}`, value);
  }

  color(key: string, usual: number, high = BRIGHTEST): Triple {
    const value = this.get(key);
    if (typeof value === "string" && !/^#([\da-f]{3}){1,2}$/i.test(value)) this.refuse(key, 'a colour like "#ffd9a0"');
    return this.triple(key, usual, 0, high, typeof value === "string" ? new Color(value) : value);
  }

  vectors(key: string): Triple[] {
    const list = this.get(key) ?? [];
    if (!Array.isArray(list)) this.refuse(key, "a list");
    return list.map((value) => this.triple(key, [0, 0, 0], -FARTHEST, FARTHEST, value));
  }

  close(): void {
    for (const key in this.#keys) {
      if (!this.#known.includes(key) && this.#keys[key] != null) {
        throw new Error(`Tyndall: ${this.path}.${key} is unknown. The keys: ${[...new Set(this.#known)].join(", ")}.`);
      }
    }
  }
}

function within(value: unknown, low: number, high: number): value is number {
  return typeof value === "number" && value >= low && value <= high;
}

function iterable(value: unknown): Iterable<unknown> {
  return Symbol.iterator in Object(value) ? (value as Iterable<unknown>) : [];
}
