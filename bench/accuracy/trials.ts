import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { measureFrom, problemOfTable, simulate } from '../../shared/loop/simulate';
import { heldOutOf } from '../../shared/models/cross-validation';
import { fitModel } from '../../shared/models/fit-model';
import type { Model } from '../../shared/models/model';
import { predictorOf } from '../../shared/models/predictor';
import { mean, median, sum } from '../../shared/numerics/statistics';
import { configurationKey } from '../../shared/space/dimension';
import { evaluateNumber, parseExpression } from '../../shared/space/expression';
import type { Sample } from '../../shared/study/sample';
import { DEFAULT_SAMPLER, type SamplerSettings } from '../../shared/study/study';
import { type Subject, withDummies } from './subjects';

/** The paper's UNI: a uniform sample, and the best of the paper's own models. */
export const UNI = 'UNI';

export type Method = SamplerSettings['name'] | typeof UNI;

export interface Setup {
  readonly method: Method;
  readonly budget: number;
  readonly dummies?: number;
  readonly costWeight?: number;
}

export interface Score {
  readonly nmse: number;
  readonly mdape: number;
  /** The share of the unsampled rows that lie within their 90% intervals. */
  readonly coverage: number;
  /** Summed over the deployments. */
  readonly cost: number;
}

/** Runs each setup once for each seed, and never twice. With a `cacheFolder`, not even in another run. */
export class Trials {
  private readonly known = new Map<string, Score>();

  constructor(
    readonly seeds: number,
    private readonly cacheFolder: string | undefined,
  ) {
    if (cacheFolder) mkdirSync(cacheFolder, { recursive: true });
  }

  /** The median error over the seeds, and the mean coverage and cost. */
  score(subject: Subject, setup: Setup): Score {
    const scores = Array.from({ length: this.seeds }, (_, index) => this.scoreOnce(subject, setup, index + 1));
    const all = (figure: keyof Score): number[] => scores.map((score) => score[figure]);
    return {
      nmse: median(all('nmse')),
      mdape: median(all('mdape')),
      coverage: mean(all('coverage')),
      cost: mean(all('cost')),
    };
  }

  private scoreOnce(subject: Subject, setup: Setup, seed: number): Score {
    const key = [setup.method, subject.name, setup.budget, setup.dummies ?? 0, setup.costWeight ?? 0, seed].join('_');
    const file = this.cacheFolder && join(this.cacheFolder, `${key}.json`);
    let score =
      this.known.get(key) ?? (file && existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as Score) : undefined);
    if (!score) {
      if (seed === 1) console.error(`${setup.method} on ${subject.name}, ${setup.budget} deployments`);
      score = runTrial(subject, setup, seed);
      if (file) writeFileSync(file, JSON.stringify(score));
    }
    this.known.set(key, score);
    return score;
  }
}

function runTrial(subject: Subject, { method, budget, dummies = 0, costWeight = 0 }: Setup, seed: number): Score {
  const table = withDummies(subject.table, dummies);
  const base = { ...problemOfTable(subject.name, table), budget: { deployments: budget }, seed, cost: subject.cost };
  const weights = { ...DEFAULT_SAMPLER.weights, cost: costWeight };
  const [sampledAs, fittedAs] = method === UNI ? (['uniform', 'dta-paper'] as const) : [method, method];
  const { samples } = simulate({ ...base, sampler: { name: sampledAs, weights } }, measureFrom(table.samples));
  const cost = parseExpression(subject.cost ?? '1');
  return {
    ...errorsOver(table.samples, fitModel({ ...base, sampler: { name: fittedAs, weights } }, samples)),
    cost: sum(samples.map(({ configuration }) => evaluateNumber(cost, configuration))),
  };
}

function errorsOver(rows: readonly Sample[], model: Model): Omit<Score, 'cost'> {
  const metric = model.metrics[0].name;
  const truths = rows.map(({ metrics }) => metrics[metric]);
  const estimates = predictorOf(model).predict(
    metric,
    rows.map(({ configuration }) => configuration),
  );
  const { nmse, typicalError } = heldOutOf(
    truths,
    estimates.map(({ value }) => value),
  );
  const sampled = new Set(model.samples.map(({ configuration }) => configurationKey(configuration)));
  const hits = estimates.flatMap(({ low, high }, row) =>
    sampled.has(configurationKey(rows[row].configuration)) ? [] : [Number(low <= truths[row] && truths[row] <= high)],
  );
  return { nmse, mdape: typicalError, coverage: mean(hits) };
}
