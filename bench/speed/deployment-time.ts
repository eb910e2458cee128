import path from 'node:path';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { openStore } from '../../activities/store/open';
import type { ChildDeploymentInput } from '../../shared/contracts/deployment';
import { TASK_QUEUE } from '../../shared/contracts/study';
import { mean } from '../../shared/numerics/statistics';
import { Rig, withScratchFolder } from '../rig';
import type { Child, timeChildren } from './workflows';

const WARMUP_PAIRS = 15;
const PAIRS = 60;
const BARE_QUEUE = 'bare';

const steps = [1, 2, 3, 4, 5].map((number) => ({ id: `step${number}`, run: 'true', measure: number === 5 }));

/** Mean milliseconds of a five-step deployment, with snapshots and telemetry, and of five empty activities, in turns. */
export function measureDeploymentTime(): Promise<{ deploymentMs: number; bareMs: number }> {
  return withScratchFolder((folder) =>
    Rig.use(path.join(folder, 'home'), async (rig, sonde) => {
      await (await sonde.start({ study: { space: { n: [1] }, budget: 1, steps } }, { id: 'five' })).result();
      const store = await openStore(rig);
      // Only a running study takes samples, and only from its own children, so the timer takes this one's place.
      await store.runs.setState('five', 'running');
      await store.close();
      const children = Array.from({ length: WARMUP_PAIRS + PAIRS }, (_, pair): Child[] => {
        const input: ChildDeploymentInput = {
          studyId: 'five',
          storeId: store.id,
          configuration: { n: 1 },
          number: pair + 2,
          round: 2,
          purpose: 'explore',
        };
        return [
          { type: 'deployment', taskQueue: TASK_QUEUE, workflowId: `five-${input.number}`, args: [input] },
          { type: 'bare', taskQueue: BARE_QUEUE, workflowId: `bare-${pair}`, args: [] },
        ];
      });
      const times = await withBareWorker(rig.address, () =>
        sonde.client.workflow.execute<typeof timeChildren>('timeChildren', {
          workflowId: 'five',
          taskQueue: BARE_QUEUE,
          args: [children.flat()],
        }),
      );
      const meanOf = (side: number): number =>
        mean(times.slice(2 * WARMUP_PAIRS).filter((_, index) => index % 2 === side));
      return { deploymentMs: meanOf(0), bareMs: meanOf(1) };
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
