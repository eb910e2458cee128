import {
  ApplicationFailure,
  CancellationScope,
  ChildWorkflowFailure,
  condition,
  executeChild,
  log,
} from '@temporalio/workflow';
import type { ChildDeploymentInput, DeploymentResult } from '../../shared/contracts/deployment';
import { rootCause } from '../../shared/errors';
import { describeConfiguration } from '../../shared/space/dimension';
import type { StopReason } from '../../shared/study/findings';
import type { Choice } from '../../shared/study/sample';
import type { Budget } from '../../shared/study/study';
import { asSummary } from '../../shared/text/wording';
import { cleanup } from '../cleanup';
import { deployment } from '../deployment';
import { CHILD_OPTIONS, computing, storing } from '../proxies';
import { publish, showDetails } from './controls';
import { nothingMeasured } from './ending';
import type { Progress } from './progress';

/** When this many deployments at the start all fail, the study is at fault, not their configurations. */
const TRIAL_DEPLOYMENTS = 3;

/** The deployments of one round. */
interface Batch {
  readonly choices: readonly Choice[];
  /** Why no round follows, as long as the budget is still the one that the batch was chosen for. */
  readonly stop?: StopReason;
  readonly budget: Budget;
}

/** The activity partitions the space by the samples so far, and draws from the regions. */
export async function chooseBatch(progress: Progress): Promise<Batch> {
  await condition(() => !progress.isPaused);
  const { budget, halt } = progress;
  if (halt) return { choices: [], stop: halt, budget };
  const plan = await computing.chooseBatch(progress.key, progress.round + 1, budget);
  progress.beginRound(plan);
  log.info('Chose a batch', { round: progress.round, deployments: plan.choices.length });
  publish(progress);
  return { ...plan, budget };
}

/** Deploys the choices in order, `parallel` at a time. However it ends, no child is left running. */
export async function deployBatch(progress: Progress, { choices, stop, budget }: Batch): Promise<void> {
  const scope = new CancellationScope();
  const waiting = [...choices];
  const errors: unknown[] = [];
  const stopOthers = (error: unknown): void => {
    errors.push(error);
    scope.cancel();
  };
  const lane = async (): Promise<void> => {
    while (waiting.length > 0) {
      // Another lane may have taken the turn that this one woke for.
      while (!mayStart(progress) && !progress.halt)
        await condition(() => mayStart(progress) || progress.halt !== undefined);
      const choice = progress.halt ? undefined : waiting.shift();
      if (!choice) return;
      await deployOne(progress, choice);
    }
  };
  await scope.run(() => Promise.all(Array.from({ length: progress.setup.parallel }, () => lane().catch(stopOthers))));
  if (errors.length > 0) throw errors[0];
  if (progress.budget === budget) progress.stoppedBy = stop;
}

function mayStart(progress: Progress): boolean {
  const { counts, spent, running } = progress.status();
  const isOnTrial = counts.failed === spent.deployments;
  return !progress.isPaused && !(isOnTrial && spent.deployments + running >= TRIAL_DEPLOYMENTS);
}

async function deployOne(progress: Progress, choice: Choice): Promise<void> {
  const number = progress.beginDeployment();
  const input = { ...progress.key, ...choice, number, round: progress.round };
  const { status, metrics, failure, deployedSeconds, leaks } = await runChild(progress.childId(number), input);
  progress.endDeployment({ ...choice, number, status, metrics, failure }, deployedSeconds, leaks);
  showDetails(progress);
  const { counts, spent } = progress.status();
  if (counts.failed === TRIAL_DEPLOYMENTS && spent.deployments === TRIAL_DEPLOYMENTS) {
    throw nothingMeasured(`The first ${TRIAL_DEPLOYMENTS} deployments all failed`, progress);
  }
}

async function runChild(workflowId: string, input: ChildDeploymentInput): Promise<Omit<DeploymentResult, 'attempts'>> {
  const staticSummary = asSummary(`${input.purpose}: ${describeConfiguration(input.configuration)}`);
  const startedAtMs = Date.now();
  try {
    return await executeChild(deployment, { ...CHILD_OPTIONS, workflowId, staticSummary, args: [input] });
  } catch (error) {
    if (!(error instanceof ChildWorkflowFailure)) throw error;
    const cause = rootCause(error);
    if (cause instanceof ApplicationFailure) throw ApplicationFailure.nonRetryable(cause.message, cause.type);
    // Terminated or cancelled from outside. A terminated workflow runs no teardown of its own.
    const { leaks } = await CancellationScope.nonCancellable(() =>
      executeChild(cleanup, {
        ...CHILD_OPTIONS,
        workflowId: `${workflowId}-cleanup`,
        args: [{ deploymentId: workflowId }],
      }),
    );
    if (CancellationScope.current().consideredCancelled) await CancellationScope.current().cancelRequested;
    const reason = 'The deployment was terminated or cancelled from outside.';
    return { ...(await storing.recordAbandoned(workflowId, input, reason, (Date.now() - startedAtMs) / 1000)), leaks };
  }
}
