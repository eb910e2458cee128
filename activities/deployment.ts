import { ApplicationFailure, activityInfo, log } from '@temporalio/activity';
import type { ChildDeploymentInput, DeploymentResult, KeptDeployment } from '../shared/contracts/deployment';
import { decide } from '../shared/deployment/failure-policy';
import {
  CREATING,
  type DeploymentOrder,
  type DeploymentOutcome,
  endingFor,
  type Launch,
  type LaunchEnding,
  type LaunchPlan,
  stepName,
  type TeardownProgress,
  type WorkerAddress,
} from '../shared/deployment/launch';
import { type FailureType, messageOf } from '../shared/errors';
import { type ActivityDependencies, asActivity, callingWorkflow } from './activity';
import { DelayReports } from './delays';
import { Fault } from './deployment/faults';
import { forgetKeptHosts, keepHosts, noteDoubt, rollBackHosts } from './deployment/kept-hosts';
import { createHost, faultOf, openDeployment, planLaunch, requireSameFiles } from './deployment/launch';
import { LaunchContext } from './deployment/launch-context';
import { abandonDeployment, describeKept, recordSample } from './deployment/results';
import { RunningWork } from './deployment/running-work';
import { runStep } from './deployment/step';
import { destroyResources } from './deployment/teardown';

/** The activities of the `deployment` workflow. Each may run twice. */
export interface DeploymentActivities {
  /** Checks the input of a deployment that was started alone, and stores its study. */
  openDeployment(input: unknown): Promise<ChildDeploymentInput>;
  /** `previous` is how the launch before this one ended. */
  planLaunch(order: DeploymentOrder, launchId: string, previous?: LaunchEnding): Promise<LaunchPlan>;
  createHost(launch: Launch, replica: string): Promise<void>;
  rollBackHosts(launch: Launch): Promise<void>;
  saveLayer(launch: Launch, replica: string, layer: number): Promise<void>;
  runStep(launch: Launch, replica: string, stepId: string): Promise<void>;
  /** False when the hosts are in doubt, and must be torn down. */
  keepHosts(launch: Launch, worker?: WorkerAddress): Promise<boolean>;
  describeKept(launch: Launch, ending: LaunchEnding): Promise<KeptDeployment>;
  destroyResources(deploymentId: string, skipped: readonly string[]): Promise<TeardownProgress>;
  recordSample(order: DeploymentOrder, outcome: DeploymentOutcome): Promise<DeploymentResult>;
  abandonDeployment(order: DeploymentOrder, state: 'cancelled' | 'failed'): Promise<void>;
}

const ROLLING_BACK = 'rolling back the kept hosts';

type TaskWork = (context: LaunchContext, signal: AbortSignal) => Promise<void>;

