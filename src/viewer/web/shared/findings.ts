import type { Breach, Finding } from './answers';
import { type Child, h, inPortions, note } from './dom';
import { count, counted } from './format';

const SIGNS = { error: '◆', warning: '▲', note: '●', allowed: '✓' };
const STALE = ' The log has no counters, so these rays may be stale, from an earlier run.';

export function severityBadge(severity: keyof typeof SIGNS, text: string = severity): HTMLElement {
  return h('span', `badge ${severity}`, h('span', { ariaHidden: 'true' }, SIGNS[severity], ' '), text);
}

/** Rules put `code` between backticks. */
export function advice(breach: Omit<Breach, 'query_id'>): HTMLElement {
  const parts = breach.advice.split('`').map((part, i) => (i % 2 ? h('code', '', part) : part));

  return h('p', 'advice', parts, breach.may_be_stale ? STALE : '');
}

export function findingCounts(findings: Finding[]): Child {
  const among = (severity: string) => findings.filter((f) => f.severity === severity && !f.allowed).length;
  const allowed = findings.filter((finding) => finding.allowed).length;

  return [
    among('error') > 0 && severityBadge('error', counted(among('error'), 'error')),
    among('warning') > 0 && severityBadge('warning', counted(among('warning'), 'warning')),
    allowed > 0 && severityBadge('allowed', `${count(allowed)} allowed`),
  ];
}

function whereabouts(finding: Finding): string {
  const more = (finding.segments ?? 1) - 1;

  return [
    finding.site_id !== null && `site ${finding.site_id}`,
    finding.site_name,
    finding.segment_label && finding.segment_label + (more ? ` and ${more} more` : ''),
  ]
    .filter(Boolean)
    .join(' · ');
}

/** `example` gives the links that lead to a finding's rays. */
export function findingList(findings: Finding[], example: (finding: Finding) => Child): Child {
  if (!findings.length) return note(severityBadge('allowed', 'None'), ' No ray breaks a rule.');

  const list = h('ul', 'findings');
  const more = inPortions(list, findings, 30, (finding) => {
    const severity = finding.allowed ? 'allowed' : finding.severity;

    return h(
      'li',
      severity,
      severityBadge(severity),
      h(
        'div',
        'headline',
        h('strong', 'code', finding.rule),
        finding.detail && h('span', '', `(${finding.detail})`),
        finding.count !== null && severity !== 'note' && h('span', '', counted(finding.count, 'time')),
        h('span', 'quiet', whereabouts(finding)),
        h('span', 'links', example(finding)),
      ),
      advice(finding),
    );
  });

  return [list, more];
}
