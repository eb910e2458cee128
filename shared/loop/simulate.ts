import { groupSamples, valuesOf } from '../advice/sample-groups';
import type { Table } from '../formats/table';
import { typicalErrorOf } from '../models/cross-validation';
import type { Model } from '../models/model';
import { predictorOf } from '../models/predictor';
import { type Configuration, configurationKey } from '../space/dimension';
import type { RoundErrors, StopReason } from '../study/findings';
import type { Measurement, Sample } from '../study/sample';
import { DEFAULT_SAMPLER, DEFAULT_SEED, type Problem } from '../study/study';
import { planRound, type RoundState } from './plan-round';

export interface Simulation {
  readonly samples: readonly Sample[];
  readonly stop: StopReason;
  readonly errorsByRound: readonly RoundErrors[];
}

/** The study loop, with `measure` standing in for a deployment. Planning sees only what it has asked to be measured. */
export function simulate(problem: Problem, measure: (configuration: Configuration) => Measurement): Simulation {
  const samples: Sample[] = [];
  const errorsByRound: RoundErrors[] = [];
  let state: RoundState | undefined;
  for (let round = 1; ; round++) {
    const plan = planRound(problem, samples, state);
    if (plan.errors) errorsByRound.push({ deployments: samples.length, errors: plan.errors });
    if (plan.stop) return { samples, stop: plan.stop, errorsByRound };
    for (const choice of plan.choices) samples.push({ ...measure(choice.configuration), ...choice, round });
    state = plan.state;
  }
}

/** Looks a configuration up among a table's rows, which must be the problem's space. */
export function measureFrom(rows: readonly Sample[]): (configuration: Configuration) => Measurement {
  const byConfiguration = new Map(rows.map((row) => [configurationKey(row.configuration), row]));
  return (configuration) => byConfiguration.get(configurationKey(configuration)) as Sample;
}

/** Each metric's typical error, as a fraction, on the rows that the model has no sample of. Empty if there are none. */
export function unseenErrors(model: Model, rows: readonly Sample[]): Record<string, number> {
  const seen = groupSamples(model.samples);
  const unseen = rows.filter(
    ({ status, configuration }) => status === 'ok' && !seen.has(configurationKey(configuration)),
  );
  if (unseen.length === 0) return {};
  const configurations = unseen.map(({ configuration }) => configuration);
  const predictor = predictorOf(model);
  return Object.fromEntries(
    Object.keys(model.fits).map((metric) => [
      metric,
      typicalErrorOf(valuesOf(unseen, metric), predictor.smoothed(metric, configurations)),
    ]),
  );
}

/** A table as a study whose space is its rows, and whose budget covers them all. */
export function problemOfTable(name: string, { space, metrics, samples }: Table): Problem {
  const budget = { deployments: samples.length };
  return { name, space, metrics, budget, seed: DEFAULT_SEED, sampler: DEFAULT_SAMPLER, include: [], parallel: 1 };
}
