import { InputError } from '../../errors';
import type { Trace } from '../../study/trace';
import { pick, without } from '../cells/names';

export interface ColumnSelection {
  /** Only these, in this order. */
  readonly columns?: readonly string[];
  readonly ignore?: readonly string[];
}

/** Throws an InputError for a name in `columns` that matches nothing, and when no column is left. */
export function selectColumns(trace: Trace, { columns = [], ignore = [] }: ColumnSelection): Trace {
  const wanted = pick(trace.columns, columns, `${trace.name} has no column of readings named`);
  const kept = without(columns.length > 0 ? wanted : trace.columns, ignore);
  if (kept.length === 0) throw new InputError(`Every column of ${trace.name} is ignored. Keep at least one.`);
  return { ...trace, columns: kept };
}
