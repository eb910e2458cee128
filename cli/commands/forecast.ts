import type { Command } from 'commander';
import { writeCsv } from '../../shared/formats/csv/write';
import type { PhaseModel } from '../../shared/phases/base/model';
import { type Forecast, forecast as forecastTrace } from '../../shared/phases/forecast';
import { printTraceWarnings, readInputs, withTraceArguments } from '../files/phase-inputs';
import type { TraceFileOptions } from '../files/read-options';
import { examples, wholeNumber } from '../terminal/options';
import { printData, printJson } from '../terminal/print';

const DEFAULT_STEPS = 10;
const MOST_STEPS = 10_000;

interface Options extends TraceFileOptions {
  readonly steps: number;
  readonly json?: boolean;
}

export function define(command: Command): void {
  withTraceArguments(command)
    .description(
      'Prints CSV: trace, t, the likeliest phase and its probability, then each column with the ends of its 90% range.',
    )
    .option('--steps <rows>', 'how many rows to look ahead', wholeNumber(1, MOST_STEPS), DEFAULT_STEPS)
    .addHelpText(
      'after',
      examples('sonde forecast results so-far.csv', 'sonde forecast results so-far.csv --steps 60 --json'),
    )
    .action(forecast);
}

async function forecast(modelPath: string, tracePath: string, { steps, json, ...options }: Options): Promise<void> {
  const { model, traces } = await readInputs(modelPath, tracePath, options);
  const results = traces.map((trace) => ({ trace: trace.name, ...forecastTrace(model, trace, steps) }));
  printTraceWarnings(results);
  if (json) printJson(results);
  else printData(forecastCsv(model, results));
}

function forecastCsv(model: PhaseModel, results: readonly (Forecast & { readonly trace: string })[]): string {
  const columns = model.columns.map(({ name }) => name);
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
