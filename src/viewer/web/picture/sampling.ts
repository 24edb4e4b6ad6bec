// Which cell each pixel of the screen shows. Drawing and pointing both ask here, so they agree.
import { GAP, type Picture } from './picture';

/** In the device's pixels. */
export interface Placement {
  left: number;
  top: number;
  /** Pixels for each cell. */
  scale: number;
}

/** The first cell of a pixel, on one axis. It has those before the next pixel's first, or just that one. */
function firstCell(pixel: number, offset: number, scale: number): number {
  return Math.floor((pixel - offset + (scale < 1 ? 0 : 0.5)) / scale);
}

function cellsOf(pixel: number, offset: number, scale: number, count: number): [number, number] {
  const first = firstCell(pixel, offset, scale);
  const end = scale < 1 ? firstCell(pixel + 1, offset, scale) : first + 1;

  return [Math.max(first, 0), Math.min(end, count)];
}

function heaviest(picture: Picture, columns: [number, number], rows: [number, number]): number {
  const { weights } = picture;
  const { width } = picture.layout;
  let best = -1;
  let most = 0;

  for (let row = rows[0]; row < rows[1]; row++) {
    for (let cell = row * width + columns[0], end = row * width + columns[1]; cell < end; cell++) {
      if (weights[cell]! > most) {
        most = weights[cell]!;
        best = cell;
      }
    }
  }
  return best;
}

/** Or -1. */
export function cellAt(picture: Picture, { left, top, scale }: Placement, x: number, y: number): number {
  const { width, height } = picture.layout;

  return heaviest(picture, cellsOf(x, left, scale, width), cellsOf(y, top, scale, height));
}

export function paint(picture: Picture, { left, top, scale }: Placement, image: ImageData): void {
  const { width, height } = picture.layout;
  const pixels = new Int32Array(image.data.buffer);
  const columns = Array.from({ length: image.width }, (_, x) => cellsOf(x, left, scale, width));
  const empty = picture.about.key.find((entry) => entry.kind === 'empty')?.colour;

  for (let y = 0, pixel = 0; y < image.height; y++) {
    const rows = cellsOf(y, top, scale, height);

    for (let x = 0; x < image.width; x++, pixel++) {
      const cell = heaviest(picture, columns[x]!, rows);
      let colour = cell < 0 ? GAP : picture.colours[cell]!;

      if (colour === empty && (x ^ y) & 8) colour = picture.about.check_colour;
      pixels[pixel] =
        colour === GAP ? 0 : 0xff000000 | ((colour & 255) << 16) | (colour & 0xff00) | (colour >> 16);
    }
  }
}
