import {
  ApplicationFailure,
  CancellationScope,
  ChildWorkflowFailure,
  condition,
  executeChild,
  log,
} from '@temporalio/workflow';
import type { ChildDeploymentInput, DeploymentResult } from '../../shared/contracts/deployment';
import type { Placement } from '../../shared/deployment/arrange';
import { rootCause } from '../../shared/errors';
import { describeConfiguration } from '../../shared/space/dimension';
import type { StopReason } from '../../shared/study/findings';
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
  readonly choices: readonly Placement[];
  /** Why no round follows, as long as the budget is still the one that the batch was chosen for. */
  readonly stop?: StopReason;
  readonly budget: Budget;
}

/** The activity partitions the space by the samples so far, and draws from the regions. */
export async function chooseBatch(progress: Progress): Promise<Batch> {
  await condition(() => !progress.isPaused);
  const { budget, halt } = progress;
  if (halt) return { choices: [], stop: halt, budget };
  const plan = await computing.chooseBatch(progress.key, progress.round + 1, budget, progress.keptHosts.latest);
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
  const runLane = async (lane: number): Promise<void> => {
    const next = (): number => waiting.findIndex((choice) => (choice.lane ?? lane) === lane);
    // A choice that is for any lane keeps its place: it starts only after all that are ahead of it.
    const isInTurn = (): boolean => next() <= 0 || waiting[next()].lane === lane;
    const isReady = (): boolean => mayStart(progress) && isInTurn() && !progress.keptHosts.isReleasing(lane);
    while (next() >= 0) {
      // Another lane may have taken the turn that this one woke for.
      while (!isReady() && !progress.halt) await condition(() => isReady() || progress.halt !== undefined);
      if (progress.halt || next() < 0) return;
      await deployOne(progress, waiting.splice(next(), 1)[0], lane);
    }
  };
  const { parallel } = progress.setup;
  await scope.run(() => Promise.all(Array.from({ length: parallel }, (_, lane) => runLane(lane).catch(stopOthers))));
  if (errors.length > 0) throw errors[0];
  if (progress.budget === budget) progress.stoppedBy = stop;
}

function mayStart(progress: Progress): boolean {
  const { counts, spent, running } = progress.status();
  const isOnTrial = counts.failed === spent.deployments;
  return !progress.isPaused && !(isOnTrial && spent.deployments + running >= TRIAL_DEPLOYMENTS);
}

async function deployOne(progress: Progress, { lane: _, isFresh, ...choice }: Placement, lane: number): Promise<void> {
  const { keptHosts, setup } = progress;
  const number = progress.beginDeployment();
  const keeping = setup.keepsHosts ? { from: keptHosts.take(lane, choice.configuration), isFresh } : undefined;
  const input = { ...progress.key, ...choice, number, round: progress.round, keeping };
  const { status, metrics, failure, timeoutSeconds, deployedSeconds, leaks, hasKeptHosts } = await runChild(
    progress,
    input,
  );
  if (hasKeptHosts) keptHosts.keep(lane, progress.childId(number), choice.configuration, deployedSeconds);
  progress.endDeployment({ ...choice, number, status, metrics, failure, timeoutSeconds }, deployedSeconds, leaks);
  showDetails(progress);
  const { counts, spent } = progress.status();
  if (counts.failed === TRIAL_DEPLOYMENTS && spent.deployments === TRIAL_DEPLOYMENTS) {
    throw nothingMeasured(`The first ${TRIAL_DEPLOYMENTS} deployments all failed`, progress);
  }
}

async function runChild(progress: Progress, input: ChildDeploymentInput): Promise<Omit<DeploymentResult, 'attempts'>> {
  const workflowId = progress.childId(input.number);
  const staticSummary = asSummary(`${input.purpose}: ${describeConfiguration(input.configuration)}`);
  const startedAtMs = Date.now();
  try {
    return await executeChild(deployment, { ...CHILD_OPTIONS, workflowId, staticSummary, args: [input] });
  } catch (error) {
    // It may have ended before it took the kept hosts over.
    if (input.keeping?.from) await progress.keptHosts.release(input.keeping.from);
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
