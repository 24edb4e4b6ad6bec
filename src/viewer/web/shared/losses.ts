import type { Loss } from './answers';
import { h } from './dom';

const TITLES = { lost: 'Incomplete', doubtful: 'May be incomplete', chosen: 'Partial', note: '' };

/** What the trace lacks, and how to get it. */
export function lossList(losses: Loss[], ofTrace = ''): HTMLElement[] {
  return losses
    .filter((loss) => loss.kind !== 'note')
    .map((loss) =>
      h(
        'p',
        `loss ${loss.kind}`,
        h('span', 'badge', ofTrace, TITLES[loss.kind]),
        h('span', '', h('strong', '', `${loss.meaning}.`), ' ', loss.remedy),
      ),
    );
}
