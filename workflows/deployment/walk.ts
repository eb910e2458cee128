import { CancellationScope, setCurrentDetails } from '@temporalio/workflow';
import type { Activities } from '../../activities';
import type { LaunchPlan } from '../../shared/deployment/launch';
import { stepName } from '../../shared/deployment/launch';
import { asCode } from '../../shared/text/wording';
import { brief, onWorker } from '../proxies';

/** Hosts that are mere folders are made and removed by local activities. */
export function hostActivities({ isLight, worker }: LaunchPlan, summary?: string): Activities {
  return isLight ? brief : onWorker(worker, summary);
}

export function prepareHosts(plan: LaunchPlan): Promise<void> {
  const { launch, replicas, worker } = plan;
  if (plan.keptHosts === 'roll-back') {
    setCurrentDetails(`Rolling back the hosts of ${launch.name}`);
    return onWorker(worker).rollBackHosts(launch);
  }
  setCurrentDetails(`Creating the hosts of ${launch.name}`);
  return allOrNothing(() => replicas.map((replica) => hostActivities(plan, replica).createHost(launch, replica)));
}

/** Starts each step as soon as its replica's previous step and everything that it needs have finished. */
export function walkSteps({ launch, stages: steps, worker }: LaunchPlan): Promise<void> {
  const finishedByStep = new Map<string, number>();
  const showProgress = (): void => {
    const lines = steps.map(
      ({ name, replicas }) => `- ${asCode(name)}: ${finishedByStep.get(name) ?? 0}/${replicas.length}`,
    );
    setCurrentDetails(`Steps finished in ${launch.name}:\n${lines.join('\n')}`);
  };
  showProgress();

  return allOrNothing(() => {
    const tasks: Promise<unknown>[] = [];
    const onAllReplicas = new Map<string, Promise<unknown>>();
    const latestSteps = new Map<string, Promise<void>>();
    for (const { name, stepId, replicas, needs, layer } of steps) {
      const runs = replicas.map(async (replica) => {
        await Promise.all([latestSteps.get(replica), ...needs.map((need) => onAllReplicas.get(need))]);
        if (layer === undefined) await onWorker(worker, stepName(replica, stepId)).runStep(launch, replica, stepId);
        else await onWorker(worker, `${replica}, layer ${layer}`).saveLayer(launch, replica, layer);
        finishedByStep.set(name, (finishedByStep.get(name) ?? 0) + 1);
        showProgress();
      });
      for (const [index, replica] of replicas.entries()) latestSteps.set(replica, runs[index]);
      onAllReplicas.set(name, Promise.all(runs));
      tasks.push(...runs);
    }
    return [...tasks, ...onAllReplicas.values()];
  });
}

/** At the first failure it cancels the other tasks, waits until they have stopped, and throws that failure. */
function allOrNothing(start: () => Promise<unknown>[]): Promise<void> {
  return CancellationScope.cancellable(async () => {
    const tasks = start();
    try {
      await Promise.all(tasks);
    } catch (error) {
      CancellationScope.current().cancel();
      await Promise.allSettled(tasks);
      throw error;
    }
  });
}
