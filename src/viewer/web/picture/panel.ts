// A picture with its legend and the value under the pointer, tied to the address.
import { type Change, choose, chosen, selectThread } from '../shared/address';
import { button, fill, h } from '../shared/dom';
import { PictureCanvas, type Sight } from './canvas';
import { cellOfThread, threadInCell } from './layout';
import { legend, swatch } from './legend';
import type { KeyEntry, Picture } from './picture';

// Browsers limit how often a page may rewrite its address.
const SETTLE_MS = 200;

export class PicturePanel {
  private readonly canvas = new PictureCanvas({
    point: (cell) => this.readOut(cell),
    select: (thread, step) => choose({ ...selectThread(thread), ...this.also }, step),
    move: (sight) => this.moved(sight),
  });
  private readonly readout = h('output', 'readout');
  private readonly legend = h('div', 'legend');
  readonly element = h(
    'figure',
    'picture',
    this.canvas.element,
    h(
      'div',
      'status',
      this.readout,
      button('−', () => this.canvas.zoom(1 / 2), 'Zoom out (-)'),
      button('+', () => this.canvas.zoom(2), 'Zoom in (+)'),
      button('Fit', () => this.canvas.showAll(), 'Show all (0)'),
    ),
    this.legend,
  );

  /** Those that zoom and pan along with this one. */
  companions: PicturePanel[] = [];

  /** What else changes when a thread is selected. */
  also: Change = {};

  private picture?: Picture;
  private address?: string;
  private settling = 0;

  show(picture: Picture): void {
    this.picture = picture;
    this.address = undefined;
    fill(
      this.legend,
      legend(picture.about, (entry) => this.visit(entry)),
    );
    this.update();
  }

  focus(): void {
    this.canvas.element.focus({ preventScroll: true });
  }

  /** The address has threads, since pictures may start at different ones. */
  private origin(): [number, number] {
    const axes = this.picture?.layout.axes;

    return [axes?.[0].first ?? 0, axes?.[1].first ?? 0];
  }

  private look(at: string): void {
    const [x = NaN, y = NaN, scale = NaN] = at.split(',').map(Number);
    const [left, top] = this.origin();

    this.canvas.look(Number.isFinite(x + y + scale) ? [x - left, y - top, scale] : null);
  }

  update(): void {
    if (!this.picture) return;
    if (this.address !== chosen('at')) this.look((this.address = chosen('at')));
    this.canvas.show(this.picture, chosen('thread'));
  }

  private moved(sight: Sight | null): void {
    const [left, top] = this.origin();
    const rounded = sight && [sight[0] + left, sight[1] + top, sight[2]].map((n) => Number(n.toFixed(3)));
    const at = rounded?.join() ?? '';

    for (const panel of [this, ...this.companions]) panel.look(at);
    clearTimeout(this.settling);
    this.settling = window.setTimeout(() => choose({ at }, 'small'), SETTLE_MS);
  }

  private visit(entry: KeyEntry): void {
    const picture = this.picture!;
    const next = picture.find(entry, cellOfThread(picture.layout, chosen('thread')) + 1);

    const thread = threadInCell(picture.layout, next < 0 ? picture.find(entry, 0) : next);

    choose({ ...selectThread(thread), ...this.also });
  }

  private readOut(pointed: number): void {
    const { picture } = this;

    if (!picture) return;

    const cell = pointed < 0 ? cellOfThread(picture.layout, chosen('thread')) : pointed;

    fill(
      this.readout,
      cell < 0
        ? h('span', 'quiet', 'Point for a value; click for its thread')
        : [
            h('span', 'quiet', pointed < 0 ? 'Selected' : 'Thread'),
            h('strong', 'thread', threadInCell(picture.layout, cell)),
            swatch(picture.colours[cell]!),
            h('span', 'value', picture.describe(cell)),
          ],
    );
  }
}
