import type { Mode } from "../controls/controls";
import { thumbStick } from "../controls/stick";
import type { Viewer } from "../viewer";
import { button, element } from "./elements";

/** Outlines on a grid of 24. */
const ICONS = {
  orbit:
    "M12 9a3 3 0 100 6 3 3 0 000-6M20.5 9.5C22 14 17 19.5 10.5 20S1.5 16 4.5 10 14 3 18 5.5M15.5 7.5l3.2-1.6-.7-3.4",
  walk: "M13 3.5a1 1 0 100 2 1 1 0 000-2M8 21l3-7 1-5.5-4 2V14M12 8.5l2 3.5 3.5 1M11 14l3.5 2.5V21",
  home: "M4 12a8 8 0 102.6-5.9L4 8.5M4 4v4.5h4.5",
  fill: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  vr: "M3 9a2 2 0 012-2h14a2 2 0 012 2v6a2 2 0 01-2 2h-3.5L12 14l-3.5 3H5a2 2 0 01-2-2z",
  settings: "M4 7h9M17 7h3M4 17h3M11 17h9M15 5a2 2 0 100 4 2 2 0 000-4M9 15a2 2 0 100 4 2 2 0 000-4",
};

const HINTS: Record<Mode, [mouse: string, touch: string]> = {
  orbit: ["Drag to turn · scroll to zoom · right-drag to slide", "Drag to turn · pinch to zoom"],
  walk: ["Drag to look · W A S D to walk · Q E down and up", "Drag to look · the stick walks"],
};

export function addToolbar(viewer: Viewer): void {
  const { controls, panel, headset } = viewer;
  const modes = {
    orbit: tool("orbit", "Orbit", true, () => (controls.mode = "orbit")),
    walk: tool("walk", "Walk", true, () => (controls.mode = "walk")),
  };
  const home = tool("home", "Back to the start", false, () => viewer.manifest && viewer.home());
  const fill = tool("fill", "Full screen", false, () =>
    document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen(),
  );
  const vr = tool("vr", "Enter VR", true, () =>
    headset?.enter().catch((error) => viewer.say(`VR did not start: ${error.message}`)),
  );
  const settings = tool("settings", "Settings", false, () => showPanel(!!panel.root.hidden));
  const showPanel = (shown: boolean) => {
    panel.root.hidden = !shown;
    settings.ariaExpanded = `${shown}`;
  };
  showPanel(matchMedia("(min-width: 1000px) and (min-height: 560px)").matches);
  fill.hidden = !document.fullscreenEnabled;
  vr.hidden = true;
  headset?.supported().then((supported) => (vr.hidden = !supported));

  const hint = element("p", { id: "hint" });
  const touch = Number(matchMedia("(pointer: coarse)").matches);
  const showMode = () => {
    if (document.body.dataset.mode === controls.mode) return;
    document.body.dataset.mode = controls.mode;
    for (const [mode, made] of Object.entries(modes)) made.ariaPressed = `${mode === controls.mode}`;
    // A new element starts its fading afresh.
    hint.replaceChildren(element("span", {}, HINTS[controls.mode][touch]));
  };
  viewer.addEventListener("settings", showMode);
  showMode();
  const bar = element("nav", { id: "toolbar" }, modes.orbit, modes.walk, element("hr"), home, fill, vr, settings);
  document.body.append(hint, thumbStick(controls), bar);
}

function tool(icon: keyof typeof ICONS, label: string, worded: boolean, onclick: () => unknown): HTMLButtonElement {
  const made = Object.assign(button("", onclick), { title: label, ariaLabel: label });
  made.innerHTML = `<svg viewBox="0 0 24 24" aria-hidden="true"><path d="${ICONS[icon]}"/></svg>`;
  if (worded) made.append(element("span", {}, label));
  return made;
}
