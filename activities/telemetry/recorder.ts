import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { setTimeout } from 'node:timers/promises';
import type { Secrets } from '../../shared/deployment/secrets';
import { messageOf } from '../../shared/errors';
import { countWhile } from '../../shared/numerics/vectors';
import type { TelemetrySettings } from '../../shared/study/study';
import type { Column, Trace } from '../../shared/study/trace';
import type { Counter, Host } from '../hosts/host';
import { ColumnCommand } from './column-command';
import type { RangeQuery } from './prometheus/query-range';
import { type HostReading, Timeline, traceOf } from './timeline';

const FIRST_READING_TIMEOUT_MS = 5000;
/** At the finest interval, one recording takes about 1% of this many processors (`npm run bench:speed`). */
const PROCESSORS_PER_RECORDING = 2;
const MOST_PROBLEMS = 10;
const PROMETHEUS_TIMEOUT_MS = 30_000;

export interface RecordingOptions {
  /** The name of the trace. */
  readonly name: string;
  /** The same object that runs the measured job, so that it can count that job to its last moment. */
  readonly host: Host;
  readonly settings: TelemetrySettings;
  /** How many replicas on the worker's own machine are being recorded, when this is one of them. */
  readonly localReplicas?: number;
  /** What `telemetry.run` sees. */
  readonly env: Readonly<Record<string, string>>;
  readonly secrets: Secrets;
  readonly secretOf: (name: string) => string | undefined;
  /** Told why readings are missing, once for each reason. It may quote the output of `telemetry.run`. */
  readonly onProblem?: (problem: string) => void;
}

export interface Recording {
  /**
   * Undefined when the run was over within one interval, or nothing could be read. Rows that begin after `endedAtMs`,
   * by `performance.now()`, are left out: they would show an idle phase that the workload does not have.
   */
  stop(endedAtMs?: number): Promise<Trace | undefined>;
}

/** Records a host's telemetry until stopped. A reading that fails is a missing value, and never an error. */
export async function startRecording(options: RecordingOptions): Promise<Recording> {
  const recorder = new Recorder(options);
  await recorder.start();
  return recorder;
}

class Recorder implements Recording {
  private readonly timeline: Timeline;
  private readonly command?: ColumnCommand;
  private readonly stopping = new AbortController();
  private readonly problems = new Set<string>();
  private readonly startMs = performance.now();
  private readonly startEpochSeconds = Date.now() / 1000;

  constructor(private readonly options: RecordingOptions) {
    const { host, settings, env, secrets, localReplicas = 0 } = options;
    this.timeline = new Timeline(
      settings,
      Math.max(1, Math.ceil((PROCESSORS_PER_RECORDING * localReplicas) / availableParallelism())),
    );
    if (settings.run)
      this.command = new ColumnCommand(host, { command: settings.run, env }, secrets, (text) => this.report(text));
  }

  /** The first totals should be read before the workload starts, but a host that hangs must not hold it up. */
  async start(): Promise<void> {
    const first = this.takeReading();
    void first.then(() => this.readUntilStopped());
    await Promise.race([first, once(AbortSignal.timeout(FIRST_READING_TIMEOUT_MS), 'abort')]);
  }

  async stop(endedAtMs = Number.POSITIVE_INFINITY): Promise<Trace | undefined> {
    this.stopping.abort();
    await this.command?.end();
    const { readings } = this.timeline;
    const during = countWhile(readings.length, (at) => this.startMs + 1000 * readings[at].seconds < endedAtMs);
    const trace = traceOf(this.options.name, readings.slice(0, during + 1));
    if (trace.t.length === 0) return undefined;
    const columns = this.usable([...trace.columns, ...(await this.queriedColumns(trace))]);
    return columns.length > 0 ? { ...trace, columns } : undefined;
  }

  private async readUntilStopped(): Promise<void> {
    const { signal } = this.stopping;
    let dueMs = performance.now();
    while (true) {
      const { intervalMs } = this.timeline;
      // Readings that were missed are skipped: a rate over a sliver of an interval is mostly noise.
      dueMs += intervalMs * Math.max(1, Math.ceil((performance.now() - dueMs) / intervalMs + 0.5));
      await setTimeout(dueMs - performance.now(), undefined, { signal }).catch(() => {});
      if (signal.aborted) return;
      const reading = await this.takeReading();
      if (!signal.aborted) this.command?.fill(reading, signal);
    }
  }

  private async takeReading(): Promise<HostReading> {
    const beforeMs = performance.now();
    const counters = await this.options.host.readCounters().catch((error): Counter[] => {
      this.report(`Counters could not be read: ${messageOf(error)}`);
      return [];
    });
    const afterMs = performance.now();
    const reading = { seconds: Math.round(1000 * ((beforeMs + afterMs) / 2 - this.startMs)) / 1e6, counters };
    this.timeline.add(reading, afterMs - beforeMs);
    return reading;
  }

  private async queriedColumns({ t }: Trace): Promise<Column[]> {
    const { settings, secretOf } = this.options;
    if (!settings.prometheus) return [];
    const { url, queries, tokenSecret } = settings.prometheus;
    try {
      const rowTimes = t.map((seconds) => this.startEpochSeconds + seconds);
      const server = { url, queries, token: tokenSecret && secretOf(tokenSecret) };
      const columns = await prometheusColumns(server, rowTimes, this.timeline.intervalMs / 1000);
      for (const { name, values } of columns)
        if (!values.some(Number.isFinite)) this.report(`telemetry.prometheus found no data for ${name}.`);
      return columns.map((column) => ({ ...column, name: this.options.secrets.mask(column.name) }));
    } catch (error) {
      this.report(`telemetry.prometheus failed: ${messageOf(error)}`);
      return [];
    }
  }

  private usable(columns: readonly Column[]): Column[] {
    return columns.filter((column) => {
      const isFirst = columns.find(({ name }) => name === column.name) === column;
      if (!isFirst) this.report(`Telemetry already has a column ${column.name}. Give yours another name.`);
      return isFirst && column.values.some(Number.isFinite);
    });
  }

  private report(problem: string): void {
    if (this.problems.has(problem) || this.problems.size >= MOST_PROBLEMS) return;
    this.problems.add(problem);
    this.options.onProblem?.(problem);
  }
}

/** `telemetry.prometheus`: for each row, given by its time in epoch seconds, the value at the nearest step. */
async function prometheusColumns(
  server: Pick<RangeQuery, 'url' | 'queries' | 'token'>,
  rowTimes: Float64Array,
  stepSeconds: number,
): Promise<Column[]> {
  // It is loaded late, since most studies never need an HTTP client.
  const { queryRange } = require('./prometheus/query-range') as typeof import('./prometheus/query-range');
  const startSeconds = rowTimes[0];
  const endSeconds = rowTimes[rowTimes.length - 1] + stepSeconds / 2;
  const found = await queryRange(
    { ...server, startSeconds, endSeconds, stepSeconds },
    AbortSignal.timeout(PROMETHEUS_TIMEOUT_MS),
  );
  const stepOf = (seconds: number): number => Math.round((seconds - startSeconds) / stepSeconds);
  const indexByStep = new Map(Array.from(found.t, (seconds, index) => [stepOf(seconds), index]));
  const valueAt = (values: Float64Array, seconds: number): number =>
    values[indexByStep.get(stepOf(seconds)) ?? -1] ?? Number.NaN;
  return found.columns.map((column) => ({ ...column, values: rowTimes.map((time) => valueAt(column.values, time)) }));
}
