import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readSheet } from '../../shared/formats/csv/sheet';
import { parseTraces } from '../../shared/formats/traces/parse';
import type { Trace } from '../../shared/study/trace';

export interface LabelledTrace extends Trace {
  /** The `label` of each row. Only scoring looks at it. */
  readonly truth: readonly string[];
}

export const LABELLED_SETS = ['sparkml-splice', 'hibench-splice', 'mocap', 'actrectut', 'recorded'] as const;

/** A set's traces, read as `sonde phases` reads them. `folder` holds the sets, or a folder `traces` that does. */
export function readSet(folder: string, set: string): LabelledTrace[] {
  const place = existsSync(join(folder, 'traces', set)) ? join(folder, 'traces', set) : join(folder, set);
  return readdirSync(place)
    .filter((file) => file.endsWith('.csv'))
    .sort()
    .map((file) => {
      const text = readFileSync(join(place, file), 'utf8');
      const { header, rows } = readSheet(text, file);
      const column = header.indexOf('label');
      return { ...parseTraces(text, file).traces[0], truth: column < 0 ? [] : rows.map(({ cells }) => cells[column]) };
    });
}

/** One trace made of `count` of these in turn. They have the same columns and interval. */
export function joined(traces: readonly LabelledTrace[], count: number): LabelledTrace {
  const parts = Array.from({ length: count }, (_, at) => traces[at % traces.length]);
  const truth = parts.flatMap((part) => part.truth);
  const stepSeconds = traces[0].t[1] - traces[0].t[0];
  return {
    name: 'joined',
    t: Float64Array.from(truth, (_, row) => row * stepSeconds),
    columns: traces[0].columns.map((column, at) => ({
      ...column,
      values: Float64Array.from(parts.flatMap(({ columns }) => Array.from(columns[at].values))),
    })),
    truth,
  };
}
