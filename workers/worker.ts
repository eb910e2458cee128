import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { NativeConnection, Worker, type WorkerOptions } from '@temporalio/worker';
import { createActivities } from '../activities';
import { MeasurementLock } from '../activities/compute/measurement-lock';
import { ComputePool } from '../activities/compute/pool';
import { createHostProviders } from '../activities/hosts/providers';
import { describeLeak } from '../shared/deployment/describe';
import { claimWorkerQueue, isHomeGone, machineId } from './home/identity';
import { sondeHandler } from './nexus/handler';
import { installRuntime, type RuntimeSettings } from './runtime';
import type { Session } from './session';
import { tearDownOrphans } from './teardown';
import { refusingUnreadable } from './unreadable';

export interface WorkerSettings extends RuntimeSettings {
  readonly taskQueue: string;
  readonly studiesFolder?: string;
  /** How long running activities may go on once the worker is asked to stop. */
  readonly graceMs?: number;
  /** Also answers the Nexus endpoints that point at the task queue. */
  readonly servesNexus?: boolean;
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

/**
 * A cancellation arrives with the answer to a heartbeat, and Temporal Cloud bills each heartbeat.
 * `npm run bench:actions` measures both sides.
 */
const HEARTBEAT_GAP = { embedded: '1s', elsewhere: '4s' } as const;

const TUNING = {
  // Steps mostly wait for other processes, and a worker with no free slot would look like a lost host.
  maxConcurrentActivityTaskExecutions: 2000,
  // After a worker is killed, its workflows wait this long before another takes them.
  stickyQueueScheduleToStartTimeout: '1s',
} satisfies Partial<WorkerOptions>;

/** Polls the shared task queue, and a queue of its own for work that is tied to this disk. */
export async function startWorker(
  { settings, client, store, temporal, isEmbedded, tell, beforeClose }: Session,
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

  const common = {
    ...{ ...TUNING, connection, namespace: temporal.namespace, activities, shutdownGraceTime: graceMs },
    dataConverter: { payloadCodecs: client.options.loadedDataConverter.payloadCodecs.map(refusingUnreadable) },
    maxHeartbeatThrottleInterval: isEmbedded ? HEARTBEAT_GAP.embedded : HEARTBEAT_GAP.elsewhere,
  };
  // Older servers, and those with Nexus turned off, refuse its polls.
  const servesNexus = options.servesNexus && (await client.workflowService.getSystemInfo({})).capabilities?.nexus;
  const workflowBundle = { codePath: path.join(__dirname, '..', 'workflow-bundle.js') };
  const workers = await Promise.all([
    Worker.create({ ...common, taskQueue, workflowBundle, nexusServices: servesNexus ? [sondeHandler] : undefined }),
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
