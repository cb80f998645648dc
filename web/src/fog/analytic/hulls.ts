/** Coarse meshes that enclose the solids which fill [-1, 1]. */

import { BoxGeometry, type BufferGeometry, CylinderGeometry, IcosahedronGeometry } from "three";
import { screenMesh } from "../frame/pass";
import type { Volume } from "../medium";

const SIDES = 10;
const TO_CORNER = 1 / Math.cos(Math.PI / SIDES);
/** An icosahedron that is divided once keeps its faces at least 0.934 of its radius from its centre. */
const TO_VERTEX = 1.071;

export function hullOf(type: Volume["type"]): BufferGeometry {
  if (type === "sphere") return new IcosahedronGeometry(TO_VERTEX, 1);
  if (type === "box") return new BoxGeometry(2, 2, 2);
  if (type === "uniform" || type === "height") return screenMesh().geometry;
  return new CylinderGeometry(type === "cone" ? 0 : TO_CORNER, TO_CORNER, 2, SIDES);
}
