import { deviation, geometricMean, sum } from '../../shared/numerics/statistics';
import { Checkpointer } from '../../shared/phases/base/checkpoints';
import type { TrainedColumn } from '../../shared/phases/base/model';
import { columnForecaster } from '../../shared/phases/forecast';
import { trainColumns } from '../../shared/phases/forecast/forecaster';
import { present, readingsOf } from '../../shared/phases/readings/readings';
import type { Trace } from '../../shared/study/trace';
import { formatPercent } from '../../shared/text/quantities';
import type { Trial } from './accuracy';
import { printHeading, printRow } from './print';
import { readSet } from './traces';

interface Tally {
  count: number;
  covered: number;
  squares: number;
  /** Of repeating the last reading. */
  naiveSquares: number;
}

const SETS = ['aloja', 'hibench-runs', 'sparkml-runs', 'recorded'];
const STEPS = 10;
const FOLDS = 4;
const FEWEST_PAST_ROWS = 10;

/** Each trace is forecast from every row, by a model trained without its fold. Errors are in deviations of the column. */
export function scoreForecasts({ folder, seeds: [seed] }: Trial): void {
  const columns = ['Set', 'Geometric mean over traces', 'All rows pooled', 'Within the 90% range'];
  printHeading(`Forecast RMSE ${STEPS} steps ahead, against repeating the last reading`, columns);
  for (const set of SETS) {
    const traces = readSet(folder, set);
    const units = new Map(readingsOf(traces).columns.map(({ name, values }) => [name, deviation(present(values))]));
    const tallies = Array.from({ length: FOLDS }).flatMap((_, fold) => {
      const trained = trainColumns(readingsOf(traces.filter((_, at) => at % FOLDS !== fold)), seed, new Checkpointer());
      return traces.filter((_, at) => at % FOLDS === fold).map((trace) => tallyOf(trace, trained, units));
    });
    const total = (key: keyof Tally): number => sum(tallies.map((tally) => tally[key]));
    printRow(
      set,
      geometricMean(tallies.map(({ squares, naiveSquares }) => Math.sqrt(squares / naiveSquares))),
      Math.sqrt(total('squares') / total('naiveSquares')),
      formatPercent(total('covered') / total('count')),
    );
  }
}

function tallyOf(trace: Trace, trained: readonly TrainedColumn[], units: ReadonlyMap<string, number>): Tally {
  const tally = { count: 0, covered: 0, squares: 0, naiveSquares: 0 };
  for (const column of trained) {
    const readings = present(trace.columns.find(({ name }) => name === column.name)?.values ?? new Float64Array());
    const [forecast, unit] = [columnForecaster(column), units.get(column.name) || 1];
    for (let known = FEWEST_PAST_ROWS; known + STEPS <= readings.length; known++) {
      const { value, low, high } = forecast(readings.subarray(0, known), STEPS)[STEPS - 1];
      const outcome = readings[known + STEPS - 1];
      tally.count++;
      tally.covered += Number(low <= outcome && outcome <= high);
      tally.squares += ((value - outcome) / unit) ** 2;
      tally.naiveSquares += ((readings[known - 1] - outcome) / unit) ** 2;
    }
  }
  return tally;
}
