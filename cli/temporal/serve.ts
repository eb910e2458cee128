import { statSync } from 'node:fs';
import path from 'node:path';
import type { LogLevel } from '@temporalio/worker';
import { type Command, Option } from 'commander';
import { TASK_QUEUE } from '../../shared/contracts/study';
import { InputError } from '../../shared/errors';
import { parseDuration } from '../../shared/study/duration';
import { LOOPBACK } from '../../workers/server/ports';
import type { Session } from '../../workers/session';
import type { WorkerSettings } from '../../workers/worker';
import { onInterrupt } from '../terminal/exit';
import { print } from '../terminal/print';
import { table } from '../terminal/table';
import { loadWorker } from './session';

export const STANDARD_PORT = 7233;

export interface WorkerOptions {
  readonly studies?: string;
  readonly metrics?: string;
  readonly logLevel: string;
  readonly grace: string;
}

/** What `sonde dev` and `sonde worker` both take. */
export function withWorkerOptions(command: Command, logLevel: string): Command {
  return command
    .option('--studies <dir>', 'run only study files inside this folder, and no inline studies')
    .option('--metrics <[host:]port>', 'serve Prometheus metrics there, on loopback unless a host is given')
    .addOption(
      new Option('--log-level <level>', 'for the JSON log on stderr')
        .choices(['debug', 'info', 'warn', 'error'])
        .default(logLevel),
    )
    .option('--grace <duration>', 'how long running steps may go on after SIGTERM or Ctrl-C', '30s');
}

/** Runs a worker on the shared task queue until Ctrl-C or SIGTERM. `moreFacts` are added to the table that it prints. */
export async function serve(
  session: Session,
  settings: WorkerSettings,
  moreFacts: readonly string[][] = [],
): Promise<void> {
  const running = await loadWorker().startWorker(session, settings);
  const stopListening = onInterrupt(() => void running.stop().catch(() => {}));
  print(
    table([
      ['Temporal', session.temporal.connectionOptions.address ?? `localhost:${STANDARD_PORT}`],
      ...(session.webUi ? [['Web UI', session.webUi]] : []),
      ...moreFacts,
      ...(settings.metricsAddress ? [['Metrics', `http://${settings.metricsAddress}/metrics`]] : []),
      ['Task queue', settings.taskQueue],
    ]),
  );
  await running.stopped.finally(stopListening);
}

export function workerSettings({ studies, metrics, logLevel, grace }: WorkerOptions): WorkerSettings {
  if (studies !== undefined && !statSync(studies, { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(`--studies must be a folder, and "${studies}" is not.`);
  }
  if (metrics !== undefined && !/^(([\d.]+|\[[\da-f:]+\]):)?\d{1,5}$/.test(metrics)) {
    throw new InputError(
      `--metrics must be a port, or an IP address and a port such as 0.0.0.0:9464, not "${metrics}".`,
    );
  }
  const graceMs = /^0s?$/.test(grace) ? 0 : parseDuration(grace);
  if (graceMs === undefined) throw new InputError(`--grace must be a duration such as 30s or 10m, not "${grace}".`);
  return {
    taskQueue: TASK_QUEUE,
    studiesFolder: studies && path.resolve(studies),
    metricsAddress: metrics?.replace(/^\d+$/, `${LOOPBACK}:$&`),
    logLevel: logLevel.toUpperCase() as LogLevel,
    graceMs,
    servesNexus: true,
  };
}
