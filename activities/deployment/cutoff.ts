import { setTimeout as sleep } from 'node:timers/promises';
import { cutoffFor } from '../../shared/advice/cutoff';
import { boundAfter, type Cutoff, describeLoss, hasLost, stopSeconds } from '../../shared/study/cutoff';
import { isTrial } from '../../shared/study/sample';
import { type JobResult, KILLED_STATUS, type RunOptions } from '../hosts/host';
import { loadSamples } from '../study/stored';
import { CutOff } from './faults';
import { type Attempt, jobIdOf } from './launch-context';

/** A run's age on the worker includes the time that the host took to start it, so this much of it does not count. */
const START_SECONDS = 1;
/** The store is read again after this share of a run's age, which keeps the reading out of a long measurement. */
const PAUSE_SHARE = 0.2;
const LEAST_PAUSE_MS = 500;
/** With thousands of samples a reading is slow, so pauses grow to keep all readings near this share of the time. */
const MOST_READING_SHARE = 0.05;

type Limits = Pick<RunOptions, 'signal' | 'timeoutMs'>;

/** Holds the repeats of one measurement to the goal's `cutoff`. Without one, it only passes the step's timeout on. */
export class CutoffWatch {
  private cutoff?: Cutoff;
  /** The seconds of each repeat so far; for one that was stopped, how many it had at least taken. */
  private readonly runs: number[] = [];
  private wasStopped = false;

  constructor(private readonly attempt: Attempt) {}

  /** Reads the best so far. Call it before each repeat. */
  async refresh(): Promise<void> {
    const { study, deps, launch } = this.attempt.context;
    const { studyId, configuration, purpose } = launch;
    // Only a deployment beside this one can change the best.
    if (!purpose || !this.applies || (this.runs.length > 0 && study.parallel === 1)) return;
    this.cutoff = cutoffFor(study, await loadSamples(deps.store, studyId), { configuration, purpose }) ?? this.cutoff;
  }

  /** Runs one repeat. The host stops it, as at a timeout, since only the host knows its age exactly. */
  async run(start: (limits: Limits) => Promise<JobResult>): Promise<JobResult> {
    const { context, task, signal } = this.attempt;
    const { timeoutMs = Number.POSITIVE_INFINITY } = task.step;
    const stopMs = Math.ceil(1000 * this.stopSeconds);
    const [overtaken, ended] = [new AbortController(), new AbortController()];
    const isRaced = this.applies && context.study.parallel > 1;
    const watching = isRaced ? this.untilOvertaken(ended.signal).then(() => overtaken.abort()) : undefined;
    try {
      const result = await start({
        signal: AbortSignal.any([signal, overtaken.signal]),
        timeoutMs: stopMs < timeoutMs ? stopMs : task.step.timeoutMs,
      });
      this.wasStopped = result.ending === 'timeout' && stopMs < timeoutMs;
      this.runs.push(this.wasStopped ? Math.min(stopMs / 1000, result.wallSeconds) : result.wallSeconds);
      return result;
    } catch (error) {
      if (signal.aborted || error !== overtaken.signal.reason) throw error;
      const wallSeconds = this.stopSeconds;
      this.wasStopped = true;
      this.runs.push(wallSeconds);
      return { ending: 'timeout', exitStatus: KILLED_STATUS, wallSeconds, outputs: '', metrics: '' };
    } finally {
      ended.abort();
      await watching;
    }
  }

  /** Throws if the last repeat was stopped. */
  requireFinished(): void {
    if (this.wasStopped) this.lose(this.cutoff as Cutoff);
  }

  /** Throws if the repeats so far make the rest needless. */
  requireChance(): void {
    if (this.cutoff && hasLost(this.cutoff, this.runs, this.attempt.context.study.repeats)) this.lose(this.cutoff);
  }

  private lose(cutoff: Cutoff): never {
    throw new CutOff(describeLoss(cutoff, this.runs), boundAfter(cutoff, this.runs));
  }

  private get applies(): boolean {
    const { study, launch } = this.attempt.context;
    return study.goal?.cutoff !== undefined && launch.purpose !== undefined && isTrial(study, launch.purpose);
  }

  private get stopSeconds(): number {
    return this.cutoff ? stopSeconds(this.cutoff, this.runs) : Number.POSITIVE_INFINITY;
  }

  /** Returns once another deployment has set a cutoff that the running repeat has passed, or once that has ended. */
  private async untilOvertaken(ended: AbortSignal): Promise<void> {
    const { context, host, task, record } = this.attempt;
    const startedAtMs = performance.now();
    const ageMs = (): number => performance.now() - startedAtMs;
    let readingMs = 0;
    const isOvertaken = async (): Promise<boolean> => {
      const fairPauseMs = (readingMs * context.study.parallel) / MOST_READING_SHARE;
      await sleep(Math.max(LEAST_PAUSE_MS, PAUSE_SHARE * ageMs(), Math.min(fairPauseMs, ageMs())), undefined, {
        signal: ended,
      });
      const readAtMs = ageMs();
      await this.refresh();
      readingMs = ageMs() - readAtMs;
      // While a connection is down, a run may have ended long ago.
      return (
        ageMs() / 1000 - START_SECONDS > this.stopSeconds && host.hasProcesses(jobIdOf(task, record.timeline.length))
      );
    };
    // A store or a host that cannot be read now must not fail a measurement.
    while (!ended.aborted && !(await isOvertaken().catch(() => false)));
  }
}
