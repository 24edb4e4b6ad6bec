// Which thread is in each cell of a picture, as src/picture/layout.c placed them.

interface Axis {
  first: number;
  count: number;
  /** Of a sparse axis. */
  values: number[] | null;
}

export interface Layout {
  width: number;
  height: number;
  tile_width: number;
  tile_height: number;
  tile_columns: number;
  wraps: boolean;
  axes: [Axis, Axis, Axis];
}

/** Places on the three axes; null between tiles, and past an axis's end. */
export function placesOf(layout: Layout, column: number, row: number): number[] | null {
  const { tile_width: width, tile_height: height, axes } = layout;
  const x = column % (width + 1);
  const y = row % (height + 1);
  const tile = Math.floor(row / (height + 1)) * layout.tile_columns + Math.floor(column / (width + 1));
  const places = layout.wraps ? [y * width + x, 0, tile] : [x, y, tile];

  return x < width && y < height && places.every((place, i) => place < axes[i]!.count) ? places : null;
}

/** As --thread takes it; empty if the cell has none. */
export function threadInCell(layout: Layout, cell: number): string {
  const { axes, width } = layout;
  const places = placesOf(layout, cell % width, Math.floor(cell / width)) ?? [];
  const thread = places.map((place, i) => axes[i]!.values?.[place] ?? axes[i]!.first + place);

  return thread.slice(0, axes[2].count > 1 || axes[2].first ? 3 : 2).join();
}

/** Or -1. */
export function cellOfThread(layout: Layout, thread: string): number {
  if (!/^\d+(,\d+){0,2}$/.test(thread)) return -1;

  const given = thread.split(',').map(Number);
  const places = layout.axes.map((axis, i) => {
    const value = given[i] ?? (i === 2 ? axis.first : 0);

    return axis.values ? axis.values.indexOf(value) : value - axis.first;
  });

  if (places.some((place, i) => place < 0 || place >= layout.axes[i]!.count)) return -1;

  const [x, y, tile] = places as [number, number, number];
  const column = (tile % layout.tile_columns) * (layout.tile_width + 1) + (x % layout.tile_width);
  const top = Math.floor(tile / layout.tile_columns) * (layout.tile_height + 1);

  return (top + (layout.wraps ? Math.floor(x / layout.tile_width) : y)) * layout.width + column;
}

export function describeLayout({ axes, wraps, tile_width }: Layout): string {
  const parts = axes.map(({ first, count, values }, i) => {
    const last = values?.at(-1) ?? first + count - 1;
    const manner = i === 0 && wraps ? ` in rows of ${tile_width}` : i === 2 && count > 1 ? ' in tiles' : '';

    return (i < 2 || last > 0) && `${'xyz'[i]} ${first}–${last}${values ? ' (sparse)' : ''}${manner}`;
  });

  return parts.filter(Boolean).join(', ');
}
