import type { Configuration } from '../space/dimension';
import type { Failure, Purpose, SampleStatus } from '../study/sample';

/** A path on the worker's machine, or what a study file would hold. */
export type StudySource = { readonly file: string } | { readonly study: unknown };

/** Finds a study in the store. `storeId` lets a worker with another store say so. */
export interface StudyKey {
  readonly studyId: string;
  readonly storeId: string;
}

/** What the `deployment` workflow takes when it is started alone. */
export type DeploymentInput = StudySource & {
  readonly configuration: Configuration;
  /** Leaves the deployment up until the workflow is cancelled. */
  readonly keep?: boolean;
};

/** What a study gives its child. The child records the sample under `number`. */
export interface ChildDeploymentInput extends StudyKey {
  readonly configuration: Configuration;
  readonly number: number;
  readonly round: number;
  readonly purpose: Purpose;
  /** Present when the study keeps hosts: the child then leaves its own up, if they are sound. */
  readonly keeping?: {
    /** The deployment whose hosts the child takes over. It destroys them if they do not suit it, or if it `isFresh`. */
    readonly from?: string;
    readonly isFresh?: boolean;
  };
}

/** Something that could not be destroyed. It stays in the ledger for `sonde cleanup`. */
export interface Leak {
  readonly deploymentId: string;
  readonly resource: string;
  readonly reason: string;
}

export interface DeploymentResult {
  readonly status: SampleStatus;
  readonly metrics: Readonly<Record<string, number>>;
  /** By step, such as `worker[2].install`. */
  readonly attempts: Readonly<Record<string, number>>;
  /** Without the time that it waited for room. */
  readonly deployedSeconds: number;
  /** With the status `timeout` or `cutoff`: `wall_s` is at least this. */
  readonly timeoutSeconds?: number;
  readonly failure?: Failure;
  readonly leaks: readonly Leak[];
  /** Its hosts are still up, for the next deployment of its study. */
  readonly hasKeptHosts?: boolean;
}

export interface CleanupInput {
  /** Only what this deployment left. By default, what any deployment that is no longer running left. */
  readonly deploymentId?: string;
}

export interface CleanupResult {
  readonly destroyed: readonly Omit<Leak, 'reason'>[];
  readonly leaks: readonly Leak[];
}

export interface KeptHost {
  readonly replica: string;
  readonly address: string;
  /** Its working directory. */
  readonly folder: string;
  readonly ports: Readonly<Record<string, number>>;
}

/** A deployment that has run its steps with `keep`, and is still up. */
export interface KeptDeployment extends Pick<DeploymentResult, 'status' | 'metrics' | 'failure'> {
  readonly hosts: readonly KeptHost[];
}

/** The query that answers with a KeptDeployment once there is one. */
export const KEPT_QUERY = 'kept';
