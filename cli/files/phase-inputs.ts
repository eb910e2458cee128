import type { Command } from 'commander';
import { readTraces } from '../../activities/files/read';
import { InputError } from '../../shared/errors';
import { indexOfName } from '../../shared/formats/cells/text';
import type { PhaseModel } from '../../shared/phases/base/model';
import { parsePhaseModel } from '../../shared/phases/model-file';
import { parseDuration } from '../../shared/study/duration';
import type { Trace } from '../../shared/study/trace';
import type { Warning } from '../../shared/study/warnings';
import { JSON_HELP } from '../terminal/options';
import { printWarnings } from '../terminal/print';
import { type TraceFileOptions, withTraceFileOptions } from './read-options';
import { readResultFile } from './read-result';

/** What `sonde label` and `sonde forecast` both take. */
export function withTraceArguments(command: Command): Command {
  return withTraceFileOptions(command)
    .argument('<phase-model>', 'a phase-model.json, or the folder that holds it')
    .argument('<trace>', 'telemetry, in any format that sonde phases reads')
    .option('--json', JSON_HELP);
}

/** The model, and the file's traces under the model's column names. Warnings from reading the file go to stderr. */
export async function readInputs(
  modelPath: string,
  tracePath: string,
  { by, interval }: TraceFileOptions,
): Promise<{ model: PhaseModel; traces: Trace[] }> {
  const intervalMs = interval === undefined ? undefined : parseDuration(interval);
  if (interval !== undefined && !intervalMs) throw new InputError('--interval must be a duration, such as 5s.');
  const model = await readResultFile(modelPath, 'phase-model.json', parsePhaseModel);
  // Every column is read, since the model may have been trained on any of them.
  const { traces, warnings, countsRows } = await readTraces(tracePath, {
    columns: ['*'],
    by,
    intervalSeconds: intervalMs && intervalMs / 1000,
  });
  printWarnings(warnings.filter(({ kind }) => kind !== 'columns-used'));
  // Rows cannot be compared with seconds, whichever of the two has no clock.
  return {
    model: countsRows ? { ...model, countsRows } : model,
    traces: traces.map((trace) => withColumnsOf(model, trace)),
  };
}

/** A trace that has none of them stays whole, so that the error can list what it does have. */
function withColumnsOf(model: PhaseModel, trace: Trace): Trace {
  const names = trace.columns.map(({ name }) => name);
  const columns = model.columns.flatMap(({ name }) => {
    const index = indexOfName(names, name);
    return index < 0 ? [] : [{ ...trace.columns[index], name }];
  });
  return columns.length > 0 ? { ...trace, columns } : trace;
}

export function printTraceWarnings(
  results: readonly { readonly trace: string; readonly warnings: readonly Warning[] }[],
): void {
  for (const { trace, warnings } of results) {
    printWarnings(warnings.map(({ kind, message }) => ({ kind, message: `${trace}: ${message}` })));
  }
}
