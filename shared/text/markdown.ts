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
