import { sum } from '../numerics/statistics';
import { indexOfLargest } from '../numerics/vectors';
import type { Trace } from '../study/trace';
import type { Warning } from '../study/warnings';
import { forecastPhases } from './forecast/phases';
import { columnForecaster, type Estimate } from './forecast/readings';
import { labelReadings } from './label';
import type { PhaseModel } from './model';
import { present, readingsOf, valuesOf } from './readings/readings';

export interface ForecastStep {
  readonly t: number;
  /** The likeliest phase, and how likely it is. */
  readonly phase: string;
  readonly probability: number;
  readonly readings: Readonly<Record<string, Estimate>>;
}

export interface Forecast {
  /** The phase of the trace's last row. */
  readonly phase: string;
  readonly steps: readonly ForecastStep[];
  readonly warnings: readonly Warning[];
}

/** The rows that would follow the trace's last, for the columns that both it and the model have. */
export function forecast(model: PhaseModel, trace: Trace, steps: number): Forecast {
  const readings = readingsOf([trace]);
  const { labels, warnings } = labelReadings(model, readings);
  const current = labels[labels.length - 1];
  const elapsedSeconds = sum(readings.rowSeconds.subarray(labels.findLastIndex((label) => label !== current) + 1));
  const stepSeconds = readings.rowSeconds[labels.length - 1];
  const columns = model.columns.flatMap((column) => {
    const past = present(valuesOf(readings, column.name) ?? new Float64Array());
    return past.length > 0 ? [{ name: column.name, estimates: columnForecaster(column)(past, steps) }] : [];
  });
  return {
    phase: model.phases[current].name,
    steps: forecastPhases(model, current, elapsedSeconds, stepSeconds, steps).map((probabilities, step) => ({
      t: Number((trace.t[labels.length - 1] + (step + 1) * stepSeconds).toFixed(6)),
      phase: model.phases[indexOfLargest(probabilities)].name,
      probability: Math.max(...probabilities),
      readings: Object.fromEntries(columns.map(({ name, estimates }) => [name, estimates[step]])),
    })),
    warnings,
  };
}
