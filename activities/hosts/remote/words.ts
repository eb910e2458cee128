/** Bytes, for a file name that need not be UTF-8. */
export type Word = string | number | Buffer;

/** A function of the library and its arguments. They never become the command line of a process. */
export type Call = readonly [name: string, ...values: Word[]];

/** Shell text as written, but that `\${` stands for `${`. It takes no values: those go through `quote`. */
export function sh(text: TemplateStringsArray): string {
  return text.raw[0].replaceAll('\\${', '${');
}

/** One word that a shell reads back byte for byte. The result has a character for each byte: send it as latin1. */
export function quote(word: Word): string {
  const bytes = Buffer.isBuffer(word) ? word : Buffer.from(String(word));
  if (bytes.includes(0)) throw new Error('A command, path or variable cannot hold a NUL character.');
  return `'${bytes.toString('latin1').replaceAll("'", `'\\''`)}'`;
}

export function lineOf([name, ...values]: Call): string {
  return [name, ...values.map(quote)].join(' ');
}

/** So that what each call prints is a part of its own in the reply. */
export function inParts(calls: readonly Call[]): Call[] {
  return calls.flatMap((call, index): Call[] => (index === 0 ? [call] : [['next_part'], call]));
}
