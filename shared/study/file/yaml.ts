import * as YAML from 'yaml';
import { InputError, messageOf } from '../../errors';
import { LIMITS } from '../../limits';
import type { Path } from '../mistake';

export interface Located {
  readonly value: unknown;
  /** The line of the deepest part of the path that the file has. */
  lineOf(path: Path): number;
}

/** Under these keys `1.10` and `007` are text, and must reach a script as they were written. */
const VERBATIM_KEYS: readonly unknown[] = ['env', 'run', 'service', 'teardown'];

/** Reads YAML 1.2, of which JSON is a part. */
export function readYaml(text: string, fileName: string): Located {
  const lineCounter = new YAML.LineCounter();
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const source = text.replace(/\r\n?/g, '\n');
  const document = YAML.parseDocument(source, {
    lineCounter,
    merge: true,
    prettyErrors: false,
    stringKeys: true,
    // The parser's own check takes time by the square of the number of keys.
    uniqueKeys: false,
    logLevel: 'silent',
  });
  const excess = document.errors.length === 0 ? excessIn(document) : undefined;
  if (excess) throw new InputError(`${fileName}:${lineAt(excess.offset)}: ${excess.message}`);
  const errors = [
    ...document.errors,
    ...duplicateKeys(document),
    ...document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED'),
  ];
  const mistake = errors.length > 0 ? pastingMistake(source) : silentMistake(document, source);
  if (mistake) throw new InputError(`${fileName}:${lineAt(mistake.offset)}: ${mistake.message}`);
  if (errors.length > 0) {
    // One mistake confuses the parser for the rest of its line.
    const firstOfLine = new Map(errors.reverse().map((error) => [lineAt(error.pos[0]), error]));
    const lines = source.split('\n');
    const sorted = [...firstOfLine].sort(([left], [right]) => left - right);
    throw new InputError(
      sorted.map(([line, error]) => `${fileName}:${line}: ${wordError(error, lines[line - 1] ?? '')}`),
    );
  }
  try {
    keepTextVerbatim(document);
    return {
      value: document.toJS({ maxAliasCount: LIMITS.yamlAliases }),
      lineOf: (path) => lineAt(offsetOf(document.contents, path)),
    };
  } catch (error) {
    throw new InputError(
      `${fileName}: ${messageOf(error)}. Check its anchors (&) and aliases (*), of which ${LIMITS.yamlAliases} are allowed.`,
    );
  }
}

/** Checked before anything is built from the document, since that takes time by the square of either count. */
function excessIn(document: YAML.Document): YamlMistake | undefined {
  let aliases = 0;
  let excess: YamlMistake | undefined;
  YAML.visit(document, {
    Alias(_, { range }) {
      const message = `a study may have ${LIMITS.yamlAliases} aliases (*), and this is one more.`;
      if (++aliases > LIMITS.yamlAliases) excess ??= { offset: range?.[0] ?? 0, message };
    },
    Map(_, { items, range }) {
      const message = `a mapping may have ${LIMITS.keys} keys, and this one has ${items.length}. Keep data in a file.`;
      if (items.length > LIMITS.keys) excess ??= { offset: range?.[0] ?? 0, message };
    },
  });
  return excess;
}

function duplicateKeys(document: YAML.Document): YAML.YAMLError[] {
  const errors: YAML.YAMLError[] = [];
  if (document.errors.some(({ code }) => code === 'RESOURCE_EXHAUSTION')) return errors;
  YAML.visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const { key } of items) {
        if (!YAML.isScalar(key) || !key.range) continue;
        if (seen.has(key.value))
          errors.push(new YAML.YAMLParseError([key.range[0], key.range[1]], 'DUPLICATE_KEY', ''));
        seen.add(key.value);
      }
    },
  });
  return errors;
}

function wordError({ code, message }: YAML.YAMLError, line: string): string {
  if (code === 'TAB_AS_INDENT') return 'YAML does not allow tabs for indenting. Use spaces.';
  if (code === 'DUPLICATE_KEY') return 'this key is given twice. Keep one.';
  if (code === 'MULTIPLE_DOCS') return 'a second document starts here. Keep one study in a file.';
  if (code === 'RESOURCE_EXHAUSTION') return `it is nested too deeply; ${LIMITS.nesting} levels are allowed.`;
  const hint = /^[\s-]*(run|service|teardown):/.test(line)
    ? 'Write a script on its own lines, below "run: |".'
    : 'Check the indenting, brackets and quotes, and put quotes around text that holds ": " or starts with a symbol.';
  return `${message}. ${hint}`;
}

function keepTextVerbatim(document: YAML.Document): void {
  YAML.visit(document, {
    Scalar(role, scalar, ancestors) {
      const keys = ancestors.filter(YAML.isPair).map(({ key }) => (YAML.isScalar(key) ? key.value : undefined));
      const isSetting = ['space', 'include', 'goal', 'metrics', 'hosts'].includes(keys[0] as string);
      const isVerbatim = !isSetting && (VERBATIM_KEYS.includes(keys.at(-1)) || keys.at(-2) === 'env');
      if (role !== 'key' && isVerbatim && ['number', 'boolean'].includes(typeof scalar.value))
        scalar.value = scalar.source;
    },
  });
}

function offsetOf(node: unknown, [key, ...rest]: Path, reached = 0): number {
  if (key === undefined) return reached;
  if (YAML.isMap(node)) {
    const pair = node.items.find((item) => YAML.isScalar(item.key) && item.key.value === String(key));
    if (pair && YAML.isScalar(pair.key)) return offsetOf(pair.value, rest, pair.key.range?.[0]);
  }
  const item = YAML.isSeq(node) ? node.items[Number(key)] : undefined;
  return YAML.isNode(item) ? offsetOf(item, rest, item.range?.[0]) : reached;
}

/** A mistake in the text itself, and the offset where it is. */
interface YamlMistake {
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
function pastingMistake(source: string): YamlMistake | undefined {
  for (const { pattern, message } of PASTED) {
    const match = pattern.exec(source);
    if (match) return { offset: match.index + match[0].length - 1, message };
  }
  return undefined;
}

/** YAML reads `[0,5, 1,25]` as four numbers, and a `//` comment in JSON as part of a key, without complaint. */
function silentMistake(document: YAML.Document, source: string): YamlMistake | undefined {
  let mistake: YamlMistake | undefined;
  YAML.visit(document, {
    Pair(_, { key }) {
      if (YAML.isScalar(key) && key.range && String(key.value).startsWith('//'))
        mistake ??= { offset: key.range[0], message: COMMENT };
    },
    Seq(_, { items, range }) {
      const text = range && items.every(YAML.isScalar) ? source.slice(range[0], range[1]) : '';
      if (!range || !/^\[\s*-?\d+,\d+(, +-?\d+,\d+)+\s*\]$|^\[.*\b\d+,0\d\d\b/.test(text)) return;
      mistake ??= {
        offset: range[0],
        message: `${text} has commas inside its numbers. Write 0.5 and 1000, with ", " between values.`,
      };
    },
  });
  return mistake;
}
