/** The view as text: in the page's address, and as a table for a scene file. */

import { QUALITIES } from "../../fog";
import type { Pose } from "../manifest";
import { MOST_DENSITY, type Settings, type Technique } from "../settings";
import type { Viewer } from "../viewer";

const KEYS = ["position", "look_at", "up", "fov", "height", "technique", "quality", "density", "mode"];
/** Browsers limit how often the address may change. */
const SETTLING_MS = 400;

/** Starts from the view in the address, and keeps the address up to date. */
export function keepInLink(viewer: Viewer): void {
  let timer = 0;
  let written = "";
  const follow = () => {
    readLink(viewer);
    written = linkTo(viewer);
  };
  const write = () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      // A visitor who has not moved keeps the address that they came by.
      if (!viewer.manifest || linkTo(viewer) === written) return;
      written = linkTo(viewer);
      history.replaceState(null, "", written);
    }, SETTLING_MS);
  };
  viewer.addEventListener("manifest", follow, { once: true });
  addEventListener("hashchange", () => viewer.manifest && follow());
  for (const type of ["move", "settings"]) viewer.addEventListener(type, write);
}

export function linkTo(viewer: Viewer): string {
  const { technique, quality, density } = viewer.settings;
  const keys = { ...cameraKeys(viewer), technique, quality, density, mode: viewer.controls.mode };
  const usual: Record<string, unknown> = {
    technique: viewer.manifest?.techniques[0],
    quality: "auto",
    density: 1,
    mode: "orbit",
  };
  const others = location.hash
    .slice(1)
    .split("&")
    .filter((pair) => pair && !KEYS.includes(pair.split("=")[0]));
  const pairs = Object.entries(keys)
    .filter(([key, value]) => value !== usual[key])
    .map((pair) => pair.join("="));
  return `${location.href.split("#")[0]}#${[...others, ...pairs].join("&")}`;
}

export function viewTable(viewer: Viewer): string {
  const { type, shift } = viewer.pose();
  const taken = viewer.manifest?.views.map(({ name }) => name) ?? [];
  let number = taken.length + 1;
  while (taken.includes(`view ${number}`)) number++;
  const keys = {
    name: `view ${number}`,
    ...(type === "perspective" ? {} : { type }),
    ...cameraKeys(viewer),
    ...(shift.some(Boolean) ? { shift } : {}),
  };
  const lines = Object.entries(keys).map(([key, value]) => `${key} = ${JSON.stringify(value).replaceAll(",", ", ")}\n`);
  return `[[views]]\n${lines.join("")}`;
}

/** Whether it is on the clipboard. Over plain HTTP there is none, and the visitor is asked to copy it. */
export async function copy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    const box = document.body.appendChild(document.createElement("dialog"));
    const field = box.appendChild(Object.assign(document.createElement("textarea"), { value: text, readOnly: true }));
    box.onclose = () => box.remove();
    box.onclick = (event) => event.target === box && box.close();
    box.showModal();
    field.select();
    return false;
  }
}

/** Rounded to what cannot be seen. */
function cameraKeys(viewer: Viewer): Partial<Pose> {
  const { position, look_at, up, fov, height } = viewer.pose();
  const decimals = Math.min(
    Math.max(Math.ceil(-Math.log10(Math.min(viewer.eye.span, viewer.eye.distance))) + 3, 2),
    12,
  );
  const rounded = (values: number[], to: number) => values.map((value) => +value.toFixed(to)) as Pose["position"];
  return {
    position: rounded(position, decimals),
    look_at: rounded(look_at, decimals),
    ...(up[1] === 1 ? {} : { up: rounded(up, 4) }),
    ...(height === null ? { fov: +fov.toPrecision(4) } : { height: +height.toPrecision(4) }),
  };
}

/** Whatever makes no sense in it is passed over. */
function readLink(viewer: Viewer): void {
  const keys = new URLSearchParams(location.hash.slice(1));
  const numbers = (key: string, count: number) => {
    const values = keys.get(key)?.split(",").map(Number.parseFloat);
    return values?.length === count && values.every((value) => Math.abs(value) <= 1e9) ? values : undefined;
  };
  const [position, look_at, up] = ["position", "look_at", "up"].map((key) => numbers(key, 3) as Pose["up"] | undefined);
  const [fov, height, density] = ["fov", "height", "density"].map((key) => numbers(key, 1)?.[0] ?? Number.NaN);
  if (position && look_at && `${position}` !== `${look_at}`) {
    const lens: Partial<Pose> =
      height > 0 ? { type: "orthographic", height } : fov > 0 && fov < 180 ? { type: "perspective", fov } : {};
    viewer.setPose({ position, look_at, up: up?.some(Boolean) ? up : [0, 1, 0], ...lens });
  }
  const [technique, quality] = [keys.get("technique") as Technique, keys.get("quality") ?? ""];
  const { techniques } = viewer.manifest!;
  viewer.controls.mode = keys.get("mode") === "walk" ? "walk" : "orbit";
  viewer.change({
    technique: techniques.includes(technique) ? technique : techniques[0],
    quality: Object.hasOwn(QUALITIES, quality) ? (quality as Settings["quality"]) : "auto",
    density: density >= 0 ? Math.min(density, MOST_DENSITY) : 1,
  });
}
