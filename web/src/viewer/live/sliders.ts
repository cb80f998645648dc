/** The sliders that the server offers, in a folding group for each light and fog. */

import type { Slider } from "./protocol";

const STEPS = 1000;
/** Milliseconds between messages while one is dragged. */
const INTERVAL = 50;
/** Milliseconds for which a slider that was moved here ignores the server, whose answers lag behind the hand. */
const HOLD = 1000;

interface Row {
  slider: Slider;
  input: HTMLInputElement;
  output: HTMLOutputElement;
  hold: number;
}

export class Sliders {
  readonly element = document.createElement("div");
  private rows = new Map<string, Row>();
  private readonly unsent = new Map<string, number>();
  private timer = 0;

  constructor(private readonly slide: (slider: string, value: number) => void) {
    this.element.className = "sliders";
  }

  set(sliders: Slider[]): void {
    const names = (list: Slider[]) => list.map(({ id, group }) => id + group).join();
    if (names(sliders) !== names([...this.rows.values()].map((row) => row.slider))) this.build(sliders);
    for (const slider of sliders) {
      const row = this.rows.get(slider.id) as Row;
      row.slider = slider;
      if (!row.hold) display(row);
    }
  }

  private build(sliders: Slider[]): void {
    const groups = new Map<string, HTMLElement>();
    this.rows = new Map();
    for (const slider of sliders) {
      if (!groups.has(slider.group)) {
        const group = document.createElement("details");
        group.open = groups.size === 0;
        group.appendChild(document.createElement("summary")).textContent = slider.group;
        groups.set(slider.group, group);
      }
      groups.get(slider.group)?.append(this.row(slider));
    }
    this.element.replaceChildren(...groups.values());
  }

  private row(slider: Slider): HTMLElement {
    const input = Object.assign(document.createElement("input"), { type: "range", max: `${STEPS}`, name: slider.id });
    const row: Row = { slider, input, output: document.createElement("output"), hold: 0 };
    input.ariaLabel = `${slider.group} ${slider.label}`;
    input.oninput = () => {
      const value = Number(valueAt(row.slider, input.valueAsNumber / STEPS).toPrecision(7));
      write(row, value);
      clearTimeout(row.hold);
      row.hold = setTimeout(() => {
        row.hold = 0;
        display(row);
      }, HOLD);
      this.unsent.set(slider.id, value);
      if (!this.timer) this.flush();
    };
    this.rows.set(slider.id, row);
    const label = document.createElement("label");
    label.append(Object.assign(document.createElement("span"), { textContent: slider.label }), input, row.output);
    return label;
  }

  private flush(): void {
    this.timer = this.unsent.size && setTimeout(() => this.flush(), INTERVAL);
    for (const [slider, value] of this.unsent) this.slide(slider, value);
    this.unsent.clear();
  }
}

function valueAt({ low, high, logarithmic }: Slider, share: number): number {
  return logarithmic ? low * (high / low) ** share : low + (high - low) * share;
}

function display(row: Row): void {
  const { low, high, logarithmic, value } = row.slider;
  const share = logarithmic ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low);
  row.input.valueAsNumber = STEPS * share;
  write(row, value);
}

function write(row: Row, value: number): void {
  row.output.value = row.input.ariaValueText = `${Number(value.toPrecision(3))}`;
}
