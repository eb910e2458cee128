import type { ChildDeploymentInput, DeploymentResult, KeptDeployment } from '../../shared/contracts/deployment';
import type { Ending, Launch, LaunchPlan, Order, Outcome, TeardownProgress } from '../../shared/deployment/launch';
import { stepName } from '../../shared/deployment/names';
import { asActivity } from '../activity';
import type { Dependencies } from '../dependencies';
import { createHost } from './create-host';
import { destroyResources } from './destroy';
import { findAbandoned } from './find-abandoned';
import { openDeployment } from './open-deployment';
import { planLaunch } from './plan-launch';
import { abandonDeployment, describeKept, recordSample } from './results';
import { requireSameFiles, runStep } from './run-step';
import { RunningWork } from './running-work';
import { Site } from './site';
import { toFailure } from './to-failure';

/** The activities of `deployment` and `cleanup`. Each may run twice. */
export interface DeploymentActivities {
  /** Checks the input of a deployment that was started alone, and stores its study. */
  openDeployment(input: unknown): Promise<ChildDeploymentInput>;
  planLaunch(order: Order, launchId: string): Promise<LaunchPlan>;
  createHost(launch: Launch, replica: string): Promise<void>;
  runStep(launch: Launch, replica: string, stepId: string): Promise<void>;
  describeKept(launch: Launch, ending: Ending): Promise<KeptDeployment>;
  destroyResources(deploymentId: string, skipped: readonly string[]): Promise<TeardownProgress>;
  recordSample(order: Order, outcome: Outcome): Promise<DeploymentResult>;
  abandonDeployment(order: Order, state: 'cancelled' | 'failed'): Promise<void>;
  findAbandoned(input: unknown): Promise<string[]>;
}

export function createDeploymentActivities(deps: Dependencies): DeploymentActivities {
  const running = new RunningWork();

  const onSite = (
    launch: Launch,
    task: string,
    work: (site: Site, signal: AbortSignal) => Promise<void>,
  ): Promise<void> =>
    asActivity((cancelled) =>
      running.replace(launch.deploymentId, task, async (replaced) => {
        const signal = AbortSignal.any([cancelled, replaced]);
        const site = await Site.load(deps, launch);
        try {
          signal.throwIfAborted();
          await work(site, signal);
        } catch (error) {
          signal.throwIfAborted();
          throw await toFailure(site, task, error);
        }
      }),
    );

  return {
    openDeployment: (input) => asActivity(() => openDeployment(deps, input)),
    planLaunch: (order, launchId) => asActivity(() => planLaunch(deps, order, launchId)),
    createHost: (launch, replica) =>
      onSite(launch, `creating ${replica}`, (site, signal) => createHost(site, site.replica(replica), signal)),
    runStep: (launch, replica, stepId) =>
      onSite(launch, stepName(replica, stepId), (site, signal) =>
        runStep(site, site.task(site.replica(replica), stepId), signal).finally(() => requireSameFiles(site)),
      ),
    describeKept: (launch, ending) => asActivity(async () => describeKept(await Site.load(deps, launch), ending)),
    destroyResources: (deploymentId, skipped) =>
      asActivity((signal) =>
        running.replaceAll(deploymentId, () => destroyResources(deps, deploymentId, skipped, signal)),
      ),
    recordSample: (order, outcome) => asActivity(() => recordSample(deps.store, order, outcome)),
    abandonDeployment: (order, state) => asActivity(() => abandonDeployment(deps.store, order, state)),
    findAbandoned: (input) => asActivity(() => findAbandoned(deps, input)),
  };
}
