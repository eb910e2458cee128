import type { ChildDeploymentInput, DeploymentResult, KeptDeployment } from '../shared/contracts/deployment';
import type {
  DeploymentOrder,
  DeploymentOutcome,
  Launch,
  LaunchEnding,
  LaunchPlan,
  TeardownProgress,
} from '../shared/deployment/launch';
import { stepName } from '../shared/deployment/names';
import { asActivity } from './activity';
import type { Dependencies } from './dependencies';
import { createHost } from './deployment/create-host';
import { destroyResources } from './deployment/destroy';
import { findAbandoned } from './deployment/find-abandoned';
import { LaunchContext } from './deployment/launch-context';
import { openDeployment } from './deployment/open-deployment';
import { planLaunch } from './deployment/plan-launch';
import { abandonDeployment, describeKept, recordSample } from './deployment/results';
import { requireSameFiles, runStep } from './deployment/run-step';
import { RunningWork } from './deployment/running-work';
import { toFailure } from './deployment/to-failure';

/** The activities of `deployment` and `cleanup`. Each may run twice. */
export interface DeploymentActivities {
  /** Checks the input of a deployment that was started alone, and stores its study. */
  openDeployment(input: unknown): Promise<ChildDeploymentInput>;
  planLaunch(order: DeploymentOrder, launchId: string): Promise<LaunchPlan>;
  createHost(launch: Launch, replica: string): Promise<void>;
  runStep(launch: Launch, replica: string, stepId: string): Promise<void>;
  describeKept(launch: Launch, ending: LaunchEnding): Promise<KeptDeployment>;
  destroyResources(deploymentId: string, skipped: readonly string[]): Promise<TeardownProgress>;
  recordSample(order: DeploymentOrder, outcome: DeploymentOutcome): Promise<DeploymentResult>;
  abandonDeployment(order: DeploymentOrder, state: 'cancelled' | 'failed'): Promise<void>;
  findAbandoned(input: unknown): Promise<string[]>;
}

export function createDeploymentActivities(deps: Dependencies): DeploymentActivities {
  const running = new RunningWork();

  const onSite = (
    launch: Launch,
    task: string,
    work: (context: LaunchContext, signal: AbortSignal) => Promise<void>,
  ): Promise<void> =>
    asActivity((cancelled) =>
      running.replace(launch.deploymentId, task, async (replaced) => {
        const signal = AbortSignal.any([cancelled, replaced]);
        const context = await LaunchContext.load(deps, launch);
        try {
          signal.throwIfAborted();
          await work(context, signal);
        } catch (error) {
          signal.throwIfAborted();
          throw await toFailure(context, task, error);
        }
      }),
    );

  return {
    openDeployment: (input) => asActivity(() => openDeployment(deps, input)),
    planLaunch: (order, launchId) => asActivity(() => planLaunch(deps, order, launchId)),
    createHost: (launch, replica) =>
      onSite(launch, `creating ${replica}`, (context, signal) => createHost(context, context.replica(replica), signal)),
    runStep: (launch, replica, stepId) =>
      onSite(launch, stepName(replica, stepId), (context, signal) =>
        runStep(context, context.task(context.replica(replica), stepId), signal).finally(() =>
          requireSameFiles(context),
        ),
      ),
    describeKept: (launch, ending) =>
      asActivity(async () => describeKept(await LaunchContext.load(deps, launch), ending)),
    destroyResources: (deploymentId, skipped) =>
      asActivity((signal) =>
        running.replaceAll(deploymentId, () => destroyResources(deps, deploymentId, skipped, signal)),
      ),
    recordSample: (order, outcome) => asActivity(() => recordSample(deps.store, order, outcome)),
    abandonDeployment: (order, state) => asActivity(() => abandonDeployment(deps.store, order, state)),
    findAbandoned: (input) => asActivity(() => findAbandoned(deps, input)),
  };
}
