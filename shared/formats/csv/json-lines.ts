import { InputError } from '../../errors';
import { LIMITS } from '../../limits';
import { parseJson } from '../../text/json';
import { eachLine, type SheetRow } from './rows';

const DEEPEST_NESTING = 6;

export const JSON_ADVICE = "Export CSV, or write one record on each line, as jq -c '.[]' does";

/** A whole object on the first line, and another on the next. Comments and Markdown's fences may stand around them. */
export function isJsonLines(text: string): boolean {
  return /^((#|\/\/|```).*[\r\n])?\s*\{.*\}[ \t]*[\r\n]\s*\{/.test(text);
}

/** A row for each line, and a column for each key. A nested key is named by its path: `params.n`. */
export function readJsonLines(text: string, fileName: string): { header: string[]; rows: SheetRow[] } {
  const places = new Map<string, number>();
  const rows: SheetRow[] = [];
  eachLine(text, (content, line) => {
    if (/^\s*($|#|\/\/|```)/.test(content)) return;
    const problem = `${fileName}:${line}: this line is not a JSON object. Correct it, or delete it.`;
    // Python writes NaN and Infinity, which JSON lacks.
    const record = parseJson(content.replace(/(?<=": ?)(NaN|-?Infinity)(?=[,}])/g, 'null'), () => problem);
    if (!isRecord(record)) throw new InputError(problem);
    const cells: string[] = [];
    for (const [name, cell] of flattened(record)) {
      if (!places.has(name)) places.set(name, places.size);
      cells[places.get(name) as number] = cell;
    }
    if (rows.push({ line, cells }) * places.size > LIMITS.traceReadings || places.size > LIMITS.columns) {
      throw new InputError(`${fileName}:${line}: the lines have too many different keys to be one table.`);
    }
  });
  const header = [...places.keys()];
  return { header, rows: rows.map(({ line, cells }) => ({ line, cells: header.map((_, at) => cells[at] ?? '') })) };
}

function flattened(record: object, path: readonly string[] = []): [name: string, cell: string][] {
  return Object.entries(record).flatMap(([key, value]): [string, string][] => {
    if (isRecord(value)) return path.length < DEEPEST_NESTING ? flattened(value, [...path, key]) : [];
    return [[[...path, key].join('.'), Array.isArray(value) ? `[${value.join(' ')}]` : String(value ?? '')]];
  });
}

function isRecord(value: unknown): value is object {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
