import { InputError } from '../errors';
import { type CsvCell, writeCsv } from '../formats/csv/write';
import type { Trace } from '../study/trace';
import type { Warning } from '../study/warnings';
import type { PhaseModel } from './base/model';
import { labelSeries } from './methods/labeller';
import { encode } from './readings/encoding';
import { type Readings, readingsOf, valuesOf } from './readings/readings';
import { labellingWarnings } from './warnings';

export interface Labelling {
  /** For each row, an index into the model's phases. */
  readonly labels: Int32Array;
  readonly warnings: readonly Warning[];
}

/** Columns are matched by name. Those that the model does not know are ignored. */
export function labelTrace(model: PhaseModel, trace: Trace): Labelling {
  return labelReadings(model, readingsOf([trace]));
}

export function labelReadings(model: PhaseModel, readings: Readings): Labelling {
  const { scales } = model.encoding;
  const wanted = scales.length > 0 ? scales.map(({ column }) => column) : model.columns.map(({ name }) => name);
  if (!wanted.some((name) => valuesOf(readings, name)?.some(Number.isFinite))) {
    const own = readings.columns.map(({ name }) => name).join(', ') || 'none';
    throw new InputError(
      `${readings.traces[0].name} has no readings in any column that the model uses (${wanted.join(', ')}). Its own columns are: ${own}. Rename them, or train a model on traces like it.`,
    );
  }
  const states = labelSeries(encode(readings, model.encoding), model.labeller);
  return { labels: states.map((state) => model.phaseOfState[state]), warnings: labellingWarnings(readings, model) };
}

/** labels.csv: a row for each row of each trace, in order. */
export function labelsCsv(
  traces: readonly Pick<Trace, 'name' | 't'>[],
  labels: readonly Int32Array[],
  model: Pick<PhaseModel, 'phases'>,
): string {
  function* rows(): Generator<CsvCell[]> {
    for (const [index, { name, t }] of traces.entries()) {
      for (let row = 0; row < t.length; row++) yield [name, t[row], model.phases[labels[index][row]].name];
    }
  }
  return writeCsv(['trace', 't', 'phase'], rows());
}
