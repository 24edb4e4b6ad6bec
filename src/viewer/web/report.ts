// The page of `pixlog report`, which holds all that it shows.
import { PicturePanel } from './picture/panel';
import { type Description, Picture } from './picture/picture';
import { type Change, choose, chosen, link, onChoice } from './shared/address';
import type { Finding, Summary } from './shared/answers';
import { type Child, commandBox, fill, h, labelled, note, section } from './shared/dom';
import { findingCounts, findingList } from './shared/findings';
import { count, threadOf } from './shared/format';
import { lossList } from './shared/losses';
import './shared/style.css';
import { summarySections, totals } from './shared/summary';
import { type Terms, useTerms } from './shared/terms';
import './report.css';

interface PicturedSite {
  site: number;
  /** It lacks only the thread. */
  command: string;
  /** `colours` is deflated, in Base64. */
  pictures: { picture: Description; colours: string }[];
  hindrance: string | null;
}

interface Report {
  name: string;
  filter: string;
  terms: Terms;
  summary: Summary;
  findings: Finding[];
  /** The most telling come first. */
  sites: PicturedSite[];
  unpictured_sites: number;
}

const report = JSON.parse(document.getElementById('report')!.textContent) as Report;

useTerms(report.terms);

async function unpack({ picture, colours }: PicturedSite['pictures'][number]): Promise<Picture> {
  const bytes = Uint8Array.from(atob(colours), (character) => character.charCodeAt(0));
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate'));

  return new Picture(picture, new Uint8Array(await new Response(inflated).arrayBuffer()));
}

function siteName(site: number): string {
  return `${site}: ${report.summary.sites.find((row) => row.site === site)?.site_name ?? 'no source line'}`;
}

class Pictures {
  private readonly panel = new PicturePanel();
  private readonly sites = h(
    'select',
    { onchange: () => choose({ site: this.sites.value }) },
    report.sites
      .map(({ site }) => site)
      .sort((a, b) => a - b)
      .map((site) => h('option', { value: String(site) }, siteName(site))),
  );
  private readonly kinds = h('nav', { class: 'tabs', ariaLabel: 'Pictures' });
  private readonly remarks = h('div');
  private readonly command = h('div', 'selected');
  readonly element = section(
    'Pictures',
    h('div', 'toolbar', labelled('Site', this.sites), this.kinds),
    this.remarks,
    this.command,
    this.panel.element,
    report.unpictured_sites > 0 &&
      note(`${count(report.unpictured_sites)} more sites have no pictures here; --site chooses them.`),
  );

  private site?: PicturedSite;
  private shown?: PicturedSite['pictures'][number];

  /** A link that also brings the pictures into sight. */
  link(change: Change, text: Child): Child {
    if (!report.sites.some(({ site }) => site === change.site)) return text;

    const anchor = link(change, text);

    anchor.addEventListener('click', () => {
      this.element.scrollIntoView();
      this.panel.focus();
    });
    return anchor;
  }

  private showSite(site: PicturedSite): void {
    this.sites.value = String(site.site);
    this.panel.element.hidden = !site.pictures.length;
    fill(
      this.kinds,
      site.pictures.map(({ picture }) => link({ what: picture.name }, picture.name)),
    );
    fill(this.remarks, site.hindrance && note(`No pictures: ${site.hindrance}.`));
  }

  async update(): Promise<void> {
    const site = report.sites.find(({ site }) => String(site) === chosen('site')) ?? report.sites[0]!;
    const wanted = site.pictures.find(({ picture }) => picture.name === chosen('what')) ?? site.pictures[0];
    // Only digits from the address get into a command.
    const thread = /^\d+(,\d+){1,2}$/.exec(chosen('thread'))?.[0];

    if (site !== this.site) this.showSite((this.site = site));
    for (const kind of this.kinds.children)
      kind.ariaCurrent = String(kind.textContent === wanted?.picture.name);
    fill(
      this.command,
      thread
        ? commandBox(site.command + thread)
        : note('Click a thread for the command that tells its rays.'),
    );
    if (wanted && wanted !== this.shown) {
      this.element.ariaBusy = 'true';

      const picture = await unpack((this.shown = wanted));

      if (this.shown !== wanted) return;
      this.panel.show(picture);
      this.element.ariaBusy = 'false';
    }
    this.panel.update();
  }
}

const pictures = new Pictures();

function example(finding: Finding): Child {
  const thread = threadOf(finding);

  return thread && pictures.link({ site: finding.site_id, what: 'findings', thread }, `thread ${thread}`);
}

document.body.append(
  h(
    'main',
    'page',
    h('header', '', h('h1', '', report.name), h('span', 'quiet', 'pixlog report')),
    lossList(report.summary.losses),
    h('p', 'quiet', totals(report.summary), report.filter && [' · only', h('code', '', report.filter)]),
    section(['Findings', findingCounts(report.findings)], findingList(report.findings, example)),
    report.sites.length > 0 && pictures.element,
    summarySections(report.summary, (filter, text) => pictures.link(filter, text)),
  ),
);
if (report.sites.length) onChoice(() => void pictures.update());
