import type { StoredSample } from '../../shared/study/sample';
import type { Study } from '../../shared/study/study';
import type { Trace } from '../../shared/study/trace';

export type RunState = 'running' | 'completed' | 'cancelled' | 'failed';

/** A workflow that a user started. Its id is the workflow id. */
export interface StoredRun {
  readonly id: string;
  readonly kind: 'study' | 'deployment' | 'phases';
  readonly name: string;
  /** Temporal's id of the first run, which tells a retry from a second use of the workflow id. */
  readonly executionId: string;
  readonly startedAtMs: number;
  readonly state: RunState;
}

/** A study as it was when it started, and where it came from. */
export interface StoredStudy {
  readonly study: Study;
  /** The study file's folder; it means something only on the machine named by `machine`. */
  readonly folder?: string;
  readonly machine: string;
  /** The SHA-256 of each file that travels with the study, by its path. */
  readonly fileDigests: Readonly<Record<string, string>>;
  /** Of the files that its scripts name, and that are too large to travel. */
  readonly largeFileStamps?: Readonly<Record<string, string>>;
  /** A worker with `--studies` found it in that folder. */
  readonly isFromStudiesFolder?: boolean;
  /** Ends the workflow ids of its children. Absent in a study that 0.1.0 began. */
  readonly childSuffix?: string;
}

export interface StepLog {
  readonly studyId: string;
  readonly deploymentId: string;
  readonly step: string;
  /** Counts up through all of the step's attempts, also when the deployment starts again. */
  readonly attempt: number;
  readonly startedAtMs: number;
  readonly text: string;
}

export interface StoredTrace {
  readonly deploymentId: string;
  readonly replica: string;
  readonly repeat: number;
  readonly trace: Trace;
}

/** Something to destroy, written down before it is created. */
export interface LedgerEntry<Undo = unknown> {
  readonly deploymentId: string;
  /** Unique within the deployment, and readable: "host worker[2]". */
  readonly resource: string;
  readonly studyId: string;
  /** JSON: all that is needed to destroy it. */
  readonly undo: Undo;
}

/** Every write is idempotent, since any activity may run twice. */
export interface Store {
  /** Made when the store is created, and the same for all who share it. */
  readonly id: string;

  readonly runs: {
    /** Adds it unless the id is taken, and returns what the store now holds. */
    add(run: StoredRun): Promise<StoredRun>;
    setState(id: string, state: RunState): Promise<void>;
    get(id: string): Promise<StoredRun | undefined>;
    /** Oldest first. */
    list(): Promise<StoredRun[]>;
  };

  readonly samples: {
    /** The first write of a number wins. Returns what the store now holds. */
    add(studyId: string, sample: StoredSample): Promise<StoredSample>;
    /** By number, from just after `afterNumber`. */
    list(studyId: string, afterNumber?: number): Promise<StoredSample[]>;
  };

  /** JSON values, under the id of the study or deployment that owns them. */
  readonly documents: {
    put(owner: string, key: string, value: unknown): Promise<void>;
    get<Value>(owner: string, key: string): Promise<Value | undefined>;
    /** Those whose key starts with `prefix`, by key. */
    list<Value>(owner: string, prefix?: string): Promise<Map<string, Value>>;
    /** Those that have a document, and whose id starts with `prefix`. */
    owners(prefix: string): Promise<string[]>;
    remove(owner: string, prefix?: string): Promise<void>;
  };

  /** Bytes: results such as `model.json`, checkpoints, and the files that travel with a study. */
  readonly files: {
    put(owner: string, path: string, content: Uint8Array): Promise<void>;
    get(owner: string, path: string): Promise<Uint8Array | undefined>;
    paths(owner: string, prefix?: string): Promise<string[]>;
    remove(owner: string, prefix?: string): Promise<void>;
  };

  readonly logs: {
    /** Replaces the text of the same attempt, so a running step can be followed. */
    put(log: StepLog): Promise<void>;
    /** Of a study or of one deployment, in the order in which they started. */
    list(id: string): Promise<StepLog[]>;
  };

  readonly traces: {
    put(studyId: string, trace: StoredTrace): Promise<void>;
    list(studyId: string): Promise<StoredTrace[]>;
    remove(deploymentId: string): Promise<void>;
  };

  readonly ledger: {
    /** Writing a resource again replaces its `undo` and keeps its place. */
    put(entry: LedgerEntry): Promise<void>;
    /** In the order written. */
    list<Undo>(filter?: { deploymentId?: string; studyId?: string }): Promise<LedgerEntry<Undo>[]>;
    remove(deploymentId: string, resource: string): Promise<void>;
    /** Gives all the entries of one deployment to another at once. They keep their order. */
    transfer(fromDeploymentId: string, toDeploymentId: string): Promise<void>;
  };

  /** Sole use of something that exists already, such as a machine of a pool, across workers and studies. */
  readonly leases: {
    /** True when `holder` now has it, or had it before. */
    acquire(resource: string, holder: string): Promise<boolean>;
    heldBy(holder: string): Promise<string[]>;
    release(holder: string): Promise<void>;
  };

  readonly removal: {
    /** Removes the runs with all that is stored under their ids, and the documents of `owners`. It is all or nothing. */
    remove(ids: readonly string[], owners: readonly string[]): Promise<void>;
    /** Gives the space of what was removed back to the file system. Others' writes wait meanwhile. */
    compact(): Promise<void>;
    /** What the store takes on disk. */
    bytes(): Promise<number>;
  };

  close(): Promise<void>;
}
