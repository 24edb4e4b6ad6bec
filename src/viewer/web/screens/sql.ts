// The user's own SQL, beside the views and what their columns mean.
import { Refusal, type Work, addressOf, ask, askAnew } from '../server';
import { choose, chosen, link, selectRay, selectThread } from '../shared/address';
import { type Child, button, h, note } from '../shared/dom';
import { count } from '../shared/format';
import { type Column, table } from '../shared/table';
import { type Screen, Slot } from '../slot';

/** A number comes as its digits, since not all fit in a double. */
type Cell = string | { text: string; is_cut?: boolean } | null;

interface Page {
  columns: { name: string; is_ray: boolean }[];
  rows: Cell[][];
  first_row: number;
  is_cut: boolean;
}

interface View {
  name: string;
  /** Those without a column are about the view. */
  notes: { column: string; meaning: string }[];
}

const FIRST_SQL = `SELECT id, site_id, x, y, outcome, t_hit, instance, instance_name, candidate_count
FROM queries
WHERE outcome <> 'miss'`;

function resultTable({ columns, rows }: Page): HTMLElement {
  const [x, y, z] = [...'xyz'].map((axis) => columns.findIndex(({ name }) => name === axis));
  const isWhole = (cell?: Cell): cell is string => typeof cell === 'string' && /^\d+$/.test(cell);
  const rayColumn = columns.findIndex(({ name, is_ray }) => is_ray && /^(query_)?id$/i.test(name));

  function cellOf(row: Cell[], i: number): Child {
    const cell = row[i] ?? null;
    const thread = [row[x!], row[y!], row[z!]];

    if (cell === null) return h('span', 'quiet', 'NULL');
    if (typeof cell !== 'string') return [cell.text, cell.is_cut && h('span', 'quiet', '…')];
    if (columns[i]!.is_ray && isWhole(cell)) return link(selectRay(cell), cell);
    if ((i !== x && i !== y) || !isWhole(thread[0]) || !isWhole(thread[1])) return cell;

    const ray = row[rayColumn];

    return link(isWhole(ray) ? selectRay(ray) : selectThread(thread.filter(isWhole).join()), cell);
  }

  const element = table(
    rows,
    columns.map(({ name }, i): Column<Cell[]> => {
      const isNumeric = rows.some((row) => typeof row[i] === 'string');

      return [name, (row) => cellOf(row, i), isNumeric ? 'number code' : 'code'];
    }),
    rows.length,
  );

  element.onclick = ({ target }) => {
    const row = (target as Element).closest('tbody tr');

    if (!(target instanceof HTMLAnchorElement) && getSelection()?.isCollapsed)
      (row?.children[rayColumn]?.querySelector('a') ?? row?.querySelector('a'))?.click();
    for (const other of element.querySelectorAll('tbody tr')) other.classList.toggle('this', other === row);
  };
  return element;
}

function viewList(views: View[], insert: (text: string) => void): Child {
  return views.map(({ name, notes }) => {
    const columns = notes.filter(({ column }) => column);
    const meaning = notes.flatMap((line) => (line.column ? [] : line.meaning)).join(' ');

    return h(
      'details',
      '',
      h('summary', { title: meaning }, h('code', '', name)),
      note(meaning, ' ', link({ sql: `SELECT * FROM ${name}`, page: '' }, 'Show it')),
      columns.map(({ column, meaning }) =>
        h(
          'p',
          'quiet',
          button(column, () => insert(column), 'Insert it'),
          ' ',
          meaning,
        ),
      ),
    );
  });
}

export function sqlScreen(): Screen {
  const editor = h('textarea', { rows: 6, spellcheck: false, ariaLabel: 'SQL' });
  const results = new Slot('Running', 'fills results');
  const views = new Slot('Reading the views', 'views');
  let runs = 0;
  let before: string | undefined;

  function run(): void {
    runs++;
    choose({ sql: editor.value, page: '' });
    update();
  }

  function insert(text: string): void {
    editor.setRangeText(text, editor.selectionStart, editor.selectionEnd, 'end');
    editor.focus();
  }

  function pointAtMistake(sql: string, offset: number): void {
    const start = new TextDecoder().decode(new TextEncoder().encode(sql).subarray(0, offset)).length;

    if (editor.value !== sql) return;
    editor.focus();
    editor.setSelectionRange(start, start + (/^[\w.]+/.exec(sql.slice(start))?.[0].length ?? 1));
  }

  async function showPage(sql: string, page: number, work: Work): Promise<Child> {
    const start = performance.now();
    const { answer } = await askAnew<Page>('sql', { sql, page }, work).catch((error: Error) => {
      if (error instanceof Refusal && error.offset !== undefined) pointAtMistake(sql, error.offset);
      throw error;
    });
    const { rows, first_row: first, is_cut } = answer;
    const turn = (label: string, to: number, isThere: boolean) =>
      isThere ? link({ page: to > 1 ? to : '' }, label) : h('span', 'quiet', label);
    const span = `Rows ${count(first)}–${count(first + rows.length - 1)}${is_cut ? ', and more follow' : ''}`;

    return [
      h(
        'div',
        'toolbar',
        h('strong', '', rows.length ? span : 'No rows'),
        h('span', 'quiet', `${((performance.now() - start) / 1000).toFixed(2)} s`),
        turn('Previous', page - 1, page > 1),
        turn('Next', page + 1, is_cut),
        h(
          'a',
          { class: 'links', href: addressOf('csv', { sql }), download: 'rows.csv' },
          'Download all as CSV',
        ),
      ),
      resultTable(answer),
    ];
  }

  function update(): void {
    const sql = chosen('sql') || FIRST_SQL;
    const page = Number(chosen('page')) || 1;

    if (sql !== before) editor.value = before = sql;
    results.show([sql, page, runs], (work) => showPage(sql, page, work));
    views.show('views', async (work) => [
      h('h2', '', 'Views'),
      viewList((await ask<{ views: View[] }>('views', {}, work)).views, insert),
    ]);
  }

  editor.onkeydown = (event) => {
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) run();
    else if (event.key === 'Escape') results.cancel();
  };
  return {
    element: h(
      'div',
      'sql',
      h(
        'div',
        'column',
        h(
          'div',
          'editor',
          editor,
          h('button', { class: 'primary', onclick: run }, 'Run'),
          h('span', 'quiet', 'Ctrl-Enter runs, Esc cancels. It sees all rays, whatever the filter.'),
        ),
        results.element,
      ),
      views.element,
    ),
    update,
  };
}
