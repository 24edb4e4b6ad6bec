// A picture on the screen: zoom, pan, and the thread under the pointer.
import { h } from '../shared/dom';
import { cellOfThread, threadInCell } from './layout';
import { NOTABLE_WEIGHT, type Picture } from './picture';
import { type Placement, cellAt, paint } from './sampling';

/** The point at the centre, in cells, and the device's pixels for each cell. */
export type Sight = [column: number, row: number, scale: number];

export interface CanvasEvents {
  /** The cell is -1 when the pointer is on none. */
  point(cell: number): void;
  select(thread: string, step: 'large' | 'small'): void;
  /** null shows all. */
  move(sight: Sight | null): void;
}

const LARGEST_SCALE = 128;
const CLICK_SLACK = 4;
const RING_RADIUS = 9;
const AIMABLE = 3;
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

const clamp = (value: number, least: number, greatest: number) => Math.max(least, Math.min(value, greatest));

export class PictureCanvas {
  private readonly threads = h('canvas', 'threads');
  private readonly marks = h('canvas');
  readonly element = h(
    'div',
    {
      class: 'canvas',
      tabIndex: 0,
      role: 'application',
      ariaLabel: 'Picture. Arrow keys move the selected thread, plus and minus zoom, and 0 shows all.',
    },
    this.threads,
    this.marks,
  );

  private picture?: Picture;
  private sight: Sight | null = null;
  private selected = -1;
  private pointer?: MouseEvent;
  private painted?: { picture: Picture; state: string };
  private isDue = false;

  constructor(private readonly events: CanvasEvents) {
    const { element } = this;

    new ResizeObserver(() => this.draw()).observe(element);
    addEventListener('resize', () => this.drawSoon());
    element.onpointerdown = (event) => this.press(event);
    element.onpointermove = (event) => this.point(event);
    element.onpointerleave = () => this.point(undefined);
    element.onkeydown = (event) => this.type(event);
    element.addEventListener('wheel', (event) => this.wheel(event), { passive: false });
  }

  show(picture: Picture, thread: string): void {
    const selected = cellOfThread(picture.layout, thread);
    const isNews = picture === this.picture && selected !== this.selected;

    this.picture = picture;
    this.selected = selected;
    if (isNews) this.keepInSight();
    this.drawSoon();
  }

  look(sight: Sight | null): void {
    this.sight = sight;
    this.drawSoon();
  }

  /** Cells are square, and as large as each other once they are large enough to tell. */
  private fittingScale(): number {
    const { width, height } = this.picture!.layout;
    const margins = 2 * RING_RADIUS * devicePixelRatio;
    const scale = Math.min(
      (this.threads.width - margins) / width,
      (this.threads.height - margins) / height,
      LARGEST_SCALE,
    );

    return scale < 6 ? scale : Math.floor(scale);
  }

  private currentSight(): Sight {
    const { width, height } = this.picture!.layout;
    const [column, row, scale] = this.sight ?? [width / 2, height / 2, 0];

    return [clamp(column, 0, width), clamp(row, 0, height), clamp(scale, this.fittingScale(), LARGEST_SCALE)];
  }

  private placement(): Placement {
    const [column, row, scale] = this.currentSight();
    const left = Math.round(this.threads.width / 2 - column * scale);
    const top = Math.round(this.threads.height / 2 - row * scale);

    return { left, top, scale };
  }

  private centreOf(cell: number): [number, number] {
    const { width } = this.picture!.layout;
    const { left, top, scale } = this.placement();

    return [left + ((cell % width) + 0.5) * scale, top + (Math.floor(cell / width) + 0.5) * scale];
  }

  /** A browser puts a canvas on the nearest whole pixel of the device. */
  private pixelOf(event: MouseEvent): [number, number] {
    const box = this.threads.getBoundingClientRect();
    const along = (at: number, start: number) =>
      Math.floor(at * devicePixelRatio - Math.round(start * devicePixelRatio) + 0.001);

    return [along(event.clientX, box.left), along(event.clientY, box.top)];
  }

