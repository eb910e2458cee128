import { statSync } from 'node:fs';
import path from 'node:path';
import type { LogLevel } from '@temporalio/worker';
import { TASK_QUEUE } from '../../shared/contracts/study';
import { InputError } from '../../shared/errors';
import { parseDuration } from '../../shared/study/duration';
import { LOOPBACK } from '../../workers/server/ports';
import type { Session } from '../../workers/session';
import { readSettings } from '../../workers/settings';
import type { WorkerSettings } from '../../workers/worker';
import { onInterrupt } from '../interrupt';
import { loadWorker, withSession } from '../session';
import { print } from '../terminal/print';
import { table } from '../terminal/table';

const STANDARD_PORT = 7233;
/** A service that is starting answers within this. A wrong address or certificate never does. */
const SERVER_WAIT_MS = 5 * 60_000;

interface WorkerOptions {
  readonly studies?: string;
  readonly metrics?: string;
  readonly logLevel: string;
  readonly grace: string;
}

export function dev(options: WorkerOptions & { readonly port?: number; readonly httpPort?: number }): Promise<void> {
  if (readSettings().hasOwnTemporal) {
    throw new InputError(
      'TEMPORAL_ADDRESS or TEMPORAL_PROFILE names another service. Unset it, or use "sonde worker" to work for that one.',
    );
  }
  const settings = workerSettings(options);
  const ports = { preferred: STANDARD_PORT, grpc: options.port, http: options.httpPort };
  const httpApi = options.httpPort ? [['HTTP API', `http://${LOOPBACK}:${options.httpPort}`]] : [];
  return withSession((session) => serve(session, settings, httpApi), { ports });
}

export function worker(options: WorkerOptions): Promise<void> {
  const settings = workerSettings(options);
  return withSession((session) => serve(session, settings, []), { startsNoServer: true, serverWaitMs: SERVER_WAIT_MS });
}

async function serve(session: Session, settings: WorkerSettings, moreFacts: readonly string[][]): Promise<void> {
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

function workerSettings({ studies, metrics, logLevel, grace }: WorkerOptions): WorkerSettings {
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
  };
}
