/** Lines that show where the fog's solids are. */

import { BufferGeometry, Color, Float32BufferAttribute, LineBasicMaterial, LineSegments, Vector3 } from "three";
import type { Volume } from "../medium";

type Point = [number, number, number];

const AROUND = 48;
const COMPASS = [0, 1, 2, 3].map((quarter) => (quarter * Math.PI) / 2);

/** The segments of a closed curve, whose angle starts at `first`. */
function loop(steps: number, pointAt: (angle: number) => Point, first = 0): Point[] {
  return Array.from({ length: 2 * steps }, (_, end) => pointAt(first + (2 * Math.PI * Math.ceil(end / 2)) / steps));
}

function segmentsOf(type: Volume["type"]): Point[] {
  const { sin, cos } = Math;
  const ring =
    (y: number, radius: number) =>
    (angle: number): Point => [radius * cos(angle), y, radius * sin(angle)];
  if (type === "sphere") {
    return [ring(0, 1), (a: number): Point => [cos(a), sin(a), 0], (a: number): Point => [0, sin(a), cos(a)]].flatMap(
      (circle) => loop(AROUND, circle),
    );
  }
  const [steps, radius, first] = type === "box" ? [4, Math.SQRT2, Math.PI / 4] : [AROUND, 1, 0];
  const [low, high] = [ring(-1, radius), ring(1, type === "cone" ? 0 : radius)];
  const sides = COMPASS.flatMap((angle) => [low(first + angle), high(first + angle)]);
  return [...loop(steps, low, first), ...loop(steps, high, first), ...sides];
}

/**
 * An object to add to the scene: white around solids with density, and amber around those with only light.
 * Dispose of its geometry and material when it is done with.
 */
export function outlineVolumes(volumes: readonly Volume[]): LineSegments<BufferGeometry, LineBasicMaterial> {
  const positions: number[] = [];
  const colors: number[] = [];
  for (const { bounded, type, worldFromLocal, extinction } of volumes) {
    const color = new Color(Math.max(...extinction) > 0 ? "#fff" : "#fb3");
    for (const point of bounded ? segmentsOf(type) : []) {
      positions.push(...new Vector3(...point).applyMatrix4(worldFromLocal));
      colors.push(...color);
    }
  }
  const geometry = new BufferGeometry()
    .setAttribute("position", new Float32BufferAttribute(positions, 3))
    .setAttribute("color", new Float32BufferAttribute(colors, 3));
  const look = {
    vertexColors: true,
    toneMapped: false,
    fog: false,
    transparent: true,
    opacity: 0.6,
    depthWrite: false,
  };
  return new LineSegments(geometry, new LineBasicMaterial(look));
}
