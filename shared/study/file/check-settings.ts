import { formatBytes, jsonBytes, LIMITS } from '../../limits';
import { checkValue, describeUnknownDimension } from '../../space/check-configuration';
import type { Mistake, Path } from '../mistake';
import { reuseSources } from '../reuse';
import type { Study } from '../study';

/** Checks the budget against the settings that spend it. */
export function* checkBudget({ budget, include, goal, cost, sampler: { weights } }: Study): Iterable<Mistake> {
  if (include.length > budget.deployments) {
    const message = `lists ${include.length} configurations, but the budget is ${budget.deployments}. Raise it`;
    yield { path: ['include'], message };
  }
  if ((goal?.verify ?? 0) >= budget.deployments) {
    const message = `leaves none of the budget of ${budget.deployments} to explore with. Lower it`;
    yield { path: ['goal', 'verify'], message };
  }
  if (budget.cost !== undefined && cost === undefined) {
    yield { path: ['budget', 'cost'], message: 'needs an hourly cost to count against. Add cost: to the study' };
  }
  if (weights.cost > 0 && cost === undefined) {
    yield { path: ['sampler', 'weights', 'cost'], message: 'needs an hourly cost to weigh. Add cost: to the study' };
  }
  if (weights.error + weights.size === 0) {
    yield { path: ['sampler', 'weights'], message: 'needs error or size above zero' };
  }
}

/** Two things of one name would hide each other, in an expression, a CSV column or a script's environment. */
export function* checkNames({ space, metrics, cost, env, secrets }: Study): Iterable<Mistake> {
  const dimensions = space.dimensions.map(({ name }) => name);
  const taken = [...dimensions, 'status', ...(cost === undefined ? [] : ['cost'])];
  if (cost !== undefined && dimensions.includes('cost')) {
    yield { path: ['space', 'cost'], message: 'has the name of the hourly cost. Rename it' };
  }
  for (const { name } of metrics.filter(({ name }) => taken.includes(name))) {
    yield { path: ['metrics', name], message: 'has the name of a dimension or of another column. Rename it' };
  }
  for (const name of Object.keys(env).filter((name) => dimensions.includes(name))) {
    yield { path: ['env', name], message: 'would hide the dimension of that name. Rename one' };
  }
  for (const [index, name] of secrets.entries()) {
    if (!dimensions.includes(name) && !Object.hasOwn(env, name)) continue;
    yield { path: ['secrets', index], message: `"${name}" is also set by the study itself. Keep one` };
  }
}

export function* checkReuse(study: Study): Iterable<Mistake> {
  const { dimensions } = study.space;
  const sources = reuseSources(study);
  for (const [index, { from, assume = {} }] of sources.entries()) {
    if (sources.findIndex((source) => source.from === from) < index) {
      yield { path: ['reuse', index], message: `lists "${from}" a second time. Keep one entry` };
    }
    for (const [name, value] of Object.entries(assume)) {
      const dimension = dimensions.find((each) => each.name === name);
      const message = dimension ? checkValue(dimension, value) : describeUnknownDimension(name, dimensions);
      if (message !== undefined) yield { path: ['reuse', index, 'assume', name], message };
    }
  }
}

export function* checkFiles({ files = [] }: Study): Iterable<Mistake> {
  for (const [index, file] of files.entries()) {
    if (staysInside(file)) continue;
    yield { path: ['files', index], message: `must be inside the study's folder, and "${file}" is not` };
  }
}

export function staysInside(path: string): boolean {
  return !path.startsWith('/') && !path.split('/').includes('..');
}

/** What a number, or an item's place in its list, is taken to weigh. It bounds the count of values as well. */
const VALUE_BYTES = 8;

/** Aliases can make a small file stand for a huge study, so this runs first and stops at the first limit passed. */
export function checkSize(written: object): Mistake | undefined {
  let bytes = 0;
  const check = (value: unknown, path: Path): Mistake | undefined => {
    bytes += VALUE_BYTES + String(path.at(-1)).length + (typeof value === 'string' ? value.length : 0);
    if (bytes > LIMITS.expandedStudyBytes) {
      const limit = formatBytes(LIMITS.expandedStudyBytes);
      return { path, message: `takes the study past ${limit}, counting each alias in full. Keep long text in a file` };
    }
    if (typeof value !== 'object' || value === null) return undefined;
    if (path.length === LIMITS.nesting) {
      const message = `The study is nested over ${LIMITS.nesting} levels deep, or holds itself. Check its brackets and aliases`;
      return { path: [], message };
    }
    const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
    if (!Array.isArray(value) && entries.length > LIMITS.keys) {
      return { path, message: `has ${entries.length} keys, and may have ${LIMITS.keys}. Keep data in a file` };
    }
    for (const [key, inner] of entries) {
      const mistake = check(inner, [...path, key]);
      if (mistake) return mistake;
    }
    return undefined;
  };
  return check(written, []);
}

/** A configuration is part of every message between a study and its deployments. */
export function checkConfigurationSize({ space }: Study): Mistake[] {
  let bytes = 0;
  for (const dimension of space.dimensions) {
    const sizes = dimension.kind === 'categories' ? dimension.values.map(jsonBytes) : [];
    bytes += dimension.name.length + Math.max(VALUE_BYTES, ...sizes);
    if (bytes <= LIMITS.configurationBytes) continue;
    const message = `takes a configuration past ${formatBytes(LIMITS.configurationBytes)}. List the names of files that hold its values`;
    return [{ path: ['space', dimension.name], message }];
  }
  return [];
}
