/** Connects the viewer to `tyndall serve`, and chooses who draws. */

import "./live.css";
import { fetchManifest } from "../loading/fetching";
import type { Viewer } from "../viewer";
import { StreamedLight } from "./light";
import { Link, type Listener } from "./link";
import { Looks } from "./looks";
import { Overlay } from "./overlay";
import type { PictureNews, SceneNews, ToServer, ToViewer } from "./protocol";
import { MODES, type Mode, Section } from "./section";

type Bytes = Uint8Array<ArrayBuffer>;

export function goLive(viewer: Viewer): void {
  Object.assign(window, { live: new Live(viewer) });
}

class Live implements Listener {
  /** The edition that is shown, and the picture that lies over it. */
  edition = 0;
  picture: PictureNews | null = null;
  readonly light: StreamedLight;
  private readonly link = new Link(this);
  private readonly looks: Looks;
  private readonly overlay: Overlay;
  private readonly section: Section;
  /** By the visitor, or by `?mode=` in the link. */
  private chosen: Mode | null;
  private isOverloaded = false;
  private problem: string | null = null;
  private notice?: string | null;
  private absence: string | null = null;

  constructor(private readonly viewer: Viewer) {
    const asked = new URLSearchParams(location.search).get("mode") ?? "";
    this.chosen = Object.hasOwn(MODES, asked) ? (asked as Mode) : null;
    this.overlay = new Overlay(viewer.canvas);
    this.light = new StreamedLight(viewer, () => !!this.picture);
    this.looks = new Looks(
      viewer,
      (look) => this.link.send(look),
      () => this.mode === "cloud" || this.hidePicture(),
    );
    this.section = new Section(
      viewer,
      (mode) => this.choose(mode),
      (message) => this.edit(message),
    );
    for (const type of ["move", "settings", "frame"]) viewer.addEventListener(type, () => this.looks.check());
    document.addEventListener("visibilitychange", () => this.looks.check());
    viewer.addEventListener("failed", () => this.update());
    viewer.canvas.addEventListener("webglcontextrestored", () => this.update());
    viewer.renderer?.xr.addEventListener("sessionstart", () => this.update());
    viewer.addEventListener("overloaded", () => {
      this.isOverloaded = true;
      this.update();
    });
  }

  get mode(): Mode {
    return this.looks.mode;
  }

  async receive(news: ToViewer, payload: Bytes): Promise<void> {
    if (news.type === "welcome") {
      this.looks.begin(news);
      this.edition = 0;
      this.absence = this.problem = null;
    } else if (news.type === "scene") await this.showScene(news, payload);
    else if (news.type === "problem") this.problem = news.text;
    else if (news.type === "alive" || news.edition !== this.edition) return;
    else if (news.type === "picture") await this.showPicture(news, payload);
    else if (news.type === "light") await this.light.accept(news, payload);
    else this.light.begin(news);
    this.update();
  }

  lost(reason: string): void {
    const { viewer } = this;
    this.absence = reason;
    this.looks.welcome = null;
    this.update();
    // Where WebSockets do not get through, the bundle may.
    if (viewer.manifest || !viewer.drawable) return;
    fetchManifest().then(
      (manifest) => (viewer.manifest ? undefined : viewer.show(manifest)),
      () => {},
    );
  }

  private get canDraw(): boolean {
    return this.viewer.drawable && !this.viewer.renderer?.getContext().isContextLost();
  }

  /** The server draws for a device that cannot, and the device for a server that is away. */
  private bestMode(): Mode {
    const { viewer, chosen } = this;
    const { welcome } = this.looks;
    if (!welcome) return this.canDraw && (viewer.world?.surfaces || !this.picture) ? "device" : "cloud";
    if (viewer.headset?.presenting) return chosen === "device" ? chosen : "hybrid";
    if (!this.canDraw || viewer.failure) return "cloud";
    return chosen ?? (this.isOverloaded ? "cloud" : welcome.mode);
  }

  private update(): void {
    const { viewer, looks } = this;
    if (!looks.welcome && viewer.failure && this.canDraw && viewer.world?.surfaces) viewer.recover();
    const mode = this.bestMode();
    if (mode !== looks.mode) {
      looks.mode = mode;
      // The picture of a resting view is still right when the server goes, and gives way at the next move.
      if (looks.welcome || viewer.paused) looks.check();
    }
    if (viewer.paused !== (mode === "cloud")) viewer.paused = mode === "cloud";
    looks.lightIsComing = this.light.progress < 1;
    this.section.show(mode, this.state(), !!looks.welcome);
    const notice = this.absence ?? (this.problem && `${this.problem}\n\nThis is the last good scene.`);
    // A failure's own notice is replaced, since the server now draws. Any other is left alone.
    if (notice !== this.notice || (viewer.failure && (notice || looks.welcome))) viewer.say(notice);
    this.notice = notice;
  }

  private state(): string {
    const { viewer, picture, mode } = this;
    if (!this.looks.welcome) return "Not connected.";
    const samples = picture && `Path-traced, ${picture.samples} ${picture.samples > 1 ? "samples" : "sample"} a pixel.`;
    const light =
      this.light.progress < 1
        ? `Bounced light: ${Math.round(100 * this.light.progress)}%.`
        : "Bounced light is complete.";
    const slow = !this.chosen && this.isOverloaded && "The scene is too heavy for this device.";
    const unable = (!this.canDraw || viewer.failure) && "This browser cannot draw the scene itself.";
    return [mode === "cloud" ? unable || slow : light, samples].filter(Boolean).join(" ");
  }

  private choose(mode: Mode): void {
    this.chosen = mode;
    const address = new URL(location.href);
    address.searchParams.set("mode", mode);
    history.replaceState(null, "", address);
    if (this.viewer.failure && this.canDraw) this.viewer.retry();
    this.update();
  }

  private edit(message: ToServer): void {
    this.link.send(message);
    // A picture that is on its way is from before this edit.
    if (this.mode === "hybrid") this.looks.check(true);
  }

  private async showScene({ edition, sliders }: SceneNews, payload: Bytes): Promise<void> {
    const { viewer } = this;
    const manifest = await new Response(
      new Blob([payload]).stream().pipeThrough(new DecompressionStream("gzip")),
    ).json();
    if (edition !== this.edition && this.mode !== "cloud") this.hidePicture();
    this.edition = edition;
    void viewer.show(manifest);
    if (viewer.failure && this.canDraw) viewer.retry();
    this.notice = undefined;
    this.section.offer(sliders, !!this.looks.welcome?.may_edit);
    this.looks.check();
  }

  private async showPicture(news: PictureNews, payload: Bytes): Promise<void> {
    const bitmap = await createImageBitmap(new Blob([payload], { type: "image/jpeg" }));
    const isCloud = this.mode === "cloud";
    if (isCloud || (news.look === this.looks.number && this.looks.isResting)) {
      this.overlay.show(bitmap, !isCloud);
      this.picture = news;
      if (isCloud) this.viewer.hidePoster();
    }
    bitmap.close();
  }

  private hidePicture(): void {
    if (!this.picture) return;
    this.picture = null;
    this.overlay.hide();
    void this.light.reveal();
    this.section.show(this.mode, this.state(), !!this.looks.welcome);
  }
}
