import type { ChildDeploymentInput, DeploymentResult, KeptDeployment } from '../../shared/contracts/deployment';
import type { DeploymentOrder, DeploymentOutcome, LaunchEnding } from '../../shared/deployment/launch';
import { median } from '../../shared/numerics/statistics';
import type { Measurement } from '../../shared/study/sample';
import type { Store } from '../store/store';
import { requireSameStore } from '../study/stored';
import { portsOf } from './environment';
import { Journal, type StepRecords } from './journal';
import type { LaunchContext } from './launch-context';
import { secondsWaited } from './waits';

/** The first sample written stands, so this gives the same result when it runs again with the journal gone. */
export async function recordSample(
  store: Store,
  order: DeploymentOrder,
  outcome: DeploymentOutcome,
): Promise<DeploymentResult> {
  const { studyId, deploymentId, configuration, purpose, round, number } = order;
  requireSameStore(store, order);
  const journal = new Journal(store, deploymentId);
  const records = await journal.steps();
  const waitedSeconds = Math.min(secondsWaited(await journal.waits()), outcome.deployedSeconds);
  const sample = await store.samples.add(studyId, {
    deploymentId,
    configuration,
    purpose,
    round,
    number,
    ...measurementOf(outcome.ending, records),
    deployedSeconds: Math.round(1000 * (outcome.deployedSeconds - waitedSeconds)) / 1000,
    waitedSeconds: waitedSeconds || undefined,
    timeline: [...records.values()]
      .flatMap(({ timeline }) => timeline)
      .sort((left, right) => left.startedAtMs - right.startedAtMs),
  });
  const { status, metrics, failure, timeoutSeconds, timeline, deployedSeconds = 0 } = sample;
  if (status !== 'ok') await store.traces.remove(deploymentId);
  if (order.isAlone) await store.runs.setState(studyId, status === 'ok' ? 'completed' : 'failed');
  await journal.discard();
  const attempts = Object.fromEntries(timeline.map(({ step, attempt }) => [step, attempt]));
  return { status, metrics, attempts, deployedSeconds, timeoutSeconds, failure, leaks: outcome.leaks };
}

/** For a child that was ended from outside. If it had recorded its own sample, that one stands. */
export async function recordAbandoned(
  store: Store,
  deploymentId: string,
  child: ChildDeploymentInput,
  reason: string,
  deployedSeconds = 0,
): Promise<DeploymentResult> {
  const ending = { status: 'failed', failure: { message: reason, isTransient: true } } as const;
  return recordSample(store, { ...child, deploymentId, isAlone: false }, { ending, deployedSeconds, leaks: [] });
}

/** Of a deployment that was cut short, only the logs stay. */
export async function abandonDeployment(
  store: Store,
  order: DeploymentOrder,
  state: 'cancelled' | 'failed',
): Promise<void> {
  await store.traces.remove(order.deploymentId);
  await new Journal(store, order.deploymentId).discard();
  if (order.isAlone) await store.runs.setState(order.studyId, state);
}

/** A host that cannot be reached is left out. */
export async function describeKept(context: LaunchContext, ending: LaunchEnding): Promise<KeptDeployment> {
  const records = await context.journal.steps();
  const { status, metrics, failure } = measurementOf(ending, records);
  const hosts = await Promise.allSettled(
    context.layout.replicas.map(async (replica) => {
      const host = await context.host(replica);
      const { outputs } = await host.run({ id: 'sonde.folder', command: 'pwd > "$SONDE_OUTPUT"', env: {} });
      return {
        replica: replica.name,
        address: host.address,
        folder: outputs.trim(),
        ports: portsOf(context, replica, records),
      };
    }),
  );
  return { status, metrics, failure, hosts: hosts.flatMap((host) => (host.status === 'fulfilled' ? host.value : [])) };
}

function measurementOf({ status, failure, timeoutSeconds }: LaunchEnding, records: StepRecords): Measurement {
  const repeats = (status === 'ok' && [...records.values()].find((record) => record.repeats)?.repeats) || {};
  const metrics = Object.fromEntries(Object.entries(repeats).map(([name, values]) => [name, median(values)]));
  return { status, metrics, repeats, failure, timeoutSeconds };
}
