const MOVING = /^(Key[WASDQE]|Arrow.*|Minus|Equal|NumpadAdd|NumpadSubtract)$/;

/** The keys that are held, by their place on the keyboard, so that any layout will do. */
export class Keys {
  hurried = false;
  private readonly held = new Set<string>();
  /** Pressed since they were last asked for: a tap between two frames still counts. */
  private readonly fresh = new Set<string>();

  constructor(onPress: () => void) {
    addEventListener("keydown", (event) => {
      this.hurried = event.shiftKey;
      const inField = (event.target as Element).matches("select, textarea, input:not([type=range], [type=checkbox])");
      const onSlider = event.target instanceof HTMLInputElement && event.code.startsWith("Arrow");
      if (inField || onSlider || event.ctrlKey || event.metaKey || event.altKey || !MOVING.test(event.code)) return;
      event.preventDefault();
      this.held.add(event.code);
      this.fresh.add(event.code);
      onPress();
    });
    addEventListener("keyup", (event) => {
      this.hurried = event.shiftKey;
      this.held.delete(event.code);
    });
    addEventListener("blur", () => this.held.clear());
  }

  /** -1, 0 or 1. */
  axis(less: string, more: string): number {
    const pressed = (code: string) => Number(this.fresh.delete(code) || this.held.has(code));
    return pressed(more) - pressed(less);
  }
}
