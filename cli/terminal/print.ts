import { styleText } from 'node:util';
import type { Warning } from '../../shared/study/warnings';

type Style = Parameters<typeof styleText>[0];

/** Shows control characters as escapes, so that text from a file or a script cannot drive the terminal. */
export function plainText(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(
      /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
}

/** For stderr. Plain in a pipe, and when NO_COLOR is set. */
export function styled(style: Style, text: string): string {
  return process.stderr.isTTY && process.stderr.hasColors() ? styleText(style, text, { validateStream: false }) : text;
}

/** A result, on stdout. */
export function print(text: string): void {
  process.stdout.write(`${plainText(text.replace(/\n$/, ''))}\n`);
}

/** A result for programs, such as CSV. It is exact in a pipe or a file, and made plain on a terminal. */
export function printData(text: string): void {
  process.stdout.write(process.stdout.isTTY ? plainText(text) : text);
}

export function printJson(value: unknown): void {
  printData(`${JSON.stringify(value, null, 2)}\n`);
}

/** Progress, on stderr. */
export function tell(text: string): void {
  process.stderr.write(`${plainText(text)}\n`);
}

export function printWarnings(warnings: readonly Warning[]): void {
  for (const { message } of warnings) process.stderr.write(`${styled('yellow', 'warning:')} ${plainText(message)}\n`);
}

export function printError(message: string): void {
  process.stderr.write(`${styled('red', 'error:')} ${plainText(message)}\n`);
}
