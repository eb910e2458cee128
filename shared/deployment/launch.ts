import type { ChildDeploymentInput, CleanupResult, Leak } from '../contracts/deployment';
import type { Measurement, Purpose } from '../study/sample';
import type { Decision } from './failure-policy';

// What the `deployment` workflow and its activities say to each other.

/** The deployment to make, and the sample to record it as. */
export interface DeploymentOrder extends ChildDeploymentInput {
  readonly deploymentId: string;
  /** It was started by itself, not by a study, so it is also a run of its own. */
  readonly isAlone: boolean;
}

/** One try at a deployment, from getting its hosts to giving them up. After a loss, another follows on new hosts. */
export interface Launch extends Pick<DeploymentOrder, 'studyId' | 'storeId' | 'deploymentId' | 'configuration'> {
  /** Valid for DNS, and unique across stores and executions. Scripts see it as SONDE_DEPLOYMENT. Kept hosts keep it. */
  readonly name: string;
  readonly expiresAtMs: number;
  /** Its hosts save layers, so that a later deployment can roll them back. */
  readonly isLayered?: boolean;
  /** Absent in a launch that 0.1.0 began. */
  readonly purpose?: Purpose;
}

/** The one worker that can reach something, and how long to wait for it before taking it for lost. */
export interface WorkerAddress {
  readonly taskQueue: string;
  readonly lostAfterMs: number;
}

export interface PlannedStep {
  readonly name: string;
  readonly stepId: string;
  readonly replicas: readonly string[];
  readonly needs: readonly string[];
  /** Set for a stage that runs no step, and saves this layer of its replicas' hosts. */
  readonly layer?: number;
}

export interface LaunchPlan {
  readonly launch: Launch;
  readonly replicas: readonly string[];
  /** Each comes after all that it waits for. */
  readonly stages: readonly PlannedStep[];
  /** Set when a host is tied to the worker that creates it. */
  readonly worker?: WorkerAddress;
  /** Its hosts are mere folders on that worker, and no step leaves a service or a teardown to wait for. */
  readonly isLight: boolean;
  /** What becomes of the hosts that it took over from an earlier deployment. */
  readonly keptHosts?: 'roll-back' | 'destroy';
}

/** How a launch ended. An activity that ends one carries this as the detail of its failure. */
export interface LaunchEnding extends Pick<Measurement, 'status' | 'failure' | 'timeoutSeconds'> {
  /** Another launch should follow. A `free` one does not count toward the limit on relaunches. */
  readonly relaunch?: 'counted' | 'free';
  readonly isWorkerLost?: boolean;
  /** It was a launch on kept hosts, and fresh ones follow. */
  readonly isInDoubt?: boolean;
  /** Earlier deployments failed alike on fresh hosts, so kept ones are not in doubt. */
  readonly isKnownFailure?: boolean;
}

/** For a decision other than a retry, which does not end a launch. */
export function endingFor(decision: Decision): LaunchEnding {
  if (decision.action === 'end') return { status: decision.status };
  return { status: 'failed', relaunch: decision.action === 'redeploy' && decision.isCounted ? 'counted' : 'free' };
}

/** What comes next in the ledger can be destroyed only by another worker. */
export interface Handover {
  readonly worker: WorkerAddress;
  readonly leaksIfAway: readonly Leak[];
}

export interface TeardownProgress extends CleanupResult {
  readonly handover?: Handover;
}

/** What all of a deployment's launches came to. */
export interface DeploymentOutcome {
  readonly ending: LaunchEnding;
  readonly deployedSeconds: number;
  readonly leaks: readonly Leak[];
}

const MAX_READABLE_LENGTH = 24;

/** Such as `worker[2].install`. */
export function stepName(replica: string, stepId: string): string {
  return `${replica}.${stepId}`;
}

/** The task of creating a replica's host starts with this. */
export const CREATING = 'creating ';

/** What a reader would recognise of `text`, as part of a DNS label. It is not unique. */
export function dnsPart(text: string): string {
  const plain = text.toLowerCase().replace(/[^a-z0-9]+/g, '-');
  return plain.slice(0, MAX_READABLE_LENGTH).replace(/^-|-$/g, '');
}
