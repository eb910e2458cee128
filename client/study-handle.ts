import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { type Client, TimeoutFailure, type WorkflowHandle, WorkflowNotFoundError } from '@temporalio/client';
import type { Prediction } from '../shared/advice/predict';
import type { FilePiece, FilePlace, GoalInput, QuestionOptions, RecommendResult } from '../shared/contracts/questions';
import { type Extension, type StudyResult, type StudyStatus, TASK_QUEUE } from '../shared/contracts/study';
import { InputError, rootCause } from '../shared/errors';
import type { Configuration } from '../shared/space/dimension';
import { slug } from '../shared/text/wording';
import type { file, predict, recommend, study } from '../workflows/signatures';
import { askingOnChange } from './changes';
import type { PerformanceModel } from './model';
import { despiteOutages, isRunning, isUnanswered, requireSendable, rethrowPlainly, Unavailable } from './outcome';

/** A query waits for a worker, and there may be none. */
const QUERY_TIMEOUT_MS = 10_000;
const DEFAULT_TIMEOUT_MS = 120_000;
/** A running study's files change with each sample. */
const MOST_FETCHES = 5;

export interface WatchOptions {
  /** 1000 by default. */
  readonly intervalMs?: number;
  /** Ends the watch, not the study. */
  readonly signal?: AbortSignal;
}

export interface HandleOptions {
  /** Where the workers are. `sonde` by default. */
  readonly taskQueue?: string;
  /** How long an update, a prediction, a recommendation or a piece of a file may take. Two minutes by default. */
  readonly timeoutMs?: number;
}

interface Questions {
  readonly predict: typeof predict;
  readonly recommend: typeof recommend;
  readonly file: typeof file;
}

/** One study, through all of its runs and after them. It throws only InputError, WorkflowEnded and Unavailable. */
export class StudyHandle {
  private readonly workflow: WorkflowHandle<typeof study>;

  constructor(
    private readonly client: Client,
    readonly id: string,
    private readonly options: HandleOptions = {},
  ) {
    this.workflow = client.workflow.getHandle(id);
  }

  /** Needs a worker to answer. */
  status(): Promise<StudyStatus> {
    return this.within(QUERY_TIMEOUT_MS, () => this.workflow.query<StudyStatus>('status')).catch(rethrowPlainly);
  }

  /** Yields the status at each interval, and once more when the study has ended. It waits while no worker or server answers. */
  async *watch({ intervalMs = 1000, signal }: WatchOptions = {}): AsyncGenerator<StudyStatus> {
    const statusAt = askingOnChange(() => this.status());
    for (let hasEnded = false; !hasEnded && !signal?.aborted; ) {
      try {
        const description = await this.workflow.describe().catch(rethrowPlainly);
        hasEnded = !isRunning(description);
        yield (await statusAt(description)).answer;
      } catch (error) {
        if (!isUnanswered(error)) throw error;
      }
      if (!hasEnded) await sleep(intervalMs, undefined, { signal }).catch(() => {});
    }
  }

  isRunning(): Promise<boolean> {
    return this.workflow.describe().then(isRunning, rethrowPlainly);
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
    await this.workflow.cancel().catch(rethrowPlainly);
  }

  /** Asks a worker. For many calls, the `model` is quicker. */
  predict(configuration: Configuration, options?: QuestionOptions): Promise<Prediction>;
  predict(configurations: readonly Configuration[], options?: QuestionOptions): Promise<Prediction[]>;
  async predict(
    asked: Configuration | readonly Configuration[],
    { extrapolate }: QuestionOptions = {},
  ): Promise<Prediction | Prediction[]> {
    const predictions = await this.ask('predict', { studyId: this.id, configurations: [asked].flat(), extrapolate });
    return Array.isArray(asked) ? predictions : predictions[0];
  }

  /** The best configurations for a goal, by default the study's own. Nothing is deployed. */
  recommend(goal?: GoalInput, { extrapolate }: QuestionOptions = {}): Promise<RecommendResult> {
    return this.ask('recommend', { studyId: this.id, goal, extrapolate });
  }

  /** Fetches the model, which then answers in this process. */
  async model(): Promise<PerformanceModel> {
    // Loaded only here, so that the commands that follow a study start without the models.
    const { parseModel } = require('../shared/models/model-file') as typeof import('../shared/models/model-file');
    const { performanceModel } = require('./model') as typeof import('./model');
    return performanceModel(parseModel(String(await this.file('model.json')), `the model of "${this.id}"`));
  }

  /** Fetches any file that `sonde export` would write, such as `report.html`. */
  async file(name: string): Promise<Buffer> {
    let pieces: Buffer[] = [];
    let from: FilePlace | undefined;
    let fetches = 0;
    do {
      const piece: FilePiece = await this.ask('file', { studyId: this.id, name, from });
      if (piece.offset === 0) {
        if (++fetches > MOST_FETCHES)
          throw new Unavailable(`${name} keeps changing. Fetch it when the study has ended.`);
        pieces = [];
      }
      pieces.push(gunzipSync(Buffer.from(piece.gzip, 'base64')));
      from = piece.next;
    } while (from);
    return Buffer.concat(pieces);
  }

  private async update(name: string, ...args: unknown[]): Promise<StudyStatus> {
    requireSendable(args);
    const { timeoutMs = DEFAULT_TIMEOUT_MS } = this.options;
    const execute = (): Promise<StudyStatus> => this.workflow.executeUpdate(name, { args: args as [unknown] });
    return this.within(timeoutMs, execute).catch(async (error: unknown) => {
      // Temporal finds no workflow to update both when it has ended and when there never was one.
      if (!(error instanceof WorkflowNotFoundError) || (await this.isRunning())) rethrowPlainly(error);
      throw new InputError(`The study "${this.id}" has ended. To go on, start another that reuses it.`);
    });
  }

  private async ask<Type extends keyof Questions>(
    type: Type,
    input: Parameters<Questions[Type]>[0],
  ): Promise<Awaited<ReturnType<Questions[Type]>>> {
    requireSendable(input);
    const { taskQueue = TASK_QUEUE, timeoutMs = DEFAULT_TIMEOUT_MS } = this.options;
    const workflowId = `${type}-${slug(String(this.id))}-${randomBytes(6).toString('hex')}`;
    const options = { workflowId, taskQueue, args: [input], workflowExecutionTimeout: timeoutMs };
    return this.client.workflow.execute(type as string, options).catch((error: unknown) => {
      if (!(rootCause(error) instanceof TimeoutFailure)) rethrowPlainly(error);
      throw new Unavailable(
        `No worker of the task queue "${taskQueue}" answered within ${timeoutMs / 1000} s. Start one with "sonde worker", or raise timeoutMs.`,
      );
    });
  }

  private within<Result>(timeoutMs: number, call: () => Promise<Result>): Promise<Result> {
    return this.client.withDeadline(Date.now() + timeoutMs, call);
  }
}
