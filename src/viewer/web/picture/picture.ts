// A colour for each thread, what it means, and how much each thread deserves to be seen.
import type { Loss } from '../shared/answers';
import { short } from '../shared/format';
import { type Layout, placesOf } from './layout';

export interface KeyEntry {
  label: string;
  colour: number;
  /** A `remark` explains, and is no colour of threads. */
  kind: 'value' | 'special' | 'empty' | 'remark';
  value: number | null;
  threads: number;
  /** Above 0, it is what one looks for, and more so the greater this is. */
  rank: number;
}

/** As src/viewer/picture_data.c writes it. */
export interface Description {
  name: string;
  meaning: string | null;
  combine: string;
  channels: number;
  layout: Layout;
  key: KeyEntry[];
  /** The empty entry's other colour, for a checkerboard. */
  check_colour: number;
  ramp: number[] | null;
  least: number | null;
  greatest: number | null;
  /** The scale is one of amounts, and takes a range. */
  is_amount: boolean;
  words: string[];
  threadless: number;
  losses: Loss[];
}

/** For a cell without a thread. No colour is so large. */
export const GAP = 1 << 24;

/** More than any contrast gives. */
export const NOTABLE_WEIGHT = 2048;

const RARE_SHARE = 0.005;
const FEW_VALUES = 28;
const MOST_RINGS = 64;
const CLUSTER_CELLS = 16;

function distance(a: number, b: number): number {
  return (
    Math.abs((a >> 16) - (b >> 16)) +
    Math.abs(((a >> 8) & 255) - ((b >> 8) & 255)) +
    Math.abs((a & 255) - (b & 255))
  );
}

function unpackColours(layout: Layout, rgb: Uint8Array): Int32Array {
  const colours = new Int32Array(layout.width * layout.height);

  for (let i = 0; i < colours.length; i++)
    colours[i] = (rgb[3 * i]! << 16) | (rgb[3 * i + 1]! << 8) | rgb[3 * i + 2]!;
  if (layout.wraps || layout.axes[2].count > 1) {
    for (let i = 0; i < colours.length; i++)
      if (!placesOf(layout, i % layout.width, Math.floor(i / layout.width))) colours[i] = GAP;
  }
  return colours;
}

export class Picture {
  readonly layout: Layout;
  readonly colours: Int32Array;

  /** Of the threads that share a pixel of the screen, the one with the greatest weight is drawn. */
  readonly weights: Uint16Array;

  /** A cell of each cluster of a notable or special colour, if that has few. */
  readonly ringed: number[] = [];

  /** Without `values`, as in a report, only its colour tells a thread's value. */
  constructor(
    readonly about: Description,
    rgb: Uint8Array,
    private readonly values?: Float64Array,
  ) {
    this.layout = about.layout;
    this.colours = unpackColours(this.layout, rgb);
    this.weights = new Uint16Array(this.colours.length);
    this.weighContrast();
    // Among many values, none is special for being rare.
    for (const entry of about.key)
      if (entry.kind !== 'value' || about.key.length <= FEW_VALUES) this.weighEntry(entry);
  }

  /** A lone thread differs from all four of its neighbours, and each of those only from it. */
  private weighContrast(): void {
    const { colours, weights } = this;
    const { width, height } = this.layout;
    const apart = (own: number, other: number) =>
      own === other || other === GAP ? 0 : 1 + (distance(own, other) >> 1);

    for (let row = 0, cell = 0; row < height; row++) {
      // At a border, the neighbour on the other side counts twice.
      const up = row > 0 ? -width : height > 1 ? width : 0;
      const down = row < height - 1 ? width : up;

      for (let column = 0; column < width; column++, cell++) {
        const own = colours[cell]!;
        const left = column > 0 ? -1 : width > 1 ? 1 : 0;
        const right = column < width - 1 ? 1 : left;

        if (own === GAP) continue;
        weights[cell] =
          1 +
          apart(own, colours[cell + up]!) +
          apart(own, colours[cell + down]!) +
          apart(own, colours[cell + left]!) +
          apart(own, colours[cell + right]!);
      }
    }
  }

  /** A notable colour outweighs a rare one, and that any contrast, so that noise hides neither. */
  private weighEntry(entry: KeyEntry): void {
    const isRare = entry.kind !== 'empty' && entry.threads < RARE_SHARE * this.colours.length;

    if (!entry.threads || !(isRare || entry.rank)) return;

    const { width } = this.layout;
    const side = entry.threads <= MOST_RINGS ? 1 : CLUSTER_CELLS;
    const clusters = new Map<number, number>();

    for (let cell = this.find(entry, 0); cell >= 0; cell = this.find(entry, cell + 1)) {
      this.weights[cell] = (this.weights[cell]! % NOTABLE_WEIGHT) + NOTABLE_WEIGHT * (1 + entry.rank);
      if (clusters.size <= MOST_RINGS)
        clusters.set(Math.floor(cell / width / side) * width + Math.floor((cell % width) / side), cell);
    }
    if ((entry.rank || entry.kind === 'special') && clusters.size <= MOST_RINGS)
      this.ringed.push(...clusters.values());
  }

  /** The first cell from `start` on that belongs to the entry, or -1. */
  find(entry: KeyEntry, start: number): number {
    let cell = this.colours.indexOf(entry.colour, start);

    while (cell >= 0 && this.values && entry.kind === 'value' && this.values[cell] !== entry.value)
      cell = this.colours.indexOf(entry.colour, cell + 1);
    return cell;
  }

  /** A thread's value, in words. */
  describe(cell: number): string {
    const { key, channels, words } = this.about;
    const entries = key.filter((entry) => entry.colour === this.colours[cell] && entry.kind !== 'remark');
    const unnumbered = entries.find((entry) => entry.kind !== 'value');

    if (unnumbered) return unnumbered.label;
    if (!this.values) return this.describeColour(cell, entries);

    const values = [...this.values.subarray(channels * cell, channels * (cell + 1))];
    const entry = entries.find((entry) => entry.value === values[0]);
    const isName = entry && (!this.about.is_amount || !Number.isFinite(Number(entry.label)));

    return words[values[0]!] ?? (isName ? entry.label : values.map((value) => short(value, 7)).join(', '));
  }

  private describeColour(cell: number, entries: KeyEntry[]): string {
    const { ramp, least, greatest, key } = this.about;
    const labels = entries.map((entry) => entry.label);

    if (ramp) {
      const colour = this.colours[cell]!;
      const at = (step: number) =>
        short(least! + Math.max(0, Math.min(step / (ramp.length - 1), 1)) * (greatest! - least!), 5);

      return `between ${at(ramp.indexOf(colour) - 0.5)} and ${at(ramp.lastIndexOf(colour) + 0.5)}`;
    }
    if (!key.some((entry) => entry.kind === 'remark')) return labels.join(' or ');
    return labels.length ? `${labels.join(' or ')}, or another of that colour` : 'not in the legend';
  }
}
