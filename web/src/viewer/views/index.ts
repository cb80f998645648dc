/** Steps between a scene's named views. At one, its path-traced panorama takes the place of the scene. */

import "./views.css";
import { Vector3 } from "three";
import { fetchFile } from "../loading/fetching";
import type { View } from "../manifest";
import { button, element } from "../page/elements";
import type { Viewer } from "../viewer";
import { glide } from "./glide";
import { Panorama } from "./panorama";

interface Visit {
  readonly view: View;
  hasArrived: boolean;
  /** The panorama that is being fetched or shown, and whether it is here. */
  file?: string;
  isLoaded?: boolean;
}

export function attachViews(viewer: Viewer): void {
  new Tour(viewer);
}

class Tour {
  private readonly bar = element("nav", { id: "views", ariaLabel: "Views", hidden: true });
  private readonly panorama = new Panorama();
  private visit: Visit | null = null;
  private listed = "";

  constructor(private readonly viewer: Viewer) {
    document.body.append(this.bar);
    viewer.addEventListener("manifest", () => this.follow());
    viewer.addEventListener("manifest", () => this.readLink(), { once: true });
    viewer.addEventListener("settings", () => this.present());
    viewer.addEventListener("move", () => this.visit?.hasArrived && !this.isAt(this.visit.view) && this.leave());
    for (const type of ["pointerdown", "wheel", "keydown"]) {
      viewer.canvas.addEventListener(type, () => this.visit?.hasArrived === false && this.leave(), { passive: true });
    }
    addEventListener("keydown", ({ code }) => {
      if (code === "PageDown" || code === "PageUp") this.step(code === "PageUp" ? -1 : 1);
    });
    const xr = viewer.renderer?.xr;
    xr?.addEventListener("sessionstart", () => xr.getSession()?.addEventListener("select", () => this.step(1)));
  }

  private get views(): View[] {
    return this.viewer.manifest?.views ?? [];
  }

  /** An edit may change the views, and takes their panoramas away until they have been traced again. */
  private follow(): void {
    const { views, visit } = this;
    if (JSON.stringify(views) !== this.listed) {
      this.listed = JSON.stringify(views);
      this.bar.replaceChildren(...views.map((view) => button(view.name, () => this.go(view))));
      this.bar.hidden = views.length === 0;
      if (visit && !this.listed.includes(JSON.stringify(visit.view))) this.leave();
    }
    if (this.visit) void this.fetch(this.visit);
    this.present();
  }

  private readLink(): void {
    const name = new URLSearchParams(location.hash.slice(1)).get("view");
    const view = this.views.find((one) => one.name === name);
    // A link that also holds a pose there keeps its direction.
    if (view) void this.go(view, () => this.isAt(view) || this.viewer.setPose(view.pose));
  }

  private step(by: number): void {
    const at = this.views.findIndex(({ name }) => name === this.visit?.view.name);
    const view = this.views.at((Math.max(at, by > 0 ? -1 : 0) + by) % this.views.length);
    if (view) void this.go(view);
  }

  private async go(view: View, travel?: () => unknown): Promise<void> {
    const visit: Visit = { view, hasArrived: false };
    this.begin(visit);
    void this.fetch(visit);
    await (travel ? travel() : glide(this.viewer, view.pose, () => this.visit === visit));
    if (this.visit !== visit) return;
    visit.hasArrived = true;
    if (view.pose.type === "perspective") this.viewer.controls.mode = "walk";
    this.present();
  }

  private leave(): void {
    this.begin(null);
  }

  private begin(visit: Visit | null): void {
    this.visit = visit;
    const others = location.hash.slice(1).split("&");
    const pairs = others.filter((pair) => pair && !pair.startsWith("view="));
    if (visit) pairs.unshift(`view=${encodeURIComponent(visit.view.name)}`);
    history.replaceState(null, "", `#${pairs.join("&")}`);
    this.present();
  }

  private async fetch(visit: Visit): Promise<void> {
    const { viewer } = this;
    const { panoramas, sizes } = viewer.manifest!;
    const listed = panoramas?.description.pictures.find(({ view }) => view === visit.view.name);
    const file = listed && viewer.drawable && !viewer.paused ? panoramas!.folder + listed.file : undefined;
    if (file === visit.file) return;
    [visit.file, visit.isLoaded] = [file, false];
    if (!file) return;
    const isWanted = () => this.visit === visit && visit.file === file;
    try {
      const bitmap = await createImageBitmap(new Blob([await fetchFile(file, sizes[file])]));
      if (!isWanted()) return bitmap.close();
      this.panorama.set(bitmap);
      visit.isLoaded = true;
    } catch (error) {
      if (!isWanted()) return;
      visit.file = undefined;
      viewer.say(`This view is drawn without its panorama. ${(error as Error).message}`);
      setTimeout(() => viewer.failure || viewer.say(null), 5000);
    }
    this.present();
  }

  private isAt({ pose }: View): boolean {
    const { eye } = this.viewer;
    const gap = new Vector3(...pose.position).sub(eye.origin).distanceTo(eye.position);
    // Links round a position to about a thousandth of the view's span.
    return gap < Math.max(eye.distance / 500, 1e-6) && this.viewer.pose().type === pose.type;
  }

  private present(): void {
    const { viewer, visit } = this;
    const { technique, density, outlines } = viewer.settings;
    const isAsTraced = technique === viewer.manifest?.techniques[0] && density === 1 && !outlines;
    const standIn = visit?.hasArrived && visit.isLoaded && isAsTraced ? this.panorama : null;
    if (standIn && !viewer.standIn) this.dissolve();
    if (standIn !== viewer.standIn) viewer.standIn = standIn;
    for (const made of this.bar.children) {
      const isCurrent = made.textContent === visit?.view.name;
      made.ariaCurrent = `${isCurrent}`;
      made.ariaBusy = `${isCurrent && !!visit.file && !visit.isLoaded}`;
    }
  }

  /** Lays a copy of the device's own picture over the panorama, and lets it fade. */
  private dissolve(): void {
    const { viewer } = this;
    if (viewer.headset?.presenting || viewer.paused || !viewer.world?.surfaces) return;
    viewer.frame(performance.now());
    const { width, height } = viewer.canvas;
    const copy = element("canvas", { width, height, className: "dissolving" });
    copy.getContext("2d")?.drawImage(viewer.canvas, 0, 0);
    viewer.canvas.after(copy);
    copy.onanimationend = () => copy.remove();
  }
}
