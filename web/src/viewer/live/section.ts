/** The live viewer's part of the panel. */

import { button, element } from "../page/elements";
import type { Viewer } from "../viewer";
import type { Look, Slider, ToServer } from "./protocol";
import { Sliders } from "./sliders";

export type Mode = Look["mode"];

export const MODES: Record<Mode, string> = { hybrid: "Hybrid", cloud: "Cloud", device: "Device" };

export class Section {
  private readonly choice = element("select", { name: "mode" });
  private readonly state = element("small", { id: "live-state" });
  private readonly sliders: Sliders;
  private readonly edits: HTMLFieldSetElement;

  constructor(
    private readonly viewer: Viewer,
    choose: (mode: Mode) => void,
    edit: (message: ToServer) => void,
  ) {
    for (const [value, label] of Object.entries(MODES)) {
      this.choice.append(element("option", { value, disabled: value !== "cloud" && !viewer.drawable }, label));
    }
    this.choice.onchange = () => choose(this.choice.value as Mode);
    viewer.panel.section("Live").append(element("label", {}, element("span", {}, "Mode"), this.choice), this.state);
    this.sliders = new Sliders((slider, value) => edit({ type: "slide", slider, value }));
    const download = button("Download scene", () => element("a", { href: "download", download: "" }).click());
    const reset = button("Reset", () => edit({ type: "reset" }));
    this.edits = element("fieldset", {}, this.sliders.element, element("footer", {}, reset, download));
    viewer.panel.section("Edit for everyone").append(this.edits);
    this.showSection("Edit for everyone", false);
  }

  show(mode: Mode, state: string, isConnected: boolean): void {
    this.choice.value = document.body.dataset.drawing = mode;
    this.state.textContent = state;
    this.edits.disabled = !isConnected;
    if (this.viewer.drawable) this.showSection("Fog", mode !== "cloud");
  }

  offer(sliders: Slider[], mayEdit: boolean): void {
    this.sliders.set(sliders);
    this.showSection("Edit for everyone", mayEdit);
  }

  private showSection(title: string, shown: boolean): void {
    this.viewer.panel.section(title).parentElement!.hidden = !shown;
  }
}
