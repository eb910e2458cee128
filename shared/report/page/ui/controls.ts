import { block, type Content, element, fill } from './dom';
import { shortenApart } from './wording';

/** Something that the reader has chosen, and that parts of the page follow. */
export class Signal<Held> {
  private readonly watchers: (() => void)[] = [];

  constructor(private held: Held) {}

  get value(): Held {
    return this.held;
  }

  set(value: Held): void {
    this.held = value;
    for (const watcher of this.watchers) watcher();
  }

  /** Calls the watcher now, and after every change. */
  watch(watcher: () => void): void {
    this.onChange(watcher);
    watcher();
  }

  onChange(watcher: () => void): void {
    this.watchers.push(watcher);
  }
}

/** Keeps the reader's choice among `allowed` for the next time that the page is opened. */
export function remember<Held extends string>(name: string, signal: Signal<Held>, allowed: readonly Held[]): void {
  const key = `sonde ${name}`;
  try {
    const kept = allowed.find((value) => value === localStorage.getItem(key));
    if (kept) signal.set(kept);
    signal.onChange(() => localStorage.setItem(key, signal.value));
  } catch {
    // A sandboxed frame, in which many viewers of build artifacts show a page, has no storage.
  }
}

const FOCUSABLE = '[tabindex], button, select, summary';

/** Content that is drawn again when a signal changes. The focus passes to what takes its holder's place. */
export function live(signals: readonly Pick<Signal<unknown>, 'onChange'>[], draw: () => Content): HTMLElement {
  const holder = block('stack', draw());
  const redraw = (): void => {
    // Charts measure the page before they have any height, which would otherwise make it jump.
    holder.style.minHeight = `${holder.offsetHeight}px`;
    const focused = [...holder.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement as Element);
    fill(holder, draw());
    holder.style.minHeight = '';
    holder.querySelectorAll<HTMLElement>(FOCUSABLE)[focused]?.focus({ preventScroll: true });
  };
  for (const signal of signals) signal.onChange(redraw);
  return holder;
}

const LONGEST_OPTION = 90;

export function options(labels: readonly string[]): HTMLOptionElement[] {
  return shortenApart(labels, LONGEST_OPTION).map((label) => element('option', {}, label));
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

export function nameOf({ name }: { readonly name: string }): string {
  return name;
}

export function button(content: Content, onClick: () => void): HTMLButtonElement {
  const created = element('button', { type: 'button' }, content);
  created.addEventListener('click', onClick);
  return created;
}
