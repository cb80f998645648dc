/** The server's pictures, on a 2D canvas over the device's own. */

export class Overlay {
  private readonly canvas = document.createElement("canvas");
  private readonly context = this.canvas.getContext("2d", { alpha: false }) as CanvasRenderingContext2D;

  constructor(under: HTMLElement) {
    this.canvas.className = "traced";
    under.after(this.canvas);
  }

  show(picture: ImageBitmap, fade: boolean): void {
    this.canvas.width = picture.width;
    this.canvas.height = picture.height;
    this.context.drawImage(picture, 0, 0);
    this.canvas.classList.toggle("fading", fade);
    this.canvas.classList.add("shown");
  }

  /** At once, with no fade. */
  hide(): void {
    this.canvas.classList.remove("shown", "fading");
  }
}
