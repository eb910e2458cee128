import { InvalidArgumentError } from 'commander';

export const JSON_HELP = 'print the result as JSON';
export const SET_HELP = "override one of the study's keys, as in budget=40; may be repeated";
export const MODEL_HELP = 'a model.json, or the folder that holds it';

export interface JsonOption {
  readonly json?: boolean;
}

/** A commander parser for a whole number in a range. */
export function wholeNumber(least: number, most: number = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const number = /^-?\d+$/.test(text) ? Number(text) : Number.NaN;
    if (number >= least && number <= most) return number;
    throw new InvalidArgumentError(
      `It must be a whole number from ${least}${most < Number.MAX_SAFE_INTEGER ? ` to ${most}` : ' up'}.`,
    );
  };
}

/** A commander parser for an option that may be repeated. */
export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

/** The text for `addHelpText('after', …)`. */
export function examples(...lines: readonly string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}
