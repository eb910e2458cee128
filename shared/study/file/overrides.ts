import { InputError, isInputError } from '../../errors';
import { suggest } from '../../text/suggest';
import { parseJsonPath } from '../json-path';
import type { Path } from '../mistake';
import { studyFileSchema } from './schema';
import { readYaml } from './yaml';

/** A study after `--set`. */
export interface Overridden {
  readonly value: unknown;
  /** The last `KEY=VALUE` that set this place, or something around or inside it. */
  sourceOf(path: Path): string | undefined;
}

/** These hold scripts and patterns, in which `#`, `:` and brackets are not YAML's. */
const TEXT_KEYS = ['run', 'service', 'teardown', 'regex'];

/** The key of the long form that each short form stands for, so that `budget.time=1h` keeps `budget: 40`. */
const SHORT_FORMS = new Map([
  ['budget', 'deployments'],
  ['sampler', 'name'],
  ['compare', 'dimension'],
]);

/** Applies each `KEY=VALUE` in turn. A key is a path such as `steps.bench.timeout`, and an empty value removes it. */
export function applyOverrides(written: unknown, assignments: readonly string[]): Overridden {
  const applied: { assignment: string; path: Path }[] = [];
  let value = written;
  for (const assignment of assignments) {
    const path: (string | number)[] = [];
    try {
      const { keys, replacement } = readAssignment(assignment, value);
      value = replaced(value, keys, replacement, path);
    } catch (error) {
      throw isInputError(error) ? new InputError(`--set ${assignment}: ${error.problems[0]}`) : error;
    }
    applied.push({ assignment, path });
  }
  const overlaps = (left: Path, right: Path): boolean =>
    right.length > 0 && left.every((key, depth) => depth >= right.length || key === right[depth]);
  return { value, sourceOf: (place) => applied.findLast(({ path }) => overlaps(path, place))?.assignment };
}

function readAssignment(assignment: string, study: unknown): { keys: string[]; replacement: unknown } {
  const at = assignment.indexOf('=');
  const keys = at < 0 ? undefined : parseJsonPath(assignment.slice(0, at));
  if (!keys) throw new InputError('is not of the form KEY=VALUE, as in budget=40 or env.MODE=fast.');
  const text = assignment.slice(at + 1);
  const [first] = keys;
  const dimensions = isMapping(study) && isMapping(study.space) ? Object.keys(study.space) : [];
  if (dimensions.includes(first) && !Object.hasOwn(studyFileSchema.shape, first)) {
    throw new InputError(`"${first}" is a dimension. To hold it at one value, write --set 'space.${first}=[${text}]'.`);
  }
  if (text === '') return { keys, replacement: undefined };
  const isText = keys.at(-2) === 'env' || (first !== 'space' && TEXT_KEYS.includes(keys[keys.length - 1]));
  return { keys, replacement: isText ? text : readValue(text, keys[keys.length - 1]) };
}

/** The value stands under its key, since some keys keep their numbers as they are written. */
function readValue(text: string, key: string): unknown {
  const wrapper = /^\w+$/.test(key) ? key : 'value';
  try {
    const { value } = readYaml(`${wrapper}:\n${text.replace(/^/gm, '  ')}`, '');
    return Object.values(value as object)[0];
  } catch (error) {
    throw isInputError(error) ? new InputError(error.problems[0].replace(/^:\d*:? /, '')) : error;
  }
}

/** A copy, since YAML's aliases let two places share one value. `path` gets the place, with each step's id resolved. */
function replaced(parent: unknown, keys: readonly string[], replacement: unknown, path: (string | number)[]): unknown {
  if (keys.length === 0) return replacement;
  const [key, ...rest] = keys;
  if (Array.isArray(parent)) {
    const index = indexIn(parent, key, path);
    path.push(index);
    const item = replaced(parent[index], rest, replacement, path);
    return item === undefined ? parent.toSpliced(index, 1) : parent.with(index, item);
  }
  const entries = new Map(Object.entries(asMapping(parent, path)));
  if (replacement === undefined && !entries.has(key)) {
    throw new InputError(`there is no key "${key}" to remove. ${suggest(key, [...entries.keys()])}`);
  }
  path.push(key);
  const inner = replaced(entries.get(key), rest, replacement, path);
  if (inner === undefined) entries.delete(key);
  else entries.set(key, inner);
  return Object.fromEntries(entries);
}

function asMapping(value: unknown, path: Path): object {
  if (value === undefined || value === null) return {};
  if (isMapping(value)) return value;
  const longKey = SHORT_FORMS.get(path.join('.'));
  if (longKey) return { [longKey]: value };
  throw new InputError(`${path.join('.') || 'the study'} is a single value, and has no keys. Set the whole of it.`);
}

function indexIn(items: readonly unknown[], key: string, path: Path): number {
  const ids = items.map((item) => (isMapping(item) && item.id !== undefined ? String(item.id) : undefined));
  if (ids.includes(key)) return ids.indexOf(key);
  if (/^\d+$/.test(key) && Number(key) < items.length) return Number(key);
  const known = ids.filter((id) => id !== undefined);
  const fix =
    known.length > 0
      ? suggest(key, known)
      : `It is a list of ${items.length}, from [0]. Set one item, or the whole list.`;
  throw new InputError(`${path.join('.')} has no "${key}". ${fix}`);
}

function isMapping(value: unknown): value is Readonly<Record<string, unknown>> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
