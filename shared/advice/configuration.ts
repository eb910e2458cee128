import { InputError } from '../errors';
import { checkDimensionNames } from '../space/check-configuration';
import {
  type Configuration,
  type Dimension,
  levelCount,
  rangeOf,
  type Value,
  valueAt,
  valueIn,
} from '../space/dimension';
import { parseExpression } from '../space/expression';
import { isDecimal } from '../text/quantities';
import { suggest } from '../text/suggest';
import { convert, splitUnit } from '../text/units';

/** `['nodes=4', 'sync=on']` as text by name. */
export function parseAssignments(assignments: readonly string[]): Record<string, string> {
  const values = new Map<string, string>();
  for (const assignment of assignments) {
    const at = assignment.indexOf('=');
    if (at < 1) throw new InputError(`"${assignment}" is not of the form name=value.`);
    const name = assignment.slice(0, at).trim();
    if (values.has(name)) throw new InputError(`"${name}" is given twice. Give it once.`);
    values.set(name, assignment.slice(at + 1));
  }
  return Object.fromEntries(values);
}

/**
 * Some dimensions' values as a user gave them, perhaps as text. A number may be anywhere in its dimension's range, and
 * with `extrapolate` beyond it. Leave that out where the user has no way to ask for it.
 */
export function readValues(
  dimensions: readonly Dimension[],
  given: Configuration,
  extrapolate?: boolean,
): Configuration {
  const problems = checkDimensionNames(given, dimensions);
  const entries = dimensions.flatMap((dimension) => {
    const written = valueIn(given, dimension.name);
    if (written === undefined) return [];
    const reading =
      dimension.kind === 'categories'
        ? readCategory(dimension, written, extrapolate)
        : readNumber(dimension, written, extrapolate);
    if ('problem' in reading) problems.push(reading.problem);
    return 'value' in reading ? [[dimension.name, reading.value]] : [];
  });
  if (problems.length > 0) throw new InputError(problems);
  return Object.fromEntries(entries);
}

/** A whole configuration to predict. A dimension that is inactive is dropped, and one with a single value may be left out. */
export function readConfiguration(
  dimensions: readonly Dimension[],
  given: Configuration,
  extrapolate?: boolean,
): Configuration {
  const values = readValues(dimensions, given, extrapolate);
  const resolve = (name: string): Value | undefined => {
    const dimension = dimensions.find((each) => each.name === name) as Dimension;
    if (!isActive(dimension)) return undefined;
    return valueIn(values, name) ?? (levelCount(dimension) === 1 ? valueAt(dimension, 0) : undefined);
  };
  const isActive = ({ when }: Dimension): boolean =>
    when === undefined || parseExpression(when).evaluate(resolve) === true;
  const active = dimensions.filter(isActive);
  const missing = active.filter(({ name }) => resolve(name) === undefined);
  if (missing.length > 0) {
    const example = missing.map((dimension) => `${dimension.name}=${valueAt(dimension, 0)}`).join(' ');
    throw new InputError(
      `no value for ${missing.map(({ name }) => `"${name}"`).join(', ')}. Add, for example: ${example}`,
    );
  }
  return Object.fromEntries(active.map(({ name }) => [name, resolve(name) as Value]));
}

type Reading = { readonly value: Value } | { readonly problem: string };

function readCategory(
  { name, values }: Dimension & { kind: 'categories' },
  written: Value,
  extrapolate?: boolean,
): Reading {
  const value = values.includes(written) ? written : values.find((each) => String(each) === String(written));
  if (value !== undefined) return { value };
  const reason = extrapolate ? ', and a category cannot be extrapolated' : '';
  return {
    problem: `"${name}" is never ${JSON.stringify(written)}${reason}. ${suggest(String(written), values.map(String))}`,
  };
}

function readNumber(dimension: Dimension, written: Value, extrapolate?: boolean): Reading {
  const [low, high] = rangeOf(dimension);
  const range = low === high ? `only ${low}` : `${low} to ${high}`;
  const { digits, symbol } = splitUnit(String(written).trim());
  const value = symbol ? convert(Number(digits), symbol, dimension.unit ?? '') : Number(digits);
  if (!isDecimal(digits) || value === undefined) {
    return { problem: `"${dimension.name}" is a number (${range}), and ${JSON.stringify(String(written))} is not.` };
  }
  if (value >= low && value <= high) return { value };
  const outside = `${dimension.name}=${value} is outside what the model knows: ${range}.`;
  const isReachable = Number.isFinite(value) && (value > 0 || low < 0);
  if (extrapolate) return isReachable ? { value } : { problem: `${outside} A scaling law cannot reach ${value}.` };
  const hint = ' To go beyond, use --extrapolate, or "extrapolate": true in a program.';
  return { problem: extrapolate === false && isReachable && low < high ? outside + hint : outside };
}
