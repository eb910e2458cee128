import type { StudySetup } from '../../activities';
import { bestSoFar } from '../../shared/advice/criteria';
import type { Leak, StudyKey } from '../../shared/contracts/deployment';
import type { DelayReport, SampleSummary, StudyStage, StudyStatus } from '../../shared/contracts/study';
import { CREATING } from '../../shared/deployment/launch';
import { firstWithin } from '../../shared/limits';
import type { RoundPlan } from '../../shared/loop/plan-round';
import type { Configuration } from '../../shared/space/dimension';
import { reachedCap, spendOf } from '../../shared/study/budget';
import type { BestSoFar, StopReason } from '../../shared/study/findings';
import { type Failure, withOneMore } from '../../shared/study/sample';
import type { Budget } from '../../shared/study/study';
import { KeptHosts } from './kept-hosts';

/** These keep the state that each run hands on far below Temporal's limit on a payload. */
const RECENT_SAMPLES = 50;
const RECENT_BYTES = 200_000;
const RECENT_MESSAGE_LENGTH = 300;
const LISTED_LEAKS = 200;
const LISTED_DELAYS = 20;

export interface SavedProgress extends Pick<StudyStatus, 'round' | 'counts' | 'errors' | 'best' | 'recent'> {
  readonly setup: StudySetup;
  readonly budget: Budget;
  readonly started: number;
  readonly cost: number;
  /** The part of `cost` that is in no sample: that of kept hosts between deployments. */
  readonly idleCost?: number;
  /** Moves later by the length of each pause, so that `now - clockStartMs` is the time spent. */
  readonly clockStartMs: number;
  readonly pausedAtMs?: number;
  readonly isFinishing?: boolean;
  readonly lastFailure?: Failure;
  readonly leaks: readonly Leak[];
}

export const NO_SAMPLES = { ok: 0, infeasible: 0, timeout: 0, failed: 0 } as const;

/** How far a study has come. Queries cannot reach the store, so all that `status` tells is kept here. */
export class Progress {
  stage: StudyStage = 'sampling';
  /** Set once no further round follows. */
  stoppedBy?: StopReason;
  readonly keptHosts = new KeptHosts(this);
  /** By the id of each running deployment: its number, and why each of its tasks is delayed. */
  private readonly running = new Map<string, { number: number; delays: Map<string | undefined, string> }>();

  constructor(public saved: SavedProgress) {}

  static start(setup: StudySetup): Progress {
    const { budget, headStart } = setup;
    const { round = 0, cost = 0, timeMs = 0, counts = NO_SAMPLES } = headStart ?? {};
    return new Progress({
      setup,
      budget,
      round,
      started: Object.values(counts).reduce((total, count) => total + count, 0),
      cost,
      clockStartMs: Date.now() - timeMs,
      counts,
      recent: [],
      leaks: [],
    });
  }

  get setup(): StudySetup {
    return this.saved.setup;
  }

  get key(): StudyKey {
    return this.saved.setup.key;
  }

  get budget(): Budget {
    return this.saved.budget;
  }

  get round(): number {
    return this.saved.round;
  }

  get leaks(): readonly Leak[] {
    return this.saved.leaks;
  }

  get isOver(): boolean {
    return this.stoppedBy !== undefined;
  }

  get isPaused(): boolean {
    return this.saved.pausedAtMs !== undefined;
  }

  get isWaitingForHosts(): boolean {
    return [...this.running.values()].some(({ delays }) =>
      [...delays.keys()].some((task) => String(task).startsWith(CREATING)),
    );
  }

  /** Why no further deployment may start, whatever the sampler wants. */
  get halt(): StopReason | undefined {
    return this.saved.isFinishing ? 'finished' : reachedCap(this.budget, this.status().spent);
  }

  childId(child: number | 'phases'): string {
    return `${this.key.studyId}-${child}${this.setup.childSuffix ?? ''}`;
  }

