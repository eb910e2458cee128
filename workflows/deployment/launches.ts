import {
  ApplicationFailure,
  CancellationScope,
  defineQuery,
  isCancellation,
  log,
  setCurrentDetails,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import type { Activities } from '../../activities';
import {
  type ChildDeploymentInput,
  type DeploymentInput,
  type DeploymentResult,
  KEPT_QUERY,
  type KeptDeployment,
  type Leak,
} from '../../shared/contracts/deployment';
import { decide } from '../../shared/deployment/failure-policy';
import {
  type DeploymentOrder,
  type DeploymentOutcome,
  endingFor,
  type LaunchEnding,
  type LaunchPlan,
} from '../../shared/deployment/launch';
import { type FailureType, rootCause } from '../../shared/errors';
import { tearDown } from '../cleanup';
import { brief, isWorkerLost, onWorker } from '../proxies';
import { hostActivities } from './walk';

const ENDS_A_LAUNCH: readonly FailureType[] = ['StepFailed', 'HostLost'];

const keptQuery = defineQuery<KeptDeployment | undefined>(KEPT_QUERY);

/** A child deploys a configuration of its parent. Any other deployment is stored as a study of its own. */
export async function open(input: DeploymentInput | ChildDeploymentInput): Promise<Launches> {
  setHandler(keptQuery, () => undefined);
  const { workflowId: deploymentId, parent } = workflowInfo();
  const isChild = input instanceof Object && 'storeId' in input && parent && parent.workflowId === input.studyId;
  if (isChild) return new Launches({ ...input, deploymentId, isAlone: false }, false);
  const opened = await CancellationScope.nonCancellable(() => onWorker().openDeployment(input));
  return new Launches({ ...opened, deploymentId, isAlone: true }, 'keep' in input && input.keep === true);
}

export async function recordingSample(launches: Launches, deploy: () => Promise<void>): Promise<DeploymentResult> {
  try {
    await deploy();
    const result = await CancellationScope.nonCancellable(() => brief.recordSample(launches.order, launches.outcome));
    return launches.hasKeptHosts ? { ...result, hasKeptHosts: true } : result;
  } catch (error) {
    const state = isCancellation(error) ? 'cancelled' : 'failed';
    await CancellationScope.nonCancellable(() => brief.abandonDeployment(launches.order, state));
    throw error;
  }
}

/** A deployment's launches so far. There is more than one only when the failure policy says to redeploy. */
export class Launches {
  hasKeptHosts = false;
  private count = 0;
  private lostLaunches = 0;
  private startedAtMs = 0;
  private deployedSeconds = 0;
  private readonly leaks: Leak[] = [];
  /** Of the latest launch, once its steps are over. */
  private ending?: LaunchEnding;
  /** The latest launch came to an end of its own, with no trouble of its hosts. */
  private areHostsSound = false;

  constructor(
    readonly order: DeploymentOrder,
    private readonly staysUp: boolean,
  ) {}

  get needsAnother(): boolean {
    return this.ending?.relaunch !== undefined;
  }

  get outcome(): DeploymentOutcome {
    return { ending: this.ending as LaunchEnding, deployedSeconds: this.deployedSeconds, leaks: this.leaks };
  }

  async planNext(): Promise<LaunchPlan> {
    const plan = await brief.planLaunch(this.order, `${workflowInfo().runId}/${++this.count}`, this.ending);
    this.ending = undefined;
    this.areHostsSound = false;
    this.startedAtMs = Date.now();
    if (plan.keptHosts === 'destroy') await this.tearDown(onWorker());
    return plan;
  }

  /** Notes how `launch` ends. A cancellation, and a failure that should stop a study, are thrown. */
  async run(plan: LaunchPlan, launch: () => Promise<void>): Promise<void> {
    let ending = await launch().then((): LaunchEnding => ({ status: 'ok' }), endingOf);
    if (plan.keptHosts === 'roll-back' && ending.status === 'failed' && !ending.isKnownFailure)
      ending = { ...ending, ...endingFor(decide('kept-in-doubt', {})), isInDoubt: true };
    this.areHostsSound = !ending.relaunch && !ending.failure?.isTransient;
    const isOver =
      ending.relaunch === 'counted' && decide('host-lost', { lostLaunches: ++this.lostLaunches }).action === 'end';
    this.ending = isOver ? { ...ending, relaunch: undefined } : ending;
    if (this.needsAnother) log.warn('Deploying again', { reason: ending.failure?.message ?? 'The worker was lost.' });
    else if (this.staysUp) await keepUntilCancelled(plan, this.ending);
  }

  async keepOrTearDown(plan: LaunchPlan): Promise<void> {
    if (plan.launch.isLayered && this.areHostsSound && this.leaks.length === 0) {
      const keeping = CancellationScope.nonCancellable(() => hostActivities(plan).keepHosts(plan.launch, plan.worker));
      this.hasKeptHosts = await keeping.catch(() => false);
    }
    if (!this.hasKeptHosts) await this.tearDown(this.ending?.isWorkerLost ? onWorker() : hostActivities(plan));
    this.deployedSeconds += (Date.now() - this.startedAtMs) / 1000;
  }

  private async tearDown(worker: Activities): Promise<void> {
    setCurrentDetails('Tearing down');
    const { leaks } = await CancellationScope.nonCancellable(() =>
      tearDown(this.order.deploymentId, this.leaks, worker),
    );
    this.leaks.push(...leaks);
  }
}

/** An activity that ends a launch carries the failure policy's decision as the detail of its failure. */
async function endingOf(error: unknown): Promise<LaunchEnding> {
  // After a cancel no retry follows, so an activity's failure then says nothing about the configuration.
  const scope = CancellationScope.current();
  if (scope.consideredCancelled) await scope.cancelRequested;
  if (isWorkerLost(error)) return { ...endingFor(decide('worker-lost', {})), isWorkerLost: true };
  const cause = rootCause(error);
  if (!(cause instanceof ApplicationFailure && ENDS_A_LAUNCH.includes(cause.type as FailureType))) throw error;
  return cause.details?.[0] as LaunchEnding;
}

async function keepUntilCancelled({ launch, worker }: LaunchPlan, ending: LaunchEnding): Promise<void> {
  const kept = await onWorker(worker).describeKept(launch, ending);
  setHandler(keptQuery, () => kept);
  setCurrentDetails('Kept up until this workflow is cancelled');
  await CancellationScope.current().cancelRequested.catch(() => undefined);
}
