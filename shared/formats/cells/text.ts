/**
 * An apostrophe before a cell marks it as text, as it does in spreadsheets. Sonde adds one to text that would run as
 * a formula or would not read back the same, and takes it off again when it reads.
 */

const FORMULA = /^[=+\-@＝＋－＠]/;

export function markText(text: string): string {
  return needsMark(text) ? `'${text}` : text;
}

/** The text that a cell stands for: exactly what follows a mark, or else the cell without the spaces around it. */
export function cellText(cell: string): string {
  return isMarked(cell) ? cell.slice(1) : cell.trim();
}

export function isMarked(cell: string): boolean {
  return cell.startsWith("'") && needsMark(cell.slice(1));
}

/** Apostrophes of the text's own are looked past, so that marking can always be undone. */
function needsMark(text: string): boolean {
  const bare = text.replace(/^'+/, '');
  if (bare === '' || bare !== bare.trim()) return true;
  if (Number.isFinite(Number(bare))) return String(Number(bare)) !== bare;
  return FORMULA.test(bare);
}

/** The same for names that differ only in case, spaces, punctuation or Unicode form. */
export function looseName(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]/gu, '');
}

/** A name's words in lower case, with a space on each side of every one: "CPUPerc" is " cpu perc ". */
export function wordsOf(name: string): string {
  const spaced = name.slice(0, 200).replace(/([A-Za-z]{2})([A-Z][a-z])/g, '$1 $2');
  return ` ${spaced.toLowerCase()} `.replace(/[^a-z0-9]+/g, ' ');
}

/** Where `wanted` is among `names`: spelt exactly, or failing that loosely. -1 when it is not there. */
export function indexOfName(names: readonly string[], wanted: string): number {
  const exact = names.indexOf(wanted);
  if (exact >= 0) return exact;
  const loose = looseName(wanted);
  return loose === '' ? -1 : names.findIndex((name) => looseName(name) === loose);
}

/** A name that expressions can use: "Memory (MB)" becomes Memory_MB. */
export function toIdentifier(name: string): string {
  const words = name.normalize('NFC').split(/[^\p{L}\p{M}\p{N}_]+/u);
  const joined = words.filter((word) => word !== '').join('_');
  return /^(\d|(true|false|null|this|__proto__)?$)/.test(joined) ? `_${joined}` : joined;
}

/** The second "cpu" becomes cpu_2. */
export function numberRepeats(names: readonly string[]): string[] {
  const taken = new Set(names);
  const counts = new Map<string, number>();
  return names.map((name) => {
    let count = (counts.get(name) ?? 0) + 1;
    while (count > 1 && taken.has(`${name}_${count}`)) count++;
    counts.set(name, count);
    return count === 1 ? name : `${name}_${count}`;
  });
}
