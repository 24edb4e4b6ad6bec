// Controls that show a choice in the address, and change it.
import { type Change, type Key, choose, chosen, link } from './shared/address';
import { fill, h, labelled } from './shared/dom';
import type { Screen } from './slot';

export type Choice = [value: string | number, text: string];

const MOST_CHOICES = 2000;

/** A value that is none of the choices is added to them. `also` changes along with it. */
export function menu(label: string, key: Key, choices: () => Choice[], also: Change = {}): Screen {
  const select = h('select', { onchange: () => choose({ ...also, [key]: select.value }) });
  const element = labelled(label, select);
  let before = '';

  return {
    element,
    update() {
      const all = choices().slice(0, MOST_CHOICES);

      if (!all.some(([value]) => String(value) === chosen(key))) all.push([chosen(key), chosen(key)]);
      if (before !== (before = JSON.stringify(all)))
        fill(
          select,
          all.map(([value, text]) => h('option', { value: String(value) }, text)),
        );
      select.value = chosen(key);
      element.hidden = all.length < 2;
    },
  };
}

const numbersIn = (text: string) => text.trim().replace(/\s*[,\s]\s*/g, ',');

/** `shown` is what it holds for a value. */
export function textField(
  label: string,
  key: Key,
  placeholder: string,
  also: Change = {},
  shown = (value: string) => value,
): Screen {
  const input = h('input', { class: 'code', placeholder, spellcheck: false, name: key, autocomplete: 'off' });
  let before: string | undefined;

  input.onchange = () =>
    choose({ ...also, [key]: key === 'thread' ? numbersIn(input.value) : input.value.trim() });
  return {
    element: labelled(label, input),
    update() {
      if (before !== chosen(key)) input.value = shown((before = chosen(key)));
    },
  };
}

export function checkbox(label: string, key: Key): Screen {
  const input = h('input', { type: 'checkbox', onchange: () => choose({ [key]: input.checked ? 1 : '' }) });

  return {
    element: h('label', 'field', input, h('span', '', label)),
    update: () => (input.checked = Boolean(chosen(key))),
  };
}

export type Tab = [value: string, text: string, title?: string];

/** Without a choice, the first is current. */
export function tabs(label: string, key: Key, all: Tab[], also: Change = {}): Screen {
  const links = all.map(([value, text, title = '']) =>
    Object.assign(link({ ...also, [key]: value }, text), { title }),
  );

  return {
    element: h('nav', { class: 'tabs', ariaLabel: label }, links),
    update() {
      all.forEach(([value], i) => (links[i]!.ariaCurrent = String(value === (chosen(key) || all[0]![0]))));
    },
  };
}

export function toolbar(...controls: Screen[]): Screen {
  return {
    element: h(
      'div',
      'toolbar',
      controls.map(({ element }) => element),
    ),
    update: () => controls.forEach((control) => control.update()),
  };
}
