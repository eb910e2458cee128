import { type Found, type Missing, readMetrics, writtenMetrics } from '../../shared/deployment/metrics';
import type { Job, JobResult, RunOptions } from '../hosts/host';
import type { StoredTrace } from '../store/store';
import { startRecording } from '../telemetry/recorder';
import { CutoffWatch } from './cutoff';
import { replicaVariables } from './environment';
import { despiteLocks, errorOfJob, ScriptError } from './faults';
import type { StepRecords } from './journal';
import type { Attempt } from './launch-context';
import { MetricFiles } from './metric-files';
import { MetricSource } from './metric-source';
import { checkServices, servicesBehind, servicesOfFinishedReplicas } from './services';

/** What SONDE_REPEAT is in a run whose numbers are thrown away. */
const WARM_UP = 0;

type Searches = Readonly<Record<'stdout' | 'stderr', MetricSource>>;

interface MeasuredAttempt extends Attempt {
  readonly job: Job;
  readonly records: StepRecords;
}

interface Measured {
  readonly outputs: string;
  readonly repeats: Record<string, number[]>;
}

/** Runs the warm-up and the repeats. Nothing is kept of a measurement that does not finish. */
export async function measure(attempt: MeasuredAttempt): Promise<Measured> {
  const { context, signal } = attempt;
  const { measurementLock } = context.deps;
  if (context.replicasWith('sharesWorkerProcessors').length === 0) return runRepeats(attempt);
  // A study's own sampling never overlaps its deployments, so this is another study's.
  const isWaiting = measurementLock.isClosedTo('measuring');
  if (isWaiting) context.onWait("another study's computation on its worker to end");
  const measuring = (): Promise<Measured> => {
    if (isWaiting) context.onWait();
    return runRepeats(attempt);
  };
  return measurementLock.during('measuring', measuring, signal);
}

async function runRepeats(attempt: MeasuredAttempt): Promise<Measured> {
  const { study, deps } = attempt.context;
  // A warm-up is never cut off, since a configuration that starts slowly may still win.
  const whole = { signal: attempt.signal, timeoutMs: attempt.task.step.timeoutMs };
  for (let run = 0; run < study.warmup; run++) await checkRun(attempt, await runOnce(attempt, WARM_UP, whole));

  const files = new MetricFiles(study.metrics, attempt.host, attempt.signal);
  const printed = study.metrics.filter(({ file }) => file === undefined);
  const matched = printed.filter(({ regex }) => regex);
  const repeats = new Map<string, number[]>();
  const traces: StoredTrace[] = [];
  const watch = new CutoffWatch(attempt);
  let outputs = '';
  for (let repeat = 1; repeat <= study.repeats; repeat++) {
    const searches = {
      stdout: new MetricSource('its stdout', printed, deps.pool, attempt.signal),
      stderr: new MetricSource('its stderr', matched, deps.pool, attempt.signal),
    };
    await watch.refresh();
    watch.requireChance();
    await files.backdate();
    const run = (): Promise<JobResult> => watch.run((limits) => runOnce(attempt, repeat, limits, searches));
    const result = await recorded(attempt, repeat, traces, run);
    await checkRun(attempt, result, watch);
    for (const [name, value] of Object.entries(await metricsOf(attempt, result, searches, files))) {
      repeats.set(name, [...(repeats.get(name) ?? []), value]);
    }
    outputs = result.outputs;
  }
  await despiteLocks(() => saveTraces(attempt, traces), attempt.signal);
  return { outputs, repeats: Object.fromEntries(repeats) };
}

/** A line in SONDE_METRICS wins over anything else, and a match in stdout over one in stderr. */
async function metricsOf(
  { context, signal }: MeasuredAttempt,
  result: JobResult,
  searches: Searches,
  files: MetricFiles,
): Promise<Record<string, number>> {
  const found = new Map<string, Found | Missing>(writtenMetrics(result.metrics, result.wallSeconds));
  for (const search of [searches.stdout, searches.stderr]) await search.finish(found);
  for (const file of files.names) {
    const metrics = context.study.metrics.filter((metric) => metric.file === file && !found.has(metric.name));
    const content = await files.read(file);
    if ('reason' in content) {
      for (const { name } of metrics) found.set(name, { reason: `${file} ${content.reason}` });
      continue;
    }
    const source = new MetricSource(file, metrics, context.deps.pool, signal);
    source.add(content.text);
    await source.finish(found);
  }
  const reading = readMetrics(context.study.metrics, found, result.metrics, context.secrets);
  if ('problem' in reading) throw new ScriptError('unusable', reading.problem);
  return reading.values;
}

function runOnce(
  { host, job, transcript }: MeasuredAttempt,
  repeat: number,
  limits: RunOptions,
  searches?: Searches,
): Promise<JobResult> {
  const onOutput = (stream: 'stdout' | 'stderr', chunk: string): void => {
    transcript.write(stream, chunk);
    searches?.[stream].add(chunk);
  };
  const env = { ...job.env, SONDE_REPEAT: String(repeat) };
  return host.run({ ...job, env }, { ...limits, onOutput });
}

/** Services come first: beside a dead one, neither a number nor a failure says anything about the measured step. */
async function checkRun({ context, task }: MeasuredAttempt, result: JobResult, watch?: CutoffWatch): Promise<void> {
  const records = await context.journal.steps();
  await checkServices(
    context,
    [...servicesBehind(context, task), ...servicesOfFinishedReplicas(context, records)],
    records,
  );
  watch?.requireFinished();
  const error = errorOfJob(result, task.step);
  if (error) throw error;
}

/** Records every replica's telemetry while `run` runs, and adds it to `traces`. */
async function recorded(
  { context, records, transcript }: MeasuredAttempt,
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
  let result: JobResult | undefined;
  try {
    await Promise.all(starts);
    result = await run();
    return result;
  } finally {
    const stops = await Promise.allSettled(starts.map(async (recording) => (await recording).stop(result?.endedAtMs)));
    for (const stop of stops) {
      if (stop.status === 'rejected' || !stop.value) continue;
      traces.push({ deploymentId: launch.deploymentId, replica: stop.value.name, repeat, trace: stop.value });
    }
  }
}

/** They take the place of those from any earlier launch. */
async function saveTraces(
  { context: { deps, launch } }: MeasuredAttempt,
  traces: readonly StoredTrace[],
): Promise<void> {
  await deps.store.traces.remove(launch.deploymentId);
  for (const trace of traces) await deps.store.traces.put(launch.studyId, trace);
}
