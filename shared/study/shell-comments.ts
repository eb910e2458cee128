/** What the scanner is inside: double quotes, `${…}`, or round brackets, in which there is code again. */
type Nesting = '"' | '{' | '(';

/** Text that is kept whole: an escaped character, backquotes, and in code also single quotes and `<<<`. */
const OPAQUE = /\\[\s\S]|`(?:\\[\s\S]|[^`\\])*`/y;
const OPAQUE_IN_CODE = /\$'(?:\\[\s\S]|[^'\\])*'|'[^']*'|<<</y;
const HERE_DOCUMENT = /<<-?[ \t]*([^\s;&|<>()]+)/y;
/** A comment that some program reads: `#!/bin/sh`, `#SBATCH -N 2`, `#$ -pe`. */
const DIRECTIVE = /^#(!|\$|SBATCH|PBS|BSUB)/;

/**
 * A shell script without its comments, its blank lines and the spaces at its lines' ends, for telling whether two
 * scripts do the same. Quotes and here-documents stay as they are, since a `#` in them may be a C program's `#define`.
 */
export function withoutComments(script: string): string {
  const lines: string[] = [];
  const nesting: Nesting[] = [];
  const endMarks: string[] = [];
  let [at, line, spaces, startsWord] = [0, '', '', true];
  const match = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = at;
    return pattern.exec(script);
  };
  const restOfLine = (): string => match(/[^\n]*/y)?.[0] ?? '';

  while (at < script.length) {
    const [character, inside] = [script[at], nesting.at(-1)];
    const isCode = inside === undefined || inside === '(';
    if (isCode && character === '\n') {
      if (line !== '') lines.push(line);
      [line, spaces, startsWord] = ['', '', true];
      for (at++; endMarks.length > 0 && at < script.length; at++) {
        const text = restOfLine();
        lines.push(text);
        if (text.replace(/^\t+/, '') === endMarks[0]) endMarks.shift();
        at += text.length;
      }
    } else if (isCode && (character === ' ' || character === '\t')) {
      [spaces, startsWord] = [spaces + character, true];
      at++;
    } else if (isCode && character === '#' && startsWord && !DIRECTIVE.test(restOfLine())) {
      at += restOfLine().length;
    } else {
      const opaque = match(OPAQUE) ?? (inside === '"' ? null : match(OPAQUE_IN_CODE));
      const here = opaque || !isCode ? null : match(HERE_DOCUMENT);
      const token = (opaque ?? here ?? match(/\$[({]/y))?.[0] ?? character;
      if (here) endMarks.push(here[1].replace(/['"\\]/g, ''));
      else if (!opaque) nest(nesting, token, isCode);
      [line, spaces, startsWord] = [line + spaces + token, '', token === ';'];
      at += token.length;
    }
  }
  return [...lines, line].join('\n').replace(/\n$/, '');
}

function nest(nesting: Nesting[], token: string, isCode: boolean): void {
  const closing = { '"': '"', '{': '}', '(': ')', none: undefined }[nesting.at(-1) ?? 'none'];
  if (token === closing) nesting.pop();
  else if (token === '"') nesting.push('"');
  else if (token.startsWith('${')) nesting.push('{');
  else if (token === '$(' || (isCode && token === '(')) nesting.push('(');
}

export function isShellScript(path: string, text: string): boolean {
  return /\.(ba)?sh$/.test(path) || /^#!.*\b(ba|da)?sh\b/.test(text.slice(0, 200));
}
