import type { RoundState, StopReason } from '../contracts/findings';
import type { Measurement, Sample } from '../contracts/sample';
import { type Configuration, configurationKey } from '../space/dimension';
import { planRound } from './plan-round';
import type { Problem } from './study';

export interface Simulation {
  readonly samples: readonly Sample[];
  readonly stop: StopReason;
  /** Each metric's typical error, as planning saw it after so many deployments. */
  readonly errorsByRound: readonly {
    readonly deployments: number;
    readonly errors: Readonly<Record<string, number>>;
  }[];
}

/** The study loop, with `measure` standing in for a deployment. Planning sees only what it has asked to be measured. */
export function simulate(problem: Problem, measure: (configuration: Configuration) => Measurement): Simulation {
  const samples: Sample[] = [];
  const errorsByRound: Simulation['errorsByRound'][number][] = [];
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
