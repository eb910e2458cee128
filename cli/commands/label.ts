import type { Command } from 'commander';
import { labelsCsv, labelTrace } from '../../shared/phases/label';
import { secondsInPhases } from '../../shared/phases/readings/timing';
import { printTraceWarnings, readInputs, withTraceArguments } from '../files/phase-inputs';
import type { TraceFileOptions } from '../files/read-options';
import { examples, type JsonOption } from '../terminal/options';
import { printData, printJson } from '../terminal/print';

export function define(command: Command): void {
  withTraceArguments(command)
    .description(
      'Prints CSV: trace, t and phase. It warns of readings outside the ranges that the model was trained on.',
    )
    .addHelpText(
      'after',
      examples('sonde label results tonight.csv', 'sonde label results/phase-model.json vmstat.txt --json'),
    )
    .action(label);
}

async function label(
  modelPath: string,
  tracePath: string,
  { json, ...options }: JsonOption & TraceFileOptions,
): Promise<void> {
  const { model, traces } = await readInputs(modelPath, tracePath, options);
  const results = traces.map((trace) => ({ trace: trace.name, t: trace.t, ...labelTrace(model, trace) }));
  printTraceWarnings(results);
  const labelsOfTraces = results.map(({ labels }) => labels);
  if (!json) return printData(labelsCsv(traces, labelsOfTraces, model));
  const names = model.phases.map(({ name }) => name);
  printJson(
    results.map(({ trace, t, labels, warnings }) => ({
      trace,
      seconds: Object.fromEntries(secondsInPhases(t, labels, names.length).map((seconds, at) => [names[at], seconds])),
      t: Array.from(t),
      phases: Array.from(labels, (phase) => names[phase]),
      warnings,
    })),
  );
}
