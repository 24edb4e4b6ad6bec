// A place for something that takes time: with its progress, a way to cancel it, and its failure.
import { Refusal, type Work, askAnew } from './server';
import { type Child, button, fill, h } from './shared/dom';

const PATIENCE_MS = 200;
const POLL_MS = 250;

export interface Screen {
  element: HTMLElement;
  /** After each change of the address, while it is in sight. */
  update(): void;
}

export class Slot {
  private readonly status = h('div', { role: 'status' });
  private readonly content = h('div', 'content');
  readonly element: HTMLElement;

  private key?: string;
  private running?: AbortController;
  private fraction?: number;

  constructor(
    private readonly doing: string,
    style = '',
  ) {
    this.element = h('div', `slot ${style}`, this.status, this.content);
  }

  /** Does nothing if `inputs` are as before. The old content stays until there is new. */
  show(inputs: unknown, make: (work: Work) => Promise<Child>): void {
    const key = JSON.stringify(inputs);

    if (key !== this.key) void this.run(make);
    this.key = key;
  }

  clear(): void {
    this.show(null, () => Promise.resolve(null));
  }

  cancel(): void {
    this.running?.abort('cancelled');
  }

  private async run(make: (work: Work) => Promise<Child>): Promise<void> {
    const running = new AbortController();
    const job = String(crypto.getRandomValues(new Uint32Array(1))[0]);
    const warnings = new Set<string>();
    const again = button('Try again', () => void this.run(make));
    let content: Child;
    let status: Child;

    this.running?.abort();
    this.running = running;
    this.fraction = undefined;
    this.element.ariaBusy = 'true';
    setTimeout(() => void this.showProgress(running, job), PATIENCE_MS);
    try {
      content = await make({
        signal: running.signal,
        job,
        warn: (message) => warnings.add(message),
        advance: (fraction) => (this.fraction = fraction),
      });
      status = [...warnings].map((message) => h('p', 'loss doubtful', message));
    } catch (error) {
      const message = running.signal.aborted ? 'Cancelled.' : (error as Error).message;

      status = h(
        'p',
        running.signal.aborted ? 'progress' : 'failure',
        h('span', '', message),
        !(error instanceof Refusal) && again,
      );
    }
    if (this.running !== running) return;
    this.running = undefined;
    this.element.ariaBusy = 'false';
    this.element.classList.remove('stale');
    fill(this.status, status);
    // Putting an element back would take the focus from it.
    if (content !== this.content.firstChild || this.content.childNodes.length !== 1)
      fill(this.content, content);
  }

  private async showProgress(running: AbortController, job: string): Promise<void> {
    const [bar, time, start] = [h('progress'), h('span', 'quiet'), performance.now() - PATIENCE_MS];
    const cancel = button('Cancel', () => this.cancel());

    if (this.running !== running) return;
    this.element.classList.add('stale');
    fill(this.status, h('p', 'progress', h('span', '', `${this.doing}…`), bar, time, cancel));
    while (this.running === running) {
      const ask = () => askAnew<{ fraction: number | null }>('progress', { of: job });
      const fraction = this.fraction ?? (await ask().catch(() => null))?.answer.fraction;

      if (fraction) bar.value = fraction;
      else bar.removeAttribute('value');
      time.textContent = `${((performance.now() - start) / 1000).toFixed(1)} s`;
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  }
}
