import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { messageOf } from '../shared/errors';
import { median } from '../shared/numerics/statistics';
import { type Configuration, valueIn } from '../shared/space/dimension';
import type { Measurement } from '../shared/study/sample';
import type { Metric } from '../shared/study/study';

const WALL_TIME = 'wall_s';

export interface MeasureContext {
  /** From 1, and 0 in a warm-up, whose numbers are thrown away. */
  readonly repeat: number;
  /** Aborts at the study's `timeout`. Sonde cannot stop a function, so the function should stop itself. */
  readonly signal: AbortSignal;
}

/**
 * Runs one configuration once, and returns its metrics by name, or a bare number if the study has one metric besides
 * `wall_s`. That one is the time of the call, unless it is returned too. A throw makes a failed sample.
 */
export type Measure<Chosen = Configuration> = (configuration: Chosen, context: MeasureContext) => unknown;

export interface MeasureSettings {
  readonly metrics: readonly Metric[];
  readonly repeats: number;
  readonly warmup: number;
  readonly timeoutMs?: number;
}

class TimedOut extends Error {}

/** What a deployment would record, with a function in place of the measured step. It never throws. */
export async function measureWith(
  measure: Measure,
  configuration: Configuration,
  { metrics, repeats, warmup, timeoutMs }: MeasureSettings,
): Promise<Measurement> {
  const startedAtMs = performance.now();
  const ending = (): { deployedSeconds: number } => ({ deployedSeconds: (performance.now() - startedAtMs) / 1000 });
  const runs: number[][] = [];
  try {
    for (let run = 0; run < warmup; run++) await callOnce(measure, configuration, 0, timeoutMs);
    for (let repeat = 1; repeat <= repeats; repeat++) {
      runs.push(valuesOf(await callOnce(measure, configuration, repeat, timeoutMs), metrics));
    }
  } catch (error) {
    const nothing = { metrics: {}, repeats: {}, failure: { message: messageOf(error) }, ...ending() };
    if (error instanceof TimedOut) return { status: 'timeout', ...nothing, timeoutSeconds: Number(timeoutMs) / 1000 };
    return { status: 'failed', ...nothing };
  }
  const columns = metrics.map(({ name }, index) => [name, runs.map((values) => values[index])] as const);
  return {
    status: 'ok',
    metrics: Object.fromEntries(columns.map(([name, values]) => [name, median(values)])),
    repeats: Object.fromEntries(columns),
    ...ending(),
  };
}

interface Call {
  readonly returned: unknown;
  readonly seconds: number;
}

async function callOnce(
  measure: Measure,
  configuration: Configuration,
  repeat: number,
  timeoutMs: number | undefined,
): Promise<Call> {
  const [late, done] = [new AbortController(), new AbortController()];
  const timedOut = new TimedOut('The function passed its timeout.');
  const call = async (): Promise<Call> => {
    const copy = { ...configuration };
    const startedAtMs = performance.now();
    const returned = await measure(copy, { repeat, signal: late.signal });
    const ms = performance.now() - startedAtMs;
    // No timer can fire while a synchronous function runs.
    if (ms > (timeoutMs ?? Infinity)) throw timedOut;
    return { returned, seconds: ms / 1000 };
  };
  if (timeoutMs === undefined) return call();
  const limit = sleep(timeoutMs, undefined, { signal: done.signal }).then(() => Promise.reject(timedOut));
  try {
    return await Promise.race([limit, call()]);
  } catch (error) {
    if (error === timedOut) late.abort(timedOut);
    throw error;
  } finally {
    done.abort();
  }
}

/** In the order of the metrics. */
function valuesOf({ returned, seconds }: Call, metrics: readonly Metric[]): number[] {
  const own = metrics.filter(({ name }) => name !== WALL_TIME);
  const named = typeof returned === 'number' && own.length === 1 ? { [own[0].name]: returned } : Object(returned);
  return metrics.map(({ name, min = -Infinity, max = Infinity }) => {
    const value: unknown = valueIn(named, name) ?? (name === WALL_TIME ? seconds : undefined);
    if (typeof value !== 'number' || !Number.isFinite(value)) {
      const shown = inspect(returned, { depth: 0, breakLength: Infinity }).slice(0, 100);
      throw new Error(`The function gave no finite number for ${name}: it returned ${shown}.`);
    }
    if (value < min) throw new Error(`The function gave ${name}=${value}, which is below its min of ${min}.`);
    if (value > max) throw new Error(`The function gave ${name}=${value}, which is above its max of ${max}.`);
    return value;
  });
}
