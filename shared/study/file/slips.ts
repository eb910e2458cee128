import { type Document, isScalar, visit } from 'yaml';

/** A slip of the pen, and the offset of the text where it is. */
export interface Slip {
  readonly offset: number;
  readonly message: string;
}

const COMMENT = 'a comment starts with #, not //.';

/** What comes along when a study is pasted from a page or a chat. */
const PASTED = [
  { pattern: /^```/m, message: 'this is a Markdown fence. Remove it.' },
  { pattern: /^[ \t]*\/\//m, message: COMMENT },
  {
    pattern: /^[ \u00a0-]*(\w[\w-]*:)?\u00a0/m,
    message: 'there is a no-break space here. Type a plain space instead.',
  },
];

/** The one cause behind a run of syntax errors, when it is a known one. */
export function pastedSlip(source: string): Slip | undefined {
  for (const { pattern, message } of PASTED) {
    const match = pattern.exec(source);
    if (match) return { offset: match.index + match[0].length - 1, message };
  }
  return undefined;
}

/** YAML reads `[0,5, 1,25]` as four numbers, and a `//` comment in JSON as part of a key, without complaint. */
export function silentSlip(document: Document, source: string): Slip | undefined {
  let slip: Slip | undefined;
  visit(document, {
    Pair(_, { key }) {
      if (isScalar(key) && key.range && String(key.value).startsWith('//'))
        slip ??= { offset: key.range[0], message: COMMENT };
    },
    Seq(_, { items, range }) {
      const text = range && items.every(isScalar) ? source.slice(range[0], range[1]) : '';
      if (!range || !/^\[\s*-?\d+,\d+(, +-?\d+,\d+)+\s*\]$|^\[.*\b\d+,0\d\d\b/.test(text)) return;
      slip ??= {
        offset: range[0],
        message: `${text} has commas inside its numbers. Write 0.5 and 1000, with ", " between values.`,
      };
    },
  });
  return slip;
}