  /** Where threads are too small to aim at, all of a ring stands for its thread. */
  private cellUnder(event?: MouseEvent): number {
    if (!this.picture || !event) return -1;

    const { weights, ringed } = this.picture;
    const placement = this.placement();
    const [x, y] = this.pixelOf(event);
    const cell = cellAt(this.picture, placement, x, y);
    const gapOf = (ring: number) => Math.hypot(this.centreOf(ring)[0] - x, this.centreOf(ring)[1] - y);
    const rings = placement.scale < AIMABLE * devicePixelRatio ? ringed : [];
    const [ring] = rings
      .filter((ring) => gapOf(ring) <= RING_RADIUS * devicePixelRatio)
      .sort((a, b) => gapOf(a) - gapOf(b));

    return ring !== undefined && (weights[cell] ?? 0) < NOTABLE_WEIGHT ? ring : cell;
  }

  private moveTo(sight: Sight | null): void {
    this.look(sight);
    this.events.move(sight && this.currentSight());
  }

  /** The point at `pixel` stays where it is. By default that is the selected thread's, if it is in sight. */
  zoom(factor: number, pixel?: [number, number]): void {
    if (!this.picture) return;

    const { width, height } = this.threads;
    const [column, row, before] = this.currentSight();
    const after = Math.min(before * factor, LARGEST_SCALE);
    const [x, y] = pixel ?? (this.isInSight() ? this.centreOf(this.selected) : [width / 2, height / 2]);
    const shift = 1 / before - 1 / after;

    if (after <= this.fittingScale()) this.moveTo(null);
    else this.moveTo([column + (x - width / 2) * shift, row + (y - height / 2) * shift, after]);
  }

  showAll(): void {
    this.moveTo(null);
  }

  private isInSight(): boolean {
    const [x, y] = this.centreOf(this.selected);

    return this.selected >= 0 && x >= 0 && y >= 0 && x <= this.threads.width && y <= this.threads.height;
  }

  private keepInSight(): void {
    const { width } = this.picture!.layout;

    if (this.sight && this.selected >= 0 && !this.isInSight())
      this.moveTo([(this.selected % width) + 0.5, Math.floor(this.selected / width) + 0.5, this.sight[2]]);
  }

  private point(event?: MouseEvent): void {
    this.pointer = event;
    this.events.point(this.cellUnder(event));
  }

  /** Where the page scrolls, the wheel is the page's until the picture has the focus. */
  private wheel(event: WheelEvent): void {
    const pixels = event.deltaY * (event.deltaMode ? 32 : 1);
    const pageScrolls = document.documentElement.scrollHeight > innerHeight;

    if (pageScrolls && !event.ctrlKey && document.activeElement !== this.element) return;
    event.preventDefault();
    this.zoom(2 ** (-pixels / 240), this.pixelOf(event));
  }

  private press(start: PointerEvent): void {
    if (!this.picture || start.button !== 0) return;

    const [column, row, scale] = this.currentSight();
    const cell = this.cellUnder(start);
    const thread = cell < 0 ? '' : threadInCell(this.picture.layout, cell);
    const released = new AbortController();
    const listen = (type: 'pointermove' | 'pointerup' | 'lostpointercapture', on: (e: MouseEvent) => void) =>
      this.element.addEventListener(type, on, { signal: released.signal });
    let isDrag = false;

    this.element.setPointerCapture(start.pointerId);
    listen('lostpointercapture', () => released.abort());
    listen('pointermove', ({ clientX, clientY }) => {
      const [dx, dy] = [clientX - start.clientX, clientY - start.clientY];
      const cells = devicePixelRatio / scale;

      isDrag ||= Math.hypot(dx, dy) > CLICK_SLACK;
      if (isDrag && this.sight) this.moveTo([column - dx * cells, row - dy * cells, scale]);
    });
    listen('pointerup', () => {
      if (!isDrag && thread) this.events.select(thread, 'large');
    });
  }

