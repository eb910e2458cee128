export const ACCENT = 'var(--accent)';
export const BAD = 'var(--bad)';
export const CARD = 'var(--card)';
export const INK = 'var(--ink)';
export const LINE = 'var(--line)';
export const MUTED = 'var(--muted)';

/** For what lies on a colour that is the same in both themes. */
export const BLACK = '#111';
export const WHITE = '#fff';

/** From the colour-blind safe palettes of Okabe and Ito and of Paul Tol: those on which black text can be read. */
const PHASE_COLOURS = [
  '#56b4e9',
  '#e69f00',
  '#1fb088',
  '#cc79a7',
  '#f0e442',
  '#e8742a',
  '#8f8fe0',
  '#bbbbbb',
  '#99ddff',
  '#aaaa00',
  '#ffaabb',
  '#bbcc33',
];

export function phaseColour(phase: number): string {
  return PHASE_COLOURS[phase % PHASE_COLOURS.length];
}

/** Shown with the colour, which repeats when there are many phases. */
export function phaseKey(phase: number): string {
  return `P${phase + 1}`;
}
