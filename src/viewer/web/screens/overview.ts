// The first screen: findings, and then frames, passes and sites. Loss is above every screen.
import { type About, askForPicture } from '../about';
import { PicturePanel } from '../picture/panel';
import { ask } from '../server';
import { FILTER, choices, link, selectRay, selectThread } from '../shared/address';
import type { Finding, Summary } from '../shared/answers';
import { type Child, fill, h, note, section } from '../shared/dom';
import { findingCounts, findingList } from '../shared/findings';
import { threadOf } from '../shared/format';
import { summarySections, totals } from '../shared/summary';
import { type Screen, Slot } from '../slot';

const PAINT_MS = 50;

function example(finding: Finding, about: About): Child {
  const thread = threadOf(finding);
  const query = finding.example_query_id;
  const selection = query === null ? selectThread(thread) : selectRay(query);
  const its = { site: finding.site_id, segment: about.segments.length > 1 ? finding.segment_id : '' };

  return [
    thread &&
      link(
        { ...selection, ...its, screen: 'picture', what: 'findings', combine: '', range: '', at: '' },
        'picture',
      ),
    (thread || query !== null) && link(selection, thread ? `thread ${thread}` : `ray ${query}`),
  ];
}

export function overviewScreen(about: About): Screen {
  const findings = new Slot('Checking every ray');
  const summary = new Slot('Adding up');
  const preview = new Slot('Drawing', 'preview');
  const panel = new PicturePanel();
  const [counts, sums] = [h('span', 'counts'), h('span', 'quiet sums')];

  return {
    element: h(
      'div',
      'page overview',
      section(['Findings', counts, sums], findings.element),
      preview.element,
      summary.element,
    ),
    update() {
      const filter = choices(...FILTER);
      let summed: Promise<unknown> | undefined;

      summary.show(filter, async (work) => {
        const { summary } = await (summed = ask<{ summary: Summary }>('summary', filter, work));

        sums.textContent = totals(summary);
        return [
          about.has_steps &&
            note('This trace has ', link({ screen: 'thread' }, 'the steps of a thread'), '.'),
          summarySections(summary, (change, text) => link({ ...change, screen: 'picture', at: '' }, text)),
        ];
      });
      findings.show(filter, async (work) => {
        fill(counts);
        preview.clear();
        // The check takes every core, so the rest of the screen is painted first.
        await summed?.catch(() => undefined);
        await new Promise((resolve) => setTimeout(resolve, PAINT_MS));

        const answer = await ask<{ findings: Finding[] }>('check', filter, work);
        const what = answer.findings.some(threadOf) ? 'findings' : 'instance';

        fill(counts, findingCounts(answer.findings));
        // Only now, so that the findings have all cores.
        if (about.has_threads) {
          preview.show(filter, async (work) => {
            panel.show(await askForPicture({ ...filter, what }, work));
            panel.also = { screen: 'picture', what, combine: '', range: '' };
            return panel.element;
          });
        }
        return findingList(answer.findings, (finding) => example(finding, about));
      });
      panel.update();
    },
  };
}
