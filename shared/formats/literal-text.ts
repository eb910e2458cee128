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
