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
