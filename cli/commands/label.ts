import { labelsCsv, labelTrace } from '../../shared/phases/label';
import { secondsInPhases } from '../../shared/phases/readings/timing';
import { printTraceWarnings, readInputs } from '../phase-models/read-inputs';
import { printData, printJson } from '../terminal/print';

export async function label(
  modelPath: string,
  tracePath: string,
  { json }: { readonly json?: boolean },
): Promise<void> {
  const { model, traces } = await readInputs(modelPath, tracePath);
  const results = traces.map((trace) => ({ trace: trace.name, t: trace.t, ...labelTrace(model, trace) }));
  printTraceWarnings(results);
  if (!json)
    return printData(
      labelsCsv(
        traces,
        results.map(({ labels }) => labels),
        model,
      ),
    );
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
