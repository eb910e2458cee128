import type { Estimate } from '../../../study/findings';
import { formatNumber } from '../../../text/quantities';

/** JSON turns what is not finite, such as a cost divided by zero, into null. */
export function figure(value: number | null | undefined): string {
  return typeof value === 'number' && Number.isFinite(value) ? formatNumber(value) : '–';
}

export function interval({ low, high }: Estimate): string {
  return `${figure(low)} to ${figure(high)}`;
}

/** The middle goes, since long names mostly differ at their ends. */
export function shorten(text: string, most: number): string {
  const letters = [...text];
  if (letters.length <= most) return text;
  const kept = Math.max(2, Math.floor(most) - 1);
  return `${letters.slice(0, Math.ceil(kept / 2)).join('')}…${letters.slice(-Math.floor(kept / 2)).join('')}`;
}

/** As `shorten`, but names that would look alike show where they differ, or failing that get a number. */
export function shortenApart(texts: readonly string[], most: number): string[] {
  const twinsBy = (labels: readonly string[]): string[][] => {
    const groups = new Map(labels.map((label) => [label, new Set<string>()]));
    for (const [index, label] of labels.entries()) groups.get(label)?.add(texts[index]);
    return labels.map((label) => [...(groups.get(label) ?? [])]);
  };
  const cut = texts.map((text) => shorten(text, most));
  const closer = twinsBy(cut).map((twins, index) =>
    twins.length > 1 ? difference(texts[index], twins, most) : cut[index],
  );
  return twinsBy(closer).map((twins, index) =>
    twins.length > 1 ? `${shorten(texts[index], most - 3)} ${index + 1}` : closer[index],
  );
}

/** What follows the words with which all of `texts` begin. */
function difference(text: string, texts: readonly string[], most: number): string {
  const letters = [...text];
  const shared = letters.findIndex((_, at) =>
    texts.some((other) => !other.startsWith(letters.slice(0, at + 1).join(''))),
  );
  const end = shared < 0 ? letters.length : shared;
  const wordStart = 1 + letters.slice(0, end).findLastIndex((letter) => /[^\p{L}\p{N}]/u.test(letter));
  const from = Math.max(wordStart, end - Math.floor(most / 2));
  const rest = [...(from > 0 ? '…' : ''), ...letters.slice(from)];
  return rest.length > most ? `${rest.slice(0, Math.max(2, Math.floor(most) - 1)).join('')}…` : rest.join('');
}

/** The lines of a tooltip. */
export function tipOf(...lines: (string | false | undefined)[]): string {
  return lines.filter(Boolean).join('\n');
}