  /** Steps over the gaps between tiles. Without a selection, it starts in the middle of what is in sight. */
  private step(across: number, down: number): void {
    const { layout } = this.picture!;
    const [column, row] =
      this.selected < 0
        ? this.currentSight().map(Math.floor)
        : [(this.selected % layout.width) + across, Math.floor(this.selected / layout.width) + down];
    const threadAt = (further: number) =>
      threadInCell(
        layout,
        clamp(row! + further * Math.sign(down), 0, layout.height - 1) * layout.width +
          clamp(column! + further * Math.sign(across), 0, layout.width - 1),
      );
    const thread = threadAt(0) || threadAt(1);

    if (thread) this.events.select(thread, 'small');
  }

  private type(event: KeyboardEvent): void {
    const arrow = ARROWS[event.key];
    const stride = event.shiftKey ? 10 : 1;

    if (!this.picture || event.ctrlKey || event.metaKey || event.altKey) return;
    if (arrow) this.step(arrow[0] * stride, arrow[1] * stride);
    else if (event.key === 'Home' || event.key === 'End')
      this.step(this.picture.layout.width * (event.key === 'End' ? 1 : -1), 0);
    else if (event.key === '+' || event.key === '=') this.zoom(2);
    else if (event.key === '-') this.zoom(1 / 2);
    else if (event.key === '0') this.showAll();
    else return;
    this.point(undefined);
    event.preventDefault();
  }

  private drawSoon(): void {
    if (!this.isDue) requestAnimationFrame(() => this.draw());
    this.isDue = true;
  }

  /** One pixel of each canvas is one of the device's, so the browser never resamples. */
  private resize(): boolean {
    const width = Math.floor(this.element.clientWidth * devicePixelRatio);
    const height = Math.floor(this.element.clientHeight * devicePixelRatio);

    for (const canvas of width && height ? [this.threads, this.marks] : []) {
      if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
      canvas.style.width = `${width / devicePixelRatio}px`;
      canvas.style.height = `${height / devicePixelRatio}px`;
    }
    return width > 0 && height > 0;
  }

  private draw(): void {
    const { picture, threads } = this;

    this.isDue = false;
    if (!this.resize() || !picture) return;

    const placement = this.placement();
    const state = JSON.stringify([placement, threads.width, threads.height]);

    if (this.painted?.picture !== picture || this.painted.state !== state) {
      const image = new ImageData(threads.width, threads.height);

      paint(picture, placement, image);
      threads.getContext('2d')!.putImageData(image, 0, 0);
      this.painted = { picture, state };
    }
    this.drawMarks(picture, placement.scale);
    this.point(this.pointer);
  }

  private drawMarks(picture: Picture, scale: number): void {
    const pen = this.marks.getContext('2d')!;
    const unit = devicePixelRatio;
    const outline = (colour: string, trace: () => void) => {
      pen.beginPath();
      trace();
      Object.assign(pen, { strokeStyle: '#000', lineWidth: 4 * unit }).stroke();
      Object.assign(pen, { strokeStyle: colour, lineWidth: 2 * unit }).stroke();
    };

    pen.clearRect(0, 0, this.marks.width, this.marks.height);
    for (const cell of scale < 6 * unit ? picture.ringed : [])
      outline('#ffd9d2', () => pen.arc(...this.centreOf(cell), RING_RADIUS * unit, 0, 2 * Math.PI));
    if (this.selected < 0) return;

    const [x, y] = this.centreOf(this.selected).map(Math.round) as [number, number];
    const half = Math.round(Math.max(scale / 2, 3 * unit) + 2 * unit);

    outline('#fff', () => pen.rect(x - half, y - half, 2 * half, 2 * half));
  }
}
