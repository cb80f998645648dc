/** Starts the viewer's page. */

import "./page/viewer.css";
import { fetchManifest } from "./loading/fetching";
import type { Manifest } from "./manifest";
import { keepInLink } from "./page/link";
import { addToolbar } from "./page/toolbar";
import { Viewer } from "./viewer";
import { attachViews } from "./views";

const viewer = new Viewer();
const { dataset } = document.documentElement;
Object.assign(window, { viewer });

if ("capture" in dataset) {
  viewer.held = true;
  const capturing = import("./capture").then(
    ({ capture }) =>
      (manifest: Manifest, frames: number) =>
        capture(viewer, manifest, frames),
  );
  Object.assign(window, { capturing });
} else {
  viewer.change({ drift: !matchMedia("(prefers-reduced-motion: reduce)").matches });
  addToolbar(viewer);
  keepInLink(viewer);
  attachViews(viewer);
  const started =
    "live" in dataset
      ? import("./live").then(({ goLive }) => goLive(viewer))
      : fetchManifest().then((manifest) => viewer.show(manifest));
  started.catch((error) => viewer.fail(error.message));
}
