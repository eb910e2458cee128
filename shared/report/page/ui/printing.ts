import { live, Signal } from './controls';
import type { Content } from './dom';

/** Paper has no menus, pages of rows or folds, so the page shows everything while this is true. */
export const printing = new Signal(false);

/** Content that is made only for paper. */
export function whenPrinting(draw: () => Content): HTMLElement {
  return live([printing], () => printing.value && draw());
}

export function followPrinting(): void {
  let folded: HTMLDetailsElement[] = [];
  let scrolledTo = 0;
  const set = (isPrinting: boolean): void => {
    if (isPrinting === printing.value) return;
    if (isPrinting) scrolledTo = scrollY;
    // The class gives the page the paper's width, at which the charts are then drawn.
    document.documentElement.classList.toggle('printing', isPrinting);
    printing.set(isPrinting);
    if (isPrinting) folded = [...document.querySelectorAll<HTMLDetailsElement>('details:not([open])')];
    for (const details of folded) details.open = isPrinting;
    dispatchEvent(new Event('resize'));
    if (!isPrinting) scrollTo(0, scrolledTo);
  };
  // Between these two events the medium changes back and forth, and the pages are counted only once.
  let isInDialog = false;
  const medium = matchMedia('print');
  for (const type of ['beforeprint', 'afterprint']) {
    addEventListener(type, () => {
      isInDialog = type === 'beforeprint';
      set(isInDialog);
    });
  }
  medium.addEventListener('change', () => set(isInDialog || medium.matches));
  set(medium.matches);
}