export function createDeploymentActivities(deps: ActivityDependencies): DeploymentActivities {
  const running = new RunningWork(() => ApplicationFailure.retryable('a later attempt has taken over'));
  const delays = new DelayReports(deps.client);

  /** One attempt at creating a host or at running a step. */
  function attempt(launch: Launch, task: string, work: TaskWork): Promise<void> {
    const report = (reason?: string): Promise<void> => delays.report(launch, task, reason && `${task} ${reason}`);
    return asActivity((cancelled) =>
      running.replace({ deploymentId: launch.deploymentId, task }, async (replaced) => {
        const signal = AbortSignal.any([cancelled, replaced]);
        const context = await LaunchContext.load(deps, launch, (what) => void report(what && `is waiting for ${what}`));
        try {
          signal.throwIfAborted();
          if (activityInfo().attempt > 1 && (await context.wasInterrupted(task)))
            await report('is being retried: its worker was lost.');
          await work(context, signal);
          await report();
        } catch (error) {
          signal.throwIfAborted();
          const failure = await failureOf(context, task, error);
          // The message starts with the task's name, and so does the report.
          const reason = failure.message.slice(task.length).replace(/^ /, 'it ').replace(/^: /, '');
          if (!failure.nonRetryable) await report(`is being retried: ${reason}`);
          throw failure;
        }
      }),
    );
  }

  return {
    openDeployment: (input) => asActivity((signal) => openDeployment(deps, callingWorkflow(), input, signal)),

    planLaunch: (order, launchId, previous) =>
      asActivity(async () => {
        const reason = previous?.failure?.message ?? 'its worker was lost.';
        if (previous) await delays.report(order, undefined, `It is being deployed again: ${reason}`);
        if (previous?.isInDoubt && previous.failure) await noteDoubt(deps, order, reason);
        return planLaunch(deps, order, launchId, previous === undefined);
      }),

    createHost: (launch, replica) =>
      attempt(launch, CREATING + replica, (context, signal) => createHost(context, context.replica(replica), signal)),

    rollBackHosts: (launch) =>
      attempt(launch, ROLLING_BACK, async (context, signal) => {
        try {
          if (activityInfo().attempt > 1) throw new Error('an earlier try was interrupted.');
          await requireSameFiles(context);
          await rollBackHosts(context, signal);
        } catch (error) {
          throw new Fault('kept-in-doubt', { message: context.secrets.mask(`${ROLLING_BACK}: ${messageOf(error)}`) });
        }
      }),

    saveLayer: (launch, replica, layer) =>
      attempt(launch, `saving layer ${layer} of ${replica}`, async (context) =>
        (await context.host(context.replica(replica))).saveLayer(layer),
      ),

    runStep: (launch, replica, stepId) =>
      attempt(launch, stepName(replica, stepId), (context, signal) =>
        runStep(context, context.task(context.replica(replica), stepId), signal).finally(() =>
          requireSameFiles(context),
        ),
      ),

    keepHosts: (launch, worker) =>
      asActivity((signal) =>
        running.replace({ deploymentId: launch.deploymentId }, async () => {
          const context = await LaunchContext.load(deps, launch);
          return keepHosts(context, worker, signal).then(
            () => true,
            (error: unknown) => {
              log.info('The hosts are not kept', { reason: context.secrets.mask(messageOf(error)) });
              return false;
            },
          );
        }),
      ),

    describeKept: (launch, ending) =>
      asActivity(async () => describeKept(await LaunchContext.load(deps, launch), ending)),

    destroyResources: (deploymentId, skipped) =>
      asActivity((signal) =>
        running.replace({ deploymentId }, async () => {
          await forgetKeptHosts(deps.store, deploymentId);
          return destroyResources(deps, deploymentId, skipped, signal);
        }),
      ),

    recordSample: (order, outcome) => asActivity(() => recordSample(deps.store, order, outcome)),

    abandonDeployment: (order, state) => asActivity(() => abandonDeployment(deps.store, order, state)),
  };
}

/** Asks the failure policy, and says its decision in Temporal's terms: a retry is a retryable failure. */
async function failureOf(context: LaunchContext, task: string, error: unknown): Promise<ApplicationFailure> {
  const { fault, counts } = await faultOf(context, task, error);
  const { kind, failure, message } = fault;
  const step = context.stepNamed(task);
  const decision = decide(kind, counts, step?.retry);
  log.info('A task of a deployment failed', { task, fault: kind, decision });
  const type: FailureType = decision.action === 'redeploy' ? 'HostLost' : 'StepFailed';
  if (decision.action === 'retry') {
    const nextRetryDelay = decision.delayMs === undefined ? undefined : Math.max(1, decision.delayMs);
    return ApplicationFailure.create({ type, message, nextRetryDelay });
  }
  const ending: LaunchEnding = {
    ...endingFor(decision),
    failure: kind === 'cutoff' ? undefined : failure,
    timeoutSeconds: kind === 'timeout' ? (step?.timeoutMs ?? 0) / 1000 : fault.boundSeconds,
    isKnownFailure: kind === 'known-failure' || undefined,
  };
  return ApplicationFailure.nonRetryable(message, type, ending);
}
