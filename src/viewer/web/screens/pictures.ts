import { type About, askForPicture } from '../about';
import { type Choice, type Tab, checkbox, menu, tabs, textField, toolbar } from '../controls';
import { PicturePanel } from '../picture/panel';
import { ask } from '../server';
import { FILTER, choices, chosen } from '../shared/address';
import { fill, h } from '../shared/dom';
import { type Screen, Slot } from '../slot';

const COMBINES = ['first', 'last', 'sum', 'mean', 'min', 'max'].map((how): Choice => [how, how]);
const AFRESH = { combine: '', range: '' };
const FIRST_SUBJECT = 'instance';

export function chosenSubject(): string {
  return chosen('what') || FIRST_SUBJECT;
}

function valueTabs({ name, components }: { name: string; components: number }): Tab[] {
  const parts = [...'xyzw'.slice(0, components > 1 ? components : 0)];

  return [
    [`value:${name}`, name, 'Your own value: the greatest that the thread logged'],
    ...parts.map((part): Tab => [`value:${name}.${part}`, `.${part}`, `${name}.${part}`]),
  ];
}

/** The user's own values join the built-in pictures once the log has been searched for their names. */
export function subjectControls(about: About): Screen[] {
  const builtIn = about.subjects
    .map(({ name, meaning }): Tab => [name, name, `For each thread, ${meaning}`])
    .sort(([a], [b]) => Number(b === FIRST_SUBJECT) - Number(a === FIRST_SUBJECT));
  const isNamed = (what: string) => what.startsWith('value:') || builtIn.some(([name]) => name === what);
  const expression = textField('SQL', 'what', 'max(t_hit)', AFRESH, (what) => (isNamed(what) ? '' : what));
  const holder = h('div', 'subjects');
  let kinds = tabs('Pictures', 'what', builtIn, AFRESH);

  fill(holder, kinds.element);
  expression.element.classList.add('wide');
  ask<{ values: { name: string; components: number }[] }>('values', {}).then(
    ({ values }) => {
      if (!values.length) return;
      kinds = tabs('Pictures', 'what', [...builtIn, ...values.flatMap(valueTabs)], AFRESH);
      fill(holder, kinds.element);
      kinds.update();
    },
    // The picture's own request meets the same trouble, and says so.
    () => undefined,
  );
  return [{ element: holder, update: () => kinds.update() }, expression];
}

export function picturesScreen(about: About): Screen {
  const mixSizes = checkbox('Mix launch sizes', 'mix-sizes');
  const range = textField('Range', 'range', 'min,max');
  const controls = toolbar(
    ...subjectControls(about),
    menu('Combine', 'combine', () => [['', 'default'], ...COMBINES]),
    range,
    mixSizes,
  );
  const slot = new Slot('Drawing', 'fills');
  const panel = new PicturePanel();

  mixSizes.element.hidden = true;
  return {
    element: h('div', 'column', controls.element, slot.element),
    update() {
      const options = { ...choices(...FILTER, 'combine', 'range', 'mix-sizes'), what: chosenSubject() };

      controls.update();
      slot.show(options, async (work) => {
        const picture = await askForPicture(options, work);
        const hasOtherSizes = picture.about.losses.some(({ name }) => name === 'other_launch_size');

        mixSizes.element.hidden = !hasOtherSizes && !chosen('mix-sizes');
        range.element.hidden = !picture.about.is_amount;
        panel.show(picture);
        return panel.element;
      });
      panel.update();
    },
  };
}
