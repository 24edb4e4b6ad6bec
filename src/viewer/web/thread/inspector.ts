// The selected thread: beside any screen, or as a screen of its own.
import type { About } from '../about';
import { textField } from '../controls';
import { differences, optionsOfB, askForDiff } from '../screens/differences';
import { type Options, type Work, ask } from '../server';
import { choose, chosen, link } from '../shared/address';
import { type Child, button, fill, h, note, section } from '../shared/dom';
import { lossList } from '../shared/losses';
import { type Screen, Slot } from '../slot';
import { type Story, askForStory, hasSelection, selectedRay, storyOptions } from './selection';
import { stepList } from './steps';
import { RayTree } from './tree';

const NOTHING = { thread: '', query: '', scope: '' };

function scopeNote(about: About): Child {
  const isNarrowed = chosen('site') || chosen('where');

  if (chosen('scope') === 'thread' && isNarrowed)
    return note('Of every site. ', link({ scope: '' }, 'Keep to the filter'));
  if (Number(chosen('scope')) && chosen('scope') !== chosen('segment') && about.segments.length > 1)
    return note(`In segment ${chosen('scope')}. `, link({ scope: '' }, 'Follow the filter'));
  if (!chosen('scope') && isNarrowed && chosen('thread'))
    return note('Only those that pass the filter. ', link({ scope: 'thread' }, 'Show its other rays'));
  return null;
}

export class Inspector implements Screen {
  private readonly field = textField('Thread', 'thread', 'x,y', { query: '', scope: '' });
  private readonly close = button('✕', () => choose(NOTHING), 'Select nothing (Esc)');
  private readonly scope = h('div');
  private readonly rays = new Slot('Following the thread');
  private readonly steps = new Slot('Reading steps');
  readonly element = h(
    'aside',
    { class: 'inspector', ariaLabel: 'The selected thread' },
    h('div', 'toolbar', this.field.element, this.close),
    h('div', 'body', this.scope, this.rays.element, this.steps.element),
  );

  private shown?: { story: Story; tree: RayTree };

  constructor(private readonly about: About) {}

  update(): void {
    const options = storyOptions();
    const compares = chosen('screen') === 'compare' && options.thread && optionsOfB(this.about);

    this.field.update();
    this.close.hidden = !hasSelection();
    this.element.classList.toggle('double', Boolean(compares));
    fill(this.scope, scopeNote(this.about));
    this.rays.show([options, compares], (work) =>
      compares ? this.compare(options, work) : this.follow(options, work),
    );
    this.steps.show([options, compares], async (work) =>
      this.about.has_steps && !compares && !options.query ? this.listSteps(options, work) : null,
    );
    this.openSelected();
  }

  private openSelected(): void {
    this.shown?.tree.open(selectedRay(this.shown.story.rays)?.id);
  }

  private async follow(options: Options, work: Work): Promise<Child> {
    if (!hasSelection()) return note('Click a pixel, a finding or a row of SQL, or type a thread above.');

    const story = await askForStory(options, work);
    const tree = new RayTree(this.about, story, {}, ({ id }) =>
      choose({ query: id, structure: '' }, 'small'),
    );

    work.signal?.throwIfAborted();
    this.shown = { story, tree };
    this.openSelected();
    return [lossList(story.rays.losses.filter(({ name }) => name === 'other_launch_size')), tree.element];
  }

  private async listSteps(options: Options, work: Work): Promise<Child> {
    const steps = await stepList(options.thread ? options : {}, work);
    const all = link({ ...NOTHING, screen: 'thread' }, 'the steps in this trace');

    return steps ? section('Steps', steps) : hasSelection() && note('These rays are not tied to ', all, '.');
  }

  private async compare(options: Options, work: Work): Promise<Child> {
    const { answer } = await askForDiff(options, work);
    const sides = [
      { ...options, trace: '' },
      { ...options, ...optionsOfB(this.about, options, answer.diff) },
    ];
    const columns = sides.map(async (side, i) => {
      const trace = { trace: side.trace };
      const about = await ask<About>('about', trace, work);
      const story = await ask<Story>('thread', side, work);
      const tree: RayTree = new RayTree(about, story, trace, ({ id }) => tree.open(id));

      return section('AB'[i], tree.element);
    });

    this.shown = undefined;
    return [differences(answer.diff, 'of a thread'), h('div', 'pair', await Promise.all(columns))];
  }
}
