import { type Content, element } from './dom';
import type { Signal } from './signal';
import { shorten } from './wording';

const LONGEST_OPTION = 90;

export function options(labels: readonly string[]): HTMLOptionElement[] {
  return labels.map((label) => element('option', {}, shorten(label, LONGEST_OPTION)));
}

/** A labelled menu that sets, and follows, a signal. */
export function choice<Item>(
  label: string,
  items: readonly Item[],
  chosen: Signal<Item>,
  labelOf: (item: Item) => string,
): HTMLElement {
  const select = element('select', { 'aria-label': label }, options(items.map(labelOf)));
  select.addEventListener('change', () => chosen.set(items[select.selectedIndex]));
  chosen.watch(() => {
    select.selectedIndex = items.indexOf(chosen.value);
  });
  return element('label', { class: 'choice' }, element('span', {}, label), select);
}

export function button(content: Content, onClick: () => void): HTMLButtonElement {
  const created = element('button', { type: 'button' }, content);
  created.addEventListener('click', onClick);
  return created;
}
