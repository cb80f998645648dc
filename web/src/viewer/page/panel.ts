import { QUALITIES } from "../../fog";
import { MOST_DENSITY, type Settings, type Technique } from "../settings";
import type { Viewer } from "../viewer";
import { button, element } from "./elements";
import { copy, linkTo, viewTable } from "./link";

const ABOUT: Record<Technique, string> = {
  realtime: "The best mix of techniques for this scene.",
  analytic: "Fog in simple shapes, in closed form.",
  froxel: "Shadowed fog, sampled through the view.",
  voxel: "Baked 3D textures, ray-marched.",
  shafts: "Light shafts, blurred on the screen.",
  billboard: "Cards of light that face the camera.",
};

/** The settings, and a place for other parts of the page to put theirs. */
export class Panel {
  readonly root = element("aside", { id: "panel", hidden: true, ariaLabel: "Settings" });
  private readonly sections = new Map<string, HTMLElement>();
  private readonly foot = element("footer");

  constructor(private readonly viewer: Viewer) {
    this.root.append(this.foot);
    document.body.append(this.root);
    if (viewer.drawable) this.addFog();
    this.foot.append(
      this.copier("Copy link", () => linkTo(viewer)),
      this.copier("Copy as [[views]]", () => viewTable(viewer)),
    );
  }

  /** The element under a heading, made on first use. A `label` in it is laid out as a row. */
  section(title: string): HTMLElement {
    if (!this.sections.has(title)) {
      const rows = element("div");
      this.sections.set(title, rows);
      this.foot.before(element("section", {}, element("h2", {}, title), rows));
    }
    return this.sections.get(title)!;
  }

  private addFog(): void {
    const { viewer } = this;
    const technique = this.choice("technique", []);
    const quality = this.choice("quality", ["auto", ...Object.keys(QUALITIES)]);
    const about = element("small");
    // The slider is the square root of the density, which gives thin fog as much room as thick.
    const density = element("input", {
      type: "range",
      name: "density",
      min: "0",
      max: `${Math.sqrt(MOST_DENSITY)}`,
      step: "0.02",
    });
    density.oninput = () => viewer.change({ density: Number((density.valueAsNumber ** 2).toPrecision(2)) });
    const factor = element("output");
    const [outlines, drift] = [this.toggle("outlines"), this.toggle("drift")];
    const driftRow = row("Drift with the wind", drift);
    this.section("Fog").append(
      row("Technique", technique),
      about,
      row("Quality", quality),
      row("Density", density, factor),
      row("Outline volumes", outlines),
      driftRow,
    );

    const show = () => {
      const { settings } = viewer;
      technique.value = settings.technique;
      about.textContent = ABOUT[settings.technique];
      quality.value = settings.quality;
      density.valueAsNumber = Math.sqrt(settings.density);
      factor.value = `${settings.density}×`;
      [outlines.checked, drift.checked] = [settings.outlines, settings.drift];
    };
    viewer.addEventListener("settings", show);
    viewer.addEventListener("manifest", () => {
      technique.replaceChildren(...viewer.manifest!.techniques.map(option));
      show();
    });
    viewer.addEventListener("frame", () => {
      driftRow.hidden = !viewer.world!.fog.grids.drifts;
    });
  }

  private choice(name: keyof Settings, values: string[]): HTMLSelectElement {
    const select = element("select", { name }, ...values.map(option));
    select.onchange = () => this.viewer.change({ [name]: select.value });
    return select;
  }

  private toggle(name: keyof Settings): HTMLInputElement {
    const box = element("input", { type: "checkbox", name });
    box.onchange = () => this.viewer.change({ [name]: box.checked });
    return box;
  }

  private copier(label: string, text: () => string): HTMLElement {
    const made = button(label, async () => {
      if (!(await copy(text()))) return;
      made.textContent = "Copied";
      setTimeout(() => made.replaceChildren(label), 1200);
    });
    return made;
  }
}

function row(label: string, ...controls: HTMLElement[]): HTMLElement {
  return element("label", {}, element("span", {}, label), ...controls);
}

function option(value: string): HTMLElement {
  return element("option", { value }, value[0].toUpperCase() + value.slice(1));
}
