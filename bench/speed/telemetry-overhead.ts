import { availableParallelism } from 'node:os';
import type { Host } from '../../activities/hosts/host';
import { startRecording } from '../../activities/telemetry/recorder';
import { Secrets } from '../../shared/deployment/secrets';
import { median, quantile } from '../../shared/numerics/statistics';
import { timeScript, withScratchHost } from './scratch-host';

/** A fixed amount of work for every processor, so that whatever the recorder uses is taken from the workload. */
const WORKLOAD = `for _ in $(seq "$processors"); do "$node" -e 'for (let i = 0, x = 0; i < 4e8; i++) x = (x * 31 + i) % 1009' & done; wait`;

/** Fractions, each a median over the pairs of runs. */
export interface TelemetryOverhead {
  /** How much longer the workload takes while it is recorded. The machine's own noise is part of it. */
  readonly slowdown: number;
  /** Half the width of its 95% interval, as the notch of a box plot gives it. */
  readonly margin: number;
  /** The processor time that recording adds to the worker, of all that the machine has. It is far less noisy. */
  readonly processorShare: number;
}

interface Cost {
  readonly wallSeconds: number;
  readonly workerSeconds: number;
}

/** Runs a workload of a few seconds with and without telemetry at its finest interval, in alternating order. */
export function measureTelemetryOverhead(pairs = 120): Promise<TelemetryOverhead> {
  return withScratchHost(async (host) => {
    const slowdowns: number[] = [];
    const shares: number[] = [];
    await costOf(host, true);
    for (let pair = 0; pair < pairs; pair++) {
      const isRecordedFirst = pair % 2 === 0;
      const costs = [await costOf(host, isRecordedFirst), await costOf(host, !isRecordedFirst)];
      const [recorded, plain] = isRecordedFirst ? costs : costs.reverse();
      slowdowns.push(recorded.wallSeconds / plain.wallSeconds - 1);
      shares.push((recorded.workerSeconds - plain.workerSeconds) / (recorded.wallSeconds * availableParallelism()));
    }
    const margin = (1.58 * (quantile(slowdowns, 0.75) - quantile(slowdowns, 0.25))) / Math.sqrt(pairs);
    return { slowdown: median(slowdowns), margin, processorShare: median(shares) };
  });
}

async function costOf(host: Host, isRecorded: boolean): Promise<Cost> {
  const options = {
    name: 'bench',
    host,
    settings: {},
    env: {},
    secrets: new Secrets(new Map()),
    secretOf: (): undefined => undefined,
  };
  const recording = isRecorded ? await startRecording(options) : undefined;
  const before = process.cpuUsage();
  const env = { processors: String(availableParallelism()), node: process.execPath };
  const wallSeconds = await timeScript(host, WORKLOAD, env);
  const { user, system } = process.cpuUsage(before);
  if (recording && !(await recording.stop())) throw new Error('The recorder gave no trace.');
  return { wallSeconds, workerSeconds: (user + system) / 1e6 };
}
