import { writeCsv } from '../../shared/formats/csv/write';
import { type Forecast, forecast as forecastTrace } from '../../shared/phases/forecast';
import { printTraceWarnings, readInputs } from '../phase-models/read-inputs';
import { printData, printJson } from '../terminal/print';

interface Options {
  readonly steps: number;
  readonly json?: boolean;
}

export async function forecast(modelPath: string, tracePath: string, { steps, json }: Options): Promise<void> {
  const { model, traces } = await readInputs(modelPath, tracePath);
  const results = traces.map((trace) => ({ trace: trace.name, ...forecastTrace(model, trace, steps) }));
  printTraceWarnings(results);
  if (json) printJson(results);
  else
    printData(
      forecastCsv(
        model.columns.map(({ name }) => name),
        results,
      ),
    );
}

function forecastCsv(columns: readonly string[], results: readonly (Forecast & { readonly trace: string })[]): string {
  return writeCsv(
    ['trace', 't', 'phase', 'probability', ...columns.flatMap((name) => [name, `${name}_low`, `${name}_high`])],
    results.flatMap(({ trace, steps }) =>
      steps.map(({ t, phase, probability, readings }) => [
        trace,
        t,
        phase,
        probability,
        ...columns.flatMap((name) => [readings[name]?.value, readings[name]?.low, readings[name]?.high]),
      ]),
    ),
  );
}
