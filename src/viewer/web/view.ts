// The page of `pixlog view`: the screens, and what is around them.
import type { About } from './about';
import { type Tab, tabs } from './controls';
import { compareScreen } from './screens/compare';
import { filterBar } from './screens/filter';
import { keysDialog } from './screens/keys';
import { overviewScreen } from './screens/overview';
import { picturesScreen } from './screens/pictures';

import { sqlScreen } from './screens/sql';
import { ask, askAnew } from './server';
import { choices, choose, chosen, onChoice } from './shared/address';
import type { Loss } from './shared/answers';
import { button, h } from './shared/dom';
import { lossList } from './shared/losses';
import './shared/style.css';
import { useTerms } from './shared/terms';
import { type Screen, Slot } from './slot';
import { Inspector } from './thread/inspector';
import { hasSelection } from './thread/selection';
import './view.css';

/** Starting three.js would hold up the first screen. */
function sceneScreen(about: About): Screen {
  const element = h('div', { class: 'column', ariaBusy: 'true' });
  const scene = import('./screens/scene').then(({ SceneScreen }) => {
    const screen = new SceneScreen(about);

    element.append(screen.element);
    element.ariaBusy = 'false';
    return screen;
  });

  return { element, update: () => void scene.then((screen) => screen.update()) };
}

/** The thread's screen is the inspector alone. */
const SCREENS: [name: string, title: string, make?: (about: About) => Screen][] = [
  ['overview', 'Overview', overviewScreen],
  ['picture', 'Picture', picturesScreen],
  ['thread', 'Thread'],
  ['scene', 'Scene', sceneScreen],
  ['sql', 'SQL', sqlScreen],
  ['compare', 'Compare', compareScreen],
];

const keys = keysDialog();

function focus(selector: string): void {
  [...document.querySelectorAll<HTMLElement>(selector)].find((element) => element.offsetParent)?.focus();
}

/** A screen's picture may still be on its way. The wait ends if the user goes elsewhere. */
function enter(screen: string, from = document.activeElement): void {
  if (chosen('screen') !== screen || ![from, document.body].includes(document.activeElement)) return;
  focus('main .fills .canvas, main .stage, main textarea');
  if ([...document.querySelectorAll('main [aria-busy=true]')].some((slot) => slot.checkVisibility()))
    setTimeout(() => requestAnimationFrame(() => enter(screen, from)));
}

function type(event: KeyboardEvent): void {
  const target = event.target as HTMLElement;
  const screen = SCREENS[Number(event.key) - 1];

  if (event.ctrlKey || event.metaKey || event.altKey || keys.open) return;
  if (target.matches('input:not([type=checkbox]), textarea, select')) {
    if (event.key === 'Escape') target.blur();
    return;
  }
  if (screen) {
    choose({ screen: screen[0] });
    enter(screen[0]);
  } else if (event.key === 't') {
    if (!hasSelection()) choose({ screen: 'thread' });
    focus('[name=thread]');
  } else if (event.key === '/') focus('[name=where]');
  else if (event.key === '?') keys.showModal();
  else if (event.key === 'Escape') choose({ thread: '', query: '', scope: '', instance: '' });
  else return;
  event.preventDefault();
}

function switchTheme(): void {
  const isDark =
    (chosen('theme') || (matchMedia('(prefers-color-scheme: dark)').matches && 'dark')) === 'dark';

  choose({ theme: isDark ? 'light' : 'dark' }, 'small');
}

function start(about: About): void {
  useTerms(about.terms);

  const screens = new Map<string, Screen>();
  const trace = chosen('trace');
  const navigation = tabs(
    'Screens',
    'screen',
    SCREENS.map(([name, title], i): Tab => [name, title, `Key ${i + 1}`]),
  );
  const traces = tabs(
    'Traces',
    'trace',
    about.names.map((name, i): Tab => [i ? 'b' : '', about.names.length > 1 ? `${'AB'[i]} · ${name}` : name]),
    { query: '', scope: '', structure: '', instance: '' },
  );
  const filter = filterBar(about);
  const losses = new Slot('Looking for loss');
  const inspector = new Inspector(about);
  const main = h('main');

  function update(): void {
    const [name, , make] = SCREENS.find(([name]) => name === chosen('screen')) ?? SCREENS[0]!;
    const options = choices('frame', 'segment', 'site');

    // All that is shown is of one trace, so another starts afresh.
    if (chosen('trace') !== trace) return location.reload();
    if (make && !screens.has(name)) main.append(screens.set(name, make(about)).get(name)!.element);
    for (const [other, { element }] of screens) element.hidden = other !== name;
    main.hidden = !make;
    // Beside a picture it is always there, so that a click does not move the pixels.
    inspector.element.hidden = Boolean(make) && name !== 'picture' && !hasSelection();
    losses.element.hidden = name === 'compare';
    traces.element.inert = name === 'compare' || about.names.length < 2;
    document.documentElement.style.colorScheme = chosen('theme');
    losses.show(options, async (work) =>
      lossList((await ask<{ losses: Loss[] }>('losses', options, work)).losses),
    );
    for (const part of [navigation, traces, filter, screens.get(name)]) part?.update();
    if (!inspector.element.hidden) inspector.update();
  }

  document.title = `${about.names.join(' and ')} · pixlog`;
  traces.element.classList.add('traces');
  document.body.append(
    h(
      'header',
      'toolbar',
      h('h1', '', h('img', { src: 'icon.svg', alt: '' }), 'pixlog'),
      navigation.element,
      traces.element,
      h(
        'span',
        'tabs',
        button('◐', switchTheme, 'Light or dark'),
        button('?', () => keys.showModal(), 'Keys'),
      ),
    ),
    filter.element,
    losses.element,
    h('div', 'workspace', main, inspector.element),
    keys,
  );
  addEventListener('keydown', type);
  // Any answer tells if the trace was replaced while the user was away.
  addEventListener('focus', () => void askAnew('progress', {}).catch(() => undefined));
  onChoice(update);
}

ask<About>('about', {}).then(start, (error: Error) => document.body.append(h('p', 'failure', error.message)));
