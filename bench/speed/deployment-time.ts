import path from 'node:path';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { openStore } from '../../activities/store/open';
import type { ChildDeploymentInput, StudySource } from '../../shared/contracts/deployment';
import { TASK_QUEUE } from '../../shared/contracts/study';
import { mean } from '../../shared/numerics/statistics';
import type { StoredSample } from '../../shared/study/sample';
import { Rig, withScratchFolder } from '../rig';
import type { Child, timeChildren } from './workflows';

const WARMUP_PAIRS = 15;
const PAIRS = 60;
const BARE_QUEUE = 'bare';
const STUDY_ID = 'timed';

export const TRUE_STEPS = [1, 2, 3, 4, 5].map((number) => ({
  id: `step${number}`,
  run: 'true',
  measure: number === 5,
}));

/** A deployment as a study would start it, or without an order, five empty activities. */
export type Order = Pick<ChildDeploymentInput, 'configuration' | 'number' | 'keeping'> | undefined;

export function childId(number: number): string {
  return `${STUDY_ID}-${number}`;
}

/** Mean milliseconds of a five-step deployment, with snapshots and telemetry, and of five empty activities, in turns. */
export async function measureDeploymentTime(): Promise<{ deploymentMs: number; bareMs: number }> {
  const pairs = Array.from({ length: WARMUP_PAIRS + PAIRS }, (_, pair) => [
    { configuration: { n: 1 }, number: pair + 2 },
    undefined,
  ]);
  const { times } = await runInTurn({ study: { space: { n: [1] }, budget: 1, steps: TRUE_STEPS } }, pairs.flat());
  const meanOf = (side: number): number => mean(times.slice(2 * WARMUP_PAIRS).filter((_, index) => index % 2 === side));
  return { deploymentMs: meanOf(0), bareMs: meanOf(1) };
}

/** Runs the orders as children of a study whose budget is 1, so their numbers start at 2. It times each in milliseconds. */
export function runInTurn(
  source: StudySource,
  orders: readonly Order[],
): Promise<{ times: number[]; samples: StoredSample[] }> {
  return withScratchFolder((folder) =>
    Rig.use(path.join(folder, 'home'), async (rig, sonde) => {
      await (await sonde.start(source, { id: STUDY_ID })).result();
      const store = await openStore(rig);
      try {
        // Only a running study takes samples, and only from its own children, so the timer takes this one's place.
        await store.runs.setState(STUDY_ID, 'running');
        const children = orders.map((order, index): Child => {
          if (!order) return { type: 'bare', taskQueue: BARE_QUEUE, workflowId: `bare-${index}`, args: [] };
          const input = { studyId: STUDY_ID, storeId: store.id, round: 2, purpose: 'explore', ...order };
          return { type: 'deployment', taskQueue: TASK_QUEUE, workflowId: childId(order.number), args: [input] };
        });
        const times = await withBareWorker(rig.address, () =>
          sonde.client.workflow.execute<typeof timeChildren>('timeChildren', {
            workflowId: STUDY_ID,
            taskQueue: BARE_QUEUE,
            args: [children],
          }),
        );
        return { times, samples: await store.samples.list(STUDY_ID, 1) };
      } finally {
        await store.close();
        await sonde.client.workflow.execute('cleanup', { workflowId: 'cleanup', taskQueue: TASK_QUEUE, args: [{}] });
      }
    }),
  );
}

async function withBareWorker<Result>(address: string, use: () => Promise<Result>): Promise<Result> {
  Runtime.install({ logger: new DefaultLogger('ERROR') });
  const connection = await NativeConnection.connect({ address });
  const activities = { nothing: async (): Promise<void> => {} };
  const worker = await Worker.create({
    connection,
    taskQueue: BARE_QUEUE,
    workflowsPath: require.resolve('./workflows'),
    activities,
  });
  return worker.runUntil(use).finally(() => connection.close());
}
