import { formatBytes, jsonBytes, LIMITS } from '../../limits';
import type { Mistake, Path } from '../mistake';
import type { Study } from '../study';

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

/** Undefined when the steps are few enough to check against each other. */
export function checkStepCount({ components }: Study): Mistake[] | undefined {
  const count = components.flatMap(({ steps }) => steps).length;
  if (count <= LIMITS.steps) return undefined;
  return [{ path: [], message: `The study has ${count} steps, and may have ${LIMITS.steps}. Merge some` }];
}
