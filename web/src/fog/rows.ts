/** A table of floats that shaders read as a texture. */

import { DataTexture, FloatType, RGBAFormat } from "three";

export class Rows {
  /** So that it can stand as a uniform. */
  value: DataTexture;

  constructor(texelsInRow: number) {
    this.value = blank(texelsInRow, 1);
  }

  /** It grows as it must, and never shrinks. */
  write(rows: number[][]): void {
    const { width, height } = this.value.image;
    if (rows.length > height) {
      this.value.dispose();
      this.value = blank(width, rows.length);
    }
    for (const [index, row] of rows.entries()) (this.value.image.data as Float32Array).set(row, 4 * width * index);
    this.value.needsUpdate = true;
  }
}

function blank(width: number, height: number): DataTexture {
  const texture = new DataTexture(new Float32Array(4 * width * height), width, height, RGBAFormat, FloatType);
  texture.needsUpdate = true;
  return texture;
}
