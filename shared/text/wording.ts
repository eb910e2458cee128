const LONGEST_QUOTE = 60;
const MOST_LISTED = 8;

/** A cell or a name for a message: quoted, on one line, and short. */
export function quote(text: string): string {
  return JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text);
}

/** "a, b, c", ending in "and 12 more" when there are many. */
export function listed(items: readonly (string | number)[], separator = ', '): string {
  const more = items.length - MOST_LISTED;
  return items.slice(0, MOST_LISTED).join(separator) + (more > 0 ? ` and ${more} more` : '');
}

/** "line 3", "lines 3, 7". */
export function describeLines(lines: readonly number[]): string {
  return `${lines.length === 1 ? 'line' : 'lines'} ${listed(lines)}`;
}

const MAX_LENGTH = 40;

/** A name as part of a workflow id or a folder's name. */
export function slug(name: string): string {
  const words = name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ['study'];
  return [...words.join('-')].slice(0, MAX_LENGTH).join('');
}

/** Temporal refuses a summary over 400 bytes, and a character may take four. */
const SUMMARY_CHARACTERS = 90;

/** The Web UI renders summaries and details as Markdown. In a code span, users' text stays text. */
export function asCode(text: string): string {
  return `\`${text.replaceAll('`', "'").replace(/\p{Cc}/gu, ' ')}\``;
}

/** A timeline shows a summary's backticks as they are, so text that Markdown would leave alone goes without. */
export function asSummary(text: string): string {
  const characters = [...text];
  const short = characters.length > SUMMARY_CHARACTERS ? `${characters.slice(0, SUMMARY_CHARACTERS).join('')}…` : text;
  return /^\w[\w =:.,/…-]*$/.test(short) && !/\/\/|www\.|\b_/.test(short) ? short : asCode(short);
}
