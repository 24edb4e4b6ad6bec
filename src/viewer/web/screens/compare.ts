// Two traces, or two frames or passes of one, side by side.
import { type About, askForPicture, framesOf, pictureOf } from '../about';
import { checkbox, menu, toolbar } from '../controls';
import { PicturePanel } from '../picture/panel';
import type { Picture } from '../picture/picture';
import { type Options, type Work, ask } from '../server';
import { FILTER, choices, choose, chosen } from '../shared/address';
import { type Child, h, note, section } from '../shared/dom';
import { lossList } from '../shared/losses';
import { type Screen, Slot } from '../slot';
import { askForDiff, differences, optionsOfB } from './differences';
import { frameChoices, passChoices } from './filter';
import { chosenSubject, subjectControls } from './pictures';

/** The same amount must have the same colour on both sides. */
async function askForPair(sides: Options[], work: Work): Promise<(Picture | Error)[]> {
  const draw = (range?: string) =>
    Promise.all(sides.map((side) => askForPicture({ ...side, range }, work).catch((error: Error) => error)));
  const pair = await draw();
  const scales = pair.flatMap((one) => (one instanceof Error || !one.about.is_amount ? [] : one.about));
  const ends = scales.flatMap(({ least, greatest }) => [least ?? NaN, greatest ?? NaN]);
  const [least, greatest] = [Math.min(...ends), Math.max(...ends)];

  work.signal?.throwIfAborted();
  return least < greatest && scales.some((scale) => scale.least !== least || scale.greatest !== greatest)
    ? draw([least, greatest].join())
    : pair;
}

export function compareScreen(about: About): Screen {
  const hasTwo = about.names.length > 1;
  let aboutB = about;
  const controls = toolbar(
    menu('B’s frame', 'frame-b', () => [['', 'as A'], ...frameChoices(aboutB)]),
    menu('B’s pass', 'segment-b', () => [['', 'as A'], ...passChoices(aboutB, chosen('frame-b'))]),
    checkbox('By hit rates, for different random seeds', 'statistical'),
    ...subjectControls(about),
  );
  const slot = new Slot('Comparing', 'page');
  const panels = [new PicturePanel(), new PicturePanel(), new PicturePanel()];

  for (const panel of panels) panel.companions = panels.filter((other) => other !== panel);

  function figure(place: number, title: string, picture: Picture | Error): Child {
    if (picture instanceof Error) return section(title, note(picture.message));
    panels[place]!.show(picture);
    return section(title, panels[place]!.element);
  }

  function titleOf(side: string, name: string, { frame, segment }: Options): string {
    return [side, hasTwo && name, frame && `frame ${frame}`, segment && `pass ${segment}`]
      .filter(Boolean)
      .join(' · ');
  }

  async function compare(filter: Options, work: Work): Promise<Child> {
    if (!optionsOfB(about))
      return note('Choose another frame or pass for B, or name two traces: pixlog view A.db B.db');
    aboutB = await ask<About>('about', { trace: hasTwo ? 'b' : '' }, work);
    controls.update();

    const { answer, data } = await askForDiff({ ...filter, ...choices('statistical') }, work);
    const { diff, picture } = answer;
    const a = { ...filter, trace: '', what: chosenSubject() };
    const b = { ...a, ...optionsOfB(about, filter, diff) };
    const pair = await askForPair([a, b], work);
    const figures = h(
      'div',
      'figures',
      figure(0, titleOf('A', about.names[0]!, a), pair[0]!),
      figure(1, titleOf('B', about.names.at(-1)!, b), pair[1]!),
      picture && figure(2, 'Differences', pictureOf({ answer: { ...answer, picture }, data })),
    );

    return [
      lossList(diff.losses_a, 'A: '),
      lossList(diff.losses_b, 'B: '),
      differences(diff, 'whole', figures),
    ];
  }

  let isNew = true;

  return {
    element: h('div', 'compare', controls.element, slot.element),
    update() {
      const frames = framesOf(about).map(String);
      const frame = chosen('frame') || frames[0];
      const starts = isNew && !optionsOfB(about) && frames.length > 1 && !chosen('segment');

      isNew = false;
      if (starts) choose({ frame, 'frame-b': frames.find((other) => other !== frame) }, 'small');

      const filter = choices(...FILTER);

      controls.update();
      slot.show([filter, choices('frame-b', 'segment-b', 'statistical', 'what')], (work) =>
        compare(filter, work),
      );
      for (const panel of panels) panel.update();
    },
  };
}
