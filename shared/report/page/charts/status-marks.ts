import { FAILING_STATUSES } from '../../../study/sample';
import { type Content, element } from '../ui/dom';

/** The ways in which a deployment gives no value. A `cutoff` is no failure: it was only too slow to be the best. */
export const VALUELESS = [...FAILING_STATUSES, 'cutoff'] as const;

export type Valueless = (typeof VALUELESS)[number];

/** Shapes, since the charts have used up their colours. */
export const STATUS_SYMBOLS = {
  failed: 'times',
  infeasible: 'square',
  timeout: 'triangle',
  cutoff: 'diamond2',
} as const;
const SIGNS: Readonly<Record<Valueless, string>> = { failed: '✕', infeasible: '□', timeout: '△', cutoff: '◇' };

/** One entry of a legend. */
export function sign(symbol: string, meaning: string, colour = 'inherit'): HTMLElement {
  return element('span', {}, element('b', { style: `color: ${colour}` }, symbol), ` ${meaning}`);
}

export function statusSigns(
  isPresent: (status: Valueless) => boolean,
  colourOf?: (status: Valueless) => string,
): Content {
  return VALUELESS.filter(isPresent).map((status) => sign(SIGNS[status], status, colourOf?.(status)));
}
