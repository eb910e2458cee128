import type { FaultCounts, FaultKind } from '../../shared/deployment/failure-policy';
import type { SealedText } from '../../shared/deployment/secrets';
import type { TimelineEntry } from '../../shared/study/sample';
import type { Store } from '../store/store';

const PREFIX = 'journal/';
const STEP_PREFIX = `${PREFIX}steps/`;

/** What one replica's step has done so far, through all launches of its deployment. */
export interface StepRecord {
  /** Every attempt. One is written down as interrupted before it starts, and corrected when it ends. */
  readonly timeline: readonly TimelineEntry[];
  /** By kind, since it last succeeded. */
  readonly failures: Readonly<Partial<Record<FaultKind, number>>>;
  /** The launch of its latest attempt. The fields below belong to that attempt. */
  readonly launch: string;
  readonly ports: Readonly<Record<string, number>>;
  /** What it wrote to SONDE_OUTPUT, once it has succeeded. */
  readonly outputs?: SealedText;
  /** What it wrote in an earlier deployment, from which it is kept. A kept service has no `outputs` until it is up again. */
  readonly keptOutputs?: SealedText;
  /** It left processes running, which no rollback can bring back, so it cannot be kept. */
  readonly isLingering?: boolean;
  /** Of the measured step, by metric. */
  readonly repeats?: Readonly<Record<string, readonly number[]>>;
}

/** A time in which a host waited for room. */
export interface Wait {
  readonly fromMs: number;
  readonly toMs: number;
}

/** By the name of the step. */
export type StepRecords = Map<string, StepRecord>;

/** A running deployment's working notes. They are in the store, so that any worker can take over, and not in history. */
export class Journal {
  constructor(
    private readonly store: Store,
    private readonly deploymentId: string,
    /** Whose host errors and source stamps are meant. */
    private readonly launch = '',
  ) {}

  step(task: string): Promise<StepRecord | undefined> {
    return this.get(`steps/${task}`);
  }

  async steps(): Promise<StepRecords> {
    const documents = await this.store.documents.list<StepRecord>(this.deploymentId, STEP_PREFIX);
    return new Map([...documents].map(([key, record]) => [key.slice(STEP_PREFIX.length), record]));
  }

  saveStep(task: string, record: StepRecord): Promise<void> {
    return this.put(`steps/${task}`, record);
  }

  async addHostError(task: string, message: string): Promise<void> {
    const { hostErrors = 0 } = await this.faultCounts(task);
    await this.put(`trouble/${this.launch}/${task}`, hostErrors + 1);
    await this.put(`last-trouble/${this.launch}/${task}`, message);
  }

  lastHostError(task: string): Promise<string | undefined> {
    return this.get(`last-trouble/${this.launch}/${task}`);
  }

  async faultCounts(task: string): Promise<FaultCounts> {
    const { failures = {}, timeline = [] } = (await this.step(task)) ?? {};
    return {
      ...failures,
      failedAttempts: timeline.filter(({ outcome }) => outcome === 'failed').length,
      hostErrors: await this.get<number>(`trouble/${this.launch}/${task}`),
    };
  }

  /** Of the study's files when the launch began. Undefined for a launch that 0.1.0 began. */
  sourceStamps(): Promise<Record<string, string> | undefined> {
    return this.get(`source/${this.launch}`);
  }

  saveSourceStamps(stamps: Record<string, string>): Promise<void> {
    return this.put(`source/${this.launch}`, stamps);
  }

  /** Through all launches. */
  async waits(): Promise<Wait[]> {
    return [...(await this.store.documents.list<Wait>(this.deploymentId, `${PREFIX}waits/`)).values()];
  }

  /** A wait that goes on is saved again with a later end. */
  saveWait(task: string, wait: Wait): Promise<void> {
    return this.put(`waits/${task}/${wait.fromMs}`, wait);
  }

  discard(): Promise<void> {
    return this.store.documents.remove(this.deploymentId, PREFIX);
  }

  private get<Value>(key: string): Promise<Value | undefined> {
    return this.store.documents.get(this.deploymentId, PREFIX + key);
  }

  private put(key: string, value: unknown): Promise<void> {
    return this.store.documents.put(this.deploymentId, PREFIX + key, value);
  }
}
