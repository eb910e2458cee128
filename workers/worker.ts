import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { NativeConnection, Worker, type WorkerOptions } from '@temporalio/worker';
import { createActivities } from '../activities';
import { MeasurementLock } from '../activities/compute/measurement-lock';
import { ComputePool } from '../activities/compute/pool';
import { createHostProviders } from '../activities/hosts/providers';
import { describeLeak } from '../shared/deployment/describe';
import { claimWorkerQueue, isHomeGone, machineId } from './home/identity';
import { installRuntime, type RuntimeSettings } from './runtime';
import type { Session } from './session';
import { tearDownOrphans } from './teardown';

export interface WorkerSettings extends RuntimeSettings {
  readonly taskQueue: string;
  readonly studiesFolder?: string;
  /** How long running activities may go on once the worker is asked to stop. */
  readonly graceMs?: number;
}

export interface RunningWorker {
  /** Settles when the worker has stopped, and rejects if it broke down. */
  readonly stopped: Promise<void>;
  stop(): Promise<void>;
}

/** How long a session that closes waits for a worker that still runs. With no server, a worker may never stop. */
const LAST_WAIT_MS = 3000;

/** What a thread loads while the worker is still connecting, so that a study's first round need not wait for it. */
const NEEDED_FIRST = ['../activities/study/read-study', 'jschardet', 'iconv-lite', '../shared/loop/plan-round'];

const TUNING = {
  // Steps mostly wait for other processes, and a worker with no free slot would look like a lost host.
  maxConcurrentActivityTaskExecutions: 2000,
  // A cancellation arrives with the answer to a heartbeat.
  maxHeartbeatThrottleInterval: '1s',
  // After a worker is killed, its workflows wait this long before another takes them.
  stickyQueueScheduleToStartTimeout: '1s',
} satisfies Partial<WorkerOptions>;

/** Polls the shared task queue, and a queue of its own for work that is tied to this disk. */
export async function startWorker(
  { settings, client, store, temporal, tell, beforeClose }: Session,
  options: WorkerSettings,
): Promise<RunningWorker> {
  const { home, environment } = settings;
  const { taskQueue, studiesFolder, graceMs = 0 } = options;
  installRuntime(options);
  const connection = await NativeConnection.connect(temporal.connectionOptions);
  const ownQueue = claimWorkerQueue(home, taskQueue);
  const measurementLock = new MeasurementLock();
  const pool = new ComputePool(
    measurementLock,
    NEEDED_FIRST.map((file) => require.resolve(file)),
  );
  const context = { home, store, environment };
  const hosts = createHostProviders(context);
  const identity = { workerQueue: ownQueue.name, machine: machineId(home) };
  const deps = { ...context, ...identity, client, hosts, pool, measurementLock, studiesFolder };
  const activities = createActivities(deps);

  const common = { ...TUNING, connection, namespace: temporal.namespace, activities, shutdownGraceTime: graceMs };
  const workflowBundle = { codePath: path.join(__dirname, '..', 'workflow-bundle.js') };
  const workers = await Promise.all([
    Worker.create({ ...common, taskQueue, workflowBundle }),
    Worker.create({ ...common, taskQueue: ownQueue.name }),
  ]);
  const shutDown = (): void => {
    for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
  };
  const stopped = Promise.allSettled(workers.map((worker) => worker.run().finally(shutDown))).then(async (endings) => {
    await Promise.all([pool.close(), connection.close()]);
    ownQueue.release();
    for (const ending of endings) if (ending.status === 'rejected') throw ending.reason;
  });
  beforeClose(async () => {
    shutDown();
    await Promise.race([stopped.catch(() => {}), sleep(LAST_WAIT_MS, undefined, { ref: false })]);
    try {
      if (!isHomeGone(home)) return;
      for (const leak of await tearDownOrphans(deps, !settings.databaseUrl)) tell(describeLeak(leak));
    } finally {
      await hosts.close();
    }
  });
  return {
    stopped,
    stop() {
      shutDown();
      return stopped;
    },
  };
}
