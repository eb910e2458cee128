import { type Configuration, type Dimension, describeConfiguration, valueIn } from '../../../space/dimension';
import type { Evidence } from '../../../study/findings';
import type { Phase } from '../../../study/phases';
import { SAMPLE_STATUSES } from '../../../study/sample';
import { counted } from '../../../text/quantities';
import { EVIDENCE_WORDS } from '../../text/recommendation';
import { phaseColour, phaseKey } from './colours';
import { block, type Content, element } from './dom';

const FEW_SETTINGS = 12;

/** How a deployment ended, from the best to the worst. */
export const OUTCOMES = ['met the goal', 'missed the goal', ...SAMPLE_STATUSES] as const;

export type Outcome = (typeof OUTCOMES)[number];

type Tone = 'good' | 'warn' | 'bad';

const TONES: Partial<Record<Evidence | Outcome, Tone>> = {
  'met the goal': 'good',
  verified: 'good',
  predicted: 'warn',
  ok: 'good',
  infeasible: 'warn',
  timeout: 'warn',
  failed: 'bad',
};

export function badge(word: Evidence | Outcome): HTMLElement {
  return element(
    'span',
    { class: `badge ${TONES[word] ?? ''}` },
    word in EVIDENCE_WORDS ? EVIDENCE_WORDS[word as Evidence] : word,
  );
}

export function notice(tone: Tone, title: string, ...content: Content[]): HTMLElement {
  return element('p', { class: `notice ${tone}` }, element('strong', {}, title), ' ', content);
}

/** Those that `today` has already are muted, so that what must change stands out. Of very many, most are folded. */
export function settings(configuration: Configuration, today?: Configuration): Content {
  const all = Object.entries(configuration).map(([name, value]) => {
    const isKept = today !== undefined && valueIn(today, name) === value;
    const chip = element('span', { class: isKept ? 'kept' : undefined }, `${name}=`, element('b', {}, String(value)));
    return { isKept, chip };
  });
  const chipsOf = (some: typeof all): Content =>
    some.length > 0 &&
    block(
      'settings',
      some.map(({ chip }) => [chip, ' ']),
    );
  if (all.length <= 2 * FEW_SETTINGS) return chipsOf(all);
  const shown = today ? all.filter(({ isKept }) => !isKept) : all.slice(0, FEW_SETTINGS);
  const rest = all.filter((each) => !shown.includes(each));
  const title = counted(rest.length, shown.length > 0 ? 'more setting' : 'setting');
  return [
    chipsOf(shown),
    rest.length > 0 && element('details', {}, element('summary', { class: 'note' }, title), chipsOf(rest)),
  ];
}

/** A sentence on the dimensions that a chart does not vary. */
export function heldSettings(configuration: Configuration, varied: readonly Dimension[]): Content {
  const held = Object.entries(configuration).filter(([name]) => varied.every((dimension) => dimension.name !== name));
  if (held.length > FEW_SETTINGS) return `The other ${held.length} dimensions are held as under "What if". `;
  return held.length > 0 && ['Held at ', element('code', {}, describeConfiguration(Object.fromEntries(held))), '. '];
}

export interface Figure {
  readonly label: string;
  readonly value: string;
  readonly unit?: string;
  readonly details?: readonly (string | false | undefined)[];
}

/** A row of large numbers. */
export function figures(shown: readonly Figure[]): HTMLElement {
  return element(
    'dl',
    { class: 'figures' },
    shown.map(({ label, value, unit, details = [] }) =>
      block(
        'figure',
        element('dt', {}, label),
        element('dd', { class: 'value' }, value, unit && element('small', {}, unit)),
        details.map((detail) => detail && element('dd', { class: 'note' }, detail)),
      ),
    ),
  );
}

/** Content after the letter or number that stands for it in a chart, so that colour is never the only clue. */
export function keyed(key: string, colour: string | undefined, ...content: Content[]): HTMLElement {
  const mark = element('span', { class: 'key', style: colour && `background: ${colour}` }, key);
  return element('span', { class: 'keyed' }, mark, element('span', {}, content));
}

export function phaseLegend(phases: readonly Phase[]): HTMLElement {
  return block(
    'row note',
    phases.map(({ name }, index) => keyed(phaseKey(index), phaseColour(index), name)),
  );
}
