import type { SealedText } from '../../shared/deployment/secrets';
import type { TimelineEntry } from '../../shared/study/sample';
import type { Store } from '../store/store';
import type { FaultKind } from './faults';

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
  /** Of the measured step, by metric. */
  readonly repeats?: Readonly<Record<string, readonly number[]>>;
}

/** By the name of the step. */
export type Records = Map<string, StepRecord>;

/** A running deployment's working notes. They are in the store, so any worker can take over, and not in history. */
export class Journal {
  constructor(
    private readonly store: Store,
    private readonly deploymentId: string,
  ) {}

  step(name: string): Promise<StepRecord | undefined> {
    return this.store.documents.get(this.deploymentId, STEP_PREFIX + name);
  }

  async steps(): Promise<Records> {
    const documents = await this.store.documents.list<StepRecord>(this.deploymentId, STEP_PREFIX);
    return new Map([...documents].map(([key, record]) => [key.slice(STEP_PREFIX.length), record]));
  }

  saveStep(name: string, record: StepRecord): Promise<void> {
    return this.store.documents.put(this.deploymentId, STEP_PREFIX + name, record);
  }

  /** Counts one more error of the infrastructure during `task`, and returns how many there have been. */
  async countTrouble(launch: string, task: string, message: string): Promise<number> {
    const key = `${PREFIX}trouble/${launch}/${task}`;
    const count = ((await this.store.documents.get<number>(this.deploymentId, key)) ?? 0) + 1;
    await this.store.documents.put(this.deploymentId, key, count);
    await this.store.documents.put(this.deploymentId, `${PREFIX}last-trouble/${launch}/${task}`, message);
    return count;
  }

  lastTrouble(launch: string, task: string): Promise<string | undefined> {
    return this.store.documents.get(this.deploymentId, `${PREFIX}last-trouble/${launch}/${task}`);
  }

  /** Of the study's files when the launch began. Undefined for a launch that 0.1.0 began. */
  sourceStamps(launch: string): Promise<Record<string, string> | undefined> {
    return this.store.documents.get(this.deploymentId, `${PREFIX}source/${launch}`);
  }

  saveSourceStamps(launch: string, stamps: Record<string, string>): Promise<void> {
    return this.store.documents.put(this.deploymentId, `${PREFIX}source/${launch}`, stamps);
  }

  discard(): Promise<void> {
    return this.store.documents.remove(this.deploymentId, PREFIX);
  }
}
