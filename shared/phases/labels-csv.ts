import { type CsvCell, writeCsv } from '../formats/write-csv';
import type { Trace } from '../study/trace';
import type { PhaseModel } from './model';

type Clock = Pick<Trace, 'name' | 't'>;

/** labels.csv: a row for each row of each trace, in order. */
export function labelsCsv(
  traces: readonly Clock[],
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
