import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { messageOf } from '../shared/errors';
import { median } from '../shared/numerics/statistics';
import { type Configuration, valueIn } from '../shared/space/dimension';
import { boundAfter, type Cutoff, hasLost, stopSeconds, WALL_TIME } from '../shared/study/cutoff';
import type { Measurement } from '../shared/study/sample';
import { breachOf, type Metric, type Study } from '../shared/study/study';

export interface MeasureContext {
  /** From 1, and 0 in a warm-up, whose numbers are thrown away. */
  readonly repeat: number;
  /** Aborts at the study's `timeout`, and at its goal's `cutoff`. Sonde cannot stop a function, so the function should stop itself. */
  readonly signal: AbortSignal;
}

/**
 * Runs one configuration once, and returns its metrics by name, or a bare number if the study has one metric besides
 * `wall_s`. That one is the time of the call, unless it is returned too. A throw makes a failed sample.
 */
export type Measure<Chosen = Configuration> = (configuration: Chosen, context: MeasureContext) => unknown;

interface MeasureSettings extends Pick<Study, 'metrics' | 'repeats' | 'warmup' | 'goal'> {
  readonly timeoutMs?: number;
}

type Outcome = Pick<Measurement, 'status'> & Partial<Measurement>;

/** How often a call looks whether another has set a cutoff: after this share of its age, and at most this often. */
const PAUSE_SHARE = 0.2;
const LEAST_PAUSE_MS = 250;

class TimedOut extends Error {}

class CutOff extends Error {
  constructor(readonly seconds: number) {
    super('The function was cut off, since it can no longer win.');
  }
}

interface Call {
  readonly returned: unknown;
  readonly seconds: number;
}

/** Gives what deployments would record, with a function in place of the measured step. */
export class Measurer {
  /** The length of a call says nothing of a `wall_s` that the function returns, and only a finished call shows which it is. */
  private isTimedByCall = false;

  constructor(
    private readonly run: Measure,
    private readonly settings: MeasureSettings,
  ) {}

  /** It never throws. */
  async measure(configuration: Configuration, cutoffNow: () => Cutoff | undefined): Promise<Measurement> {
    const startedAtMs = performance.now();
    const outcome = await this.repeat(configuration, cutoffNow).catch((error: unknown): Outcome => {
      const failure = { message: messageOf(error) };
      if (!(error instanceof TimedOut)) return { status: 'failed', failure };
      return { status: 'timeout', failure, timeoutSeconds: Number(this.settings.timeoutMs) / 1000 };
    });
    return { metrics: {}, repeats: {}, ...outcome, deployedSeconds: (performance.now() - startedAtMs) / 1000 };
  }

  private async repeat(configuration: Configuration, cutoffNow: () => Cutoff | undefined): Promise<Outcome> {
    const { metrics, repeats, warmup } = this.settings;
    const columns = new Map(metrics.map(({ name }): [string, number[]] => [name, []]));
    const times = columns.get(WALL_TIME) ?? [];
    let cutoff: Cutoff | undefined;
    const lost = (runs: readonly number[]): Outcome => ({
      status: 'cutoff',
      timeoutSeconds: boundAfter(cutoff as Cutoff, runs),
    });
    const stopNow = (): number => {
      cutoff = cutoffNow() ?? cutoff;
      return cutoff && this.isTimedByCall ? stopSeconds(cutoff, times) : Number.POSITIVE_INFINITY;
    };

    for (let run = 0; run < warmup; run++) await this.callOnce(configuration, 0);
    for (let repeat = 1; repeat <= repeats; repeat++) {
      cutoff = cutoffNow() ?? cutoff;
      if (cutoff && hasLost(cutoff, times, repeats)) return lost(times);
      const call = await this.callOnce(configuration, repeat, this.settings.goal?.cutoff ? stopNow : undefined);
      if (call instanceof CutOff) return lost([...times, call.seconds]);
      for (const [at, value] of valuesOf(call, metrics).entries()) columns.get(metrics[at].name)?.push(value);
      this.isTimedByCall = times.at(-1) === call.seconds;
    }
    const medians = [...columns].map(([name, values]) => [name, median(values)]);
    return { status: 'ok', metrics: Object.fromEntries(medians), repeats: Object.fromEntries(columns) };
  }

  /** `stopNow` gives the seconds after which the call is cut off. They may shrink while it runs. */
  private async callOnce(configuration: Configuration, repeat: number, stopNow?: () => number): Promise<Call | CutOff> {
    const { run, settings } = this;
    const { timeoutMs = Number.POSITIVE_INFINITY } = settings;
    const [late, done] = [new AbortController(), new AbortController()];
    const timedOut = new TimedOut('The function passed its timeout.');
    const call = async (): Promise<Call> => {
      const copy = { ...configuration };
      const startedAtMs = performance.now();
      const returned = await run(copy, { repeat, signal: late.signal });
      const ms = performance.now() - startedAtMs;
      // No timer can fire while a synchronous function runs.
      if (ms > timeoutMs) throw timedOut;
      return { returned, seconds: ms / 1000 };
    };
    const limits: Promise<CutOff>[] = [];
    if (timeoutMs < Number.POSITIVE_INFINITY)
      limits.push(sleep(timeoutMs, undefined, { signal: done.signal }).then(() => Promise.reject(timedOut)));
    if (stopNow) limits.push(untilCutOff(stopNow, done.signal));
    try {
      const ending = await Promise.race([...limits, call()]);
      if (ending instanceof CutOff) late.abort(ending);
      return ending;
    } catch (error) {
      if (error === timedOut) late.abort(timedOut);
      throw error;
    } finally {
      done.abort();
    }
  }
}

async function untilCutOff(stopNow: () => number, signal: AbortSignal): Promise<CutOff> {
  let seconds = stopNow();
  const startedAtMs = performance.now();
  for (let ageMs = 0; ageMs < 1000 * seconds; ageMs = performance.now() - startedAtMs) {
    await sleep(Math.min(1000 * seconds - ageMs, Math.max(LEAST_PAUSE_MS, PAUSE_SHARE * ageMs)), undefined, { signal });
    seconds = stopNow();
  }
  return new CutOff(seconds);
}

/** In the order of the metrics. */
function valuesOf({ returned, seconds }: Call, metrics: readonly Metric[]): number[] {
  const own = metrics.filter(({ name }) => name !== WALL_TIME);
  const named = typeof returned === 'number' && own.length === 1 ? { [own[0].name]: returned } : Object(returned);
  return metrics.map((metric) => {
    const { name } = metric;
    const value: unknown = valueIn(named, name) ?? (name === WALL_TIME ? seconds : undefined);
    if (typeof value !== 'number' || !Number.isFinite(value)) {
      const shown = inspect(returned, { depth: 0, breakLength: Infinity }).slice(0, 100);
      throw new Error(`The function gave no finite number for ${name}: it returned ${shown}.`);
    }
    const breach = breachOf(metric, value);
    if (breach) throw new Error(`The function gave ${name}=${value}, which is ${breach}.`);
    return value;
  });
}
