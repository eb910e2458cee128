import { readMetrics, writtenMetrics } from '../../shared/deployment/metrics';
import type { JobResult } from '../hosts/host';
import type { StoredTrace } from '../store/store';
import { startRecording } from '../telemetry/recorder';
import type { Attempt } from './attempt';
import { replicaVariables } from './environment';
import { faultOfJob, StepFault } from './faults';
import { despiteLocks } from './insist';
import { OutputSearch } from './output-search';
import { checkServices, servicesBehind, settledServices } from './services';

/** What SONDE_REPEAT is in a run whose numbers are thrown away. */
const WARM_UP = 0;

type Searches = Readonly<Record<'stdout' | 'stderr', OutputSearch>>;

interface Measured {
  readonly outputs: string;
  readonly repeats: Record<string, number[]>;
}

/** Runs the warm-up and the repeats. Nothing is kept of a measurement that does not finish. */
export async function measure(attempt: Attempt): Promise<Measured> {
  const { context, signal } = attempt;
  const measuring = (): Promise<Measured> => runRepeats(attempt);
  return context.replicasWith('sharesWorkerProcessors').length > 0
    ? context.deps.quiet.during('measuring', measuring, signal)
    : measuring();
}

async function runRepeats(attempt: Attempt): Promise<Measured> {
  const { study, deps } = attempt.context;
  for (let run = 0; run < study.warmup; run++) await judge(attempt, await runOnce(attempt, WARM_UP));

  const repeats = new Map<string, number[]>();
  const traces: StoredTrace[] = [];
  let outputs = '';
  for (let repeat = 1; repeat <= study.repeats; repeat++) {
    const search = (): OutputSearch =>
      new OutputSearch(study.metrics, (request) => deps.computer.runNow('searchTexts', request, attempt.signal));
    const searches = { stdout: search(), stderr: search() };
    const result = await recorded(attempt, repeat, traces, () => runOnce(attempt, repeat, searches));
    await judge(attempt, result);
    for (const [name, value] of Object.entries(await metricsOf(attempt, result, searches))) {
      repeats.set(name, [...(repeats.get(name) ?? []), value]);
    }
    outputs = result.outputs;
  }
  await despiteLocks(() => saveTraces(attempt, traces), attempt.signal);
  return { outputs, repeats: Object.fromEntries(repeats) };
}

/** A line in the file wins over a match in stdout, and that over one in stderr. */
async function metricsOf({ context }: Attempt, result: JobResult, searches: Searches): Promise<Record<string, number>> {
  const found = writtenMetrics(result.metrics, result.wallSeconds);
  for (const search of [searches.stdout, searches.stderr]) {
    for (const [name, match] of await search.finish(found)) found.set(name, match);
  }
  const reading = readMetrics(context.study.metrics, found, result.metrics, context.secrets);
  if ('problem' in reading) throw new StepFault('unusable', reading.problem);
  return reading.values;
}

function runOnce(
  { task, host, job, transcript, signal }: Attempt,
  repeat: number,
  searches?: Searches,
): Promise<JobResult> {
  const onOutput = (stream: 'stdout' | 'stderr', chunk: string): void => {
    transcript.write(stream, chunk);
    searches?.[stream].add(chunk);
  };
  const env = { ...job.env, SONDE_REPEAT: String(repeat) };
  return host.run({ ...job, env }, { signal, timeoutMs: task.step.timeoutMs, onOutput });
}

/** Services come first: beside a dead one, neither a number nor a failure says anything about the measured step. */
async function judge({ context, task }: Attempt, result: JobResult): Promise<void> {
  const records = await context.journal.steps();
  await checkServices(context, [...servicesBehind(context, task), ...settledServices(context, records)], records);
  const fault = faultOfJob(result, task.step);
  if (fault) throw fault;
}

/** Records every replica's telemetry while `run` runs, and adds it to `traces`. */
async function recorded(
  { context, records, transcript }: Attempt,
  repeat: number,
  traces: StoredTrace[],
  run: () => Promise<JobResult>,
): Promise<JobResult> {
  const { study, layout, deps, launch } = context;
  const settings = study.telemetry;
  if (!settings) return run();
  const neighbours = context.replicasWith('sharesWorkerProcessors');
  const starts = layout.replicas.map(async (replica) =>
    startRecording({
      name: replica.name,
      host: await context.host(replica),
      settings,
      localReplicas: neighbours.includes(replica) ? neighbours.length : undefined,
      env: { ...replicaVariables(context, replica, records), SONDE_REPEAT: String(repeat) },
      secrets: context.secrets,
      secretOf: (name) => deps.environment[name] as string,
      onProblem: (text) => transcript.remark(`telemetry of ${replica.name}: ${context.secrets.mask(text)}`),
    }),
  );
  try {
    await Promise.all(starts);
    return await run();
  } finally {
    const stops = await Promise.allSettled(starts.map(async (recording) => (await recording).stop()));
    for (const stop of stops) {
      if (stop.status === 'rejected' || !stop.value) continue;
      traces.push({ deploymentId: launch.deploymentId, replica: stop.value.name, repeat, trace: stop.value });
    }
  }
}

/** They take the place of those from any earlier launch. */
async function saveTraces({ context: { deps, launch } }: Attempt, traces: readonly StoredTrace[]): Promise<void> {
  await deps.store.traces.remove(launch.deploymentId);
  for (const trace of traces) await deps.store.traces.put(launch.studyId, trace);
}
