import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, WorkflowHandle } from '@temporalio/client';
import type { Extension, StudyResult, StudyStatus } from '../shared/contracts/study';
import type { study } from '../workflows/signatures';
import { despiteOutages, isRunning, isUnanswered, rethrowPlainly } from './outcome';

/** A query waits for a worker, and there may be none. */
const QUERY_TIMEOUT_MS = 10_000;

export interface WatchOptions {
  /** 1000 by default. Each look is a query, which takes a little of the worker's time. */
  readonly intervalMs?: number;
  /** Ends the watch, not the study. */
  readonly signal?: AbortSignal;
}

/** One study, through all of its runs. Bad input is thrown as an InputError. */
export class StudyHandle {
  private readonly workflow: WorkflowHandle<typeof study>;

  constructor(
    private readonly client: Client,
    readonly id: string,
  ) {
    this.workflow = client.workflow.getHandle(id);
  }

  /** Needs a worker to answer. */
  status(): Promise<StudyStatus> {
    return this.client.withDeadline(Date.now() + QUERY_TIMEOUT_MS, () => this.workflow.query('status'));
  }

  /** Yields the status at each interval, and once more when the study has ended. It waits while no worker or server answers. */
  async *watch({ intervalMs = 1000, signal }: WatchOptions = {}): AsyncGenerator<StudyStatus> {
    for (let hasEnded = false; !hasEnded && !signal?.aborted; ) {
      try {
        hasEnded = !(await this.isRunning());
        yield await this.status();
      } catch (error) {
        if (!isUnanswered(error)) throw error;
      }
      if (!hasEnded) await sleep(intervalMs, undefined, { signal }).catch(() => {});
    }
  }

  async isRunning(): Promise<boolean> {
    return isRunning(await this.workflow.describe());
  }

  /** Waits for the end. Throws a WorkflowEnded if the study failed or was cancelled. */
  result(): Promise<StudyResult> {
    return despiteOutages(() => this.workflow.result()).catch(rethrowPlainly);
  }

  /** Running deployments finish, and no more start. The clock of the time budget stops. */
  pause(): Promise<StudyStatus> {
    return this.update('pause');
  }

  resume(): Promise<StudyStatus> {
    return this.update('resume');
  }

  extend(extension: Extension): Promise<StudyStatus> {
    return this.update('extend', extension);
  }

  /** Running deployments finish, and the study concludes with the samples that it has. */
  finish(): Promise<StudyStatus> {
    return this.update('finish');
  }

  /** Asks the study to tear down and stop. Its samples are kept. */
  async cancel(): Promise<void> {
    await this.workflow.cancel();
  }

  private update(name: string, ...args: unknown[]): Promise<StudyStatus> {
    return this.workflow.executeUpdate<StudyStatus, [unknown]>(name, { args: args as [unknown] }).catch(rethrowPlainly);
  }
}