  status(): StudyStatus {
    const {
      round,
      budget,
      counts,
      errors,
      best,
      recent,
      started,
      cost,
      clockStartMs,
      pausedAtMs = Date.now(),
    } = this.saved;
    const deployments = Object.values(counts).reduce((total, count) => total + count);
    const isSampling = this.stage === 'sampling';
    const stage = isSampling && this.isPaused ? 'paused' : this.stage;
    const spent = { deployments, timeMs: pausedAtMs - clockStartMs, cost };
    return {
      stage,
      round,
      budget,
      spent,
      running: isSampling ? started - deployments : 0,
      counts,
      errors,
      best,
      recent,
      delays: isSampling ? this.delays() : [],
    };
  }

  private delays(): StudyStatus['delays'] {
    const all = [...this.running.values()].flatMap(({ number, delays }) =>
      [...delays.values()].map((reason) => ({ number, reason })),
    );
    return all.slice(0, LISTED_DELAYS);
  }

  noteDelay({ deploymentId, task, reason }: DelayReport): void {
    const delays = this.running.get(deploymentId)?.delays;
    if (task === undefined) delays?.clear();
    if (reason === undefined) delays?.delete(task);
    else delays?.set(task, String(reason));
  }

  beginRound({ choices, errors = this.saved.errors, best }: Omit<RoundPlan, 'state'>): void {
    this.change({ round: this.round + (choices.length > 0 ? 1 : 0), errors, best });
  }

  /** Returns the new deployment's number. */
  beginDeployment(): number {
    this.change({ started: this.saved.started + 1 });
    const number = this.saved.started;
    this.running.set(this.childId(number), { number, delays: new Map() });
    return number;
  }

  endDeployment(sample: SampleSummary, deployedSeconds: number, leaks: readonly Leak[]): void {
    const { counts, cost, recent, lastFailure } = this.saved;
    this.running.delete(this.childId(sample.number));
    const failure = sample.failure && {
      ...sample.failure,
      message: sample.failure.message.slice(0, RECENT_MESSAGE_LENGTH),
    };
    this.change({
      counts: withOneMore(counts, sample),
      cost: cost + spendOf(this.setup.cost, { configuration: sample.configuration, deployedSeconds }),
      recent: firstWithin(
        [{ ...sample, failure }, ...recent.toReversed()].slice(0, RECENT_SAMPLES),
        RECENT_BYTES,
      ).reverse(),
      best: this.bestWith(sample),
      lastFailure: sample.failure ?? lastFailure,
    });
    this.addLeaks(leaks);
  }

  addLeaks(leaks: readonly Leak[]): void {
    this.change({ leaks: [...this.leaks, ...leaks].slice(0, LISTED_LEAKS) });
  }

  addIdleTime(configuration: Configuration, seconds: number): void {
    const { cost, idleCost = 0 } = this.saved;
    const spend = spendOf(this.setup.cost, { configuration, deployedSeconds: seconds });
    this.change({ cost: cost + spend, idleCost: idleCost + spend });
  }

  /** A round can take hours, so a sample that beats the best shows at once. The next round weighs all samples again. */
  private bestWith(sample: SampleSummary): BestSoFar | undefined {
    const { best, setup } = this.saved;
    const rival = bestSoFar(setup, [{ ...sample, repeats: {}, round: this.round }]);
    if (!best || !rival) return best ?? rival;
    const wantsLess = setup.goal ? setup.goal.direction === 'minimize' : setup.metrics[0].better === 'lower';
    return (wantsLess ? rival.value < best.value : rival.value > best.value) ? rival : best;
  }

  pause(): void {
    this.change({ pausedAtMs: Date.now() });
  }

  resume(): void {
    const { clockStartMs, pausedAtMs = Date.now() } = this.saved;
    this.change({ pausedAtMs: undefined, clockStartMs: clockStartMs + Date.now() - pausedAtMs });
  }

  finish(): void {
    this.resume();
    this.change({ isFinishing: true });
  }

  change(changes: Partial<SavedProgress>): void {
    this.saved = { ...this.saved, ...changes };
  }
}
