import { recommend } from '../../shared/advice/recommend';
import type { Table } from '../../shared/formats/table';
import { measureFrom, problemOfTable, simulate } from '../../shared/loop/simulate';
import { fitModel } from '../../shared/models/fit-model';
import { predictorOf } from '../../shared/models/predictor';
import { Random } from '../../shared/numerics/random';
import { extent, median } from '../../shared/numerics/statistics';
import type { Configuration } from '../../shared/space/dimension';
import { evaluateNumber, parseExpression } from '../../shared/space/expression';
import type { Measurement, Sample } from '../../shared/study/sample';
import type { Goal, Problem } from '../../shared/study/study';

export interface Subject {
  readonly name: string;
  readonly table: Table;
  readonly cost: string;
  /** The dimensions that describe the load, and not the resources. */
  readonly workload: readonly string[];
}

export interface Scenario {
  readonly name: string;
  readonly deployments: number;
  /** Undefined for a study without a goal, of which `recommend` is asked afterwards. */
  readonly verify?: number;
  /** The workload is fixed at that of a random row. */
  readonly hasGiven: boolean;
  /** The deviation of each deployment about the table's value, in log units. */
  readonly noise: number;
}

export interface Outcome {
  readonly isWithinLimit: boolean;
  /** Over the cheapest row that is within the limit, as a fraction. Absent unless the answer is within it too. */
  readonly extraCost?: number;
}

/** One study for the cheapest configuration that is no worse than the median, held against the whole table. */
export function runTrial({ name, table, cost, workload }: Subject, scenario: Scenario, seed: number): Outcome {
  const random = new Random(seed, 'trial');
  const [{ name: metric, better }] = table.metrics;
  const { configuration: someRow } = table.samples[random.below(table.samples.length)];
  const given = Object.fromEntries(scenario.hasGiven ? workload.map((each) => [each, someRow[each]]) : []);
  const rows = table.samples.filter(({ configuration }) =>
    Object.keys(given).every((each) => configuration[each] === given[each]),
  );
  const limit = median(rows.map(({ metrics }) => metrics[metric]));
  const require = [`${metric} ${better === 'lower' ? '<=' : '>='} ${limit}`];
  const goal: Goal = { direction: 'minimize', objective: 'cost', require, given, verify: scenario.verify ?? 0 };

  const truth = measureFrom(table.samples);
  const measure = (configuration: Configuration): Measurement => {
    const value = truth(configuration).metrics[metric] * Math.exp(scenario.noise * random.normal());
    return { status: 'ok', metrics: { [metric]: value }, repeats: {} };
  };
  const budget = { deployments: scenario.deployments };
  const problem: Problem = {
    ...problemOfTable(name, table),
    budget,
    seed,
    cost,
    goal: scenario.verify === undefined ? undefined : goal,
  };
  const model = fitModel(problem, simulate(problem, measure).samples);
  const { answer } = recommend(model, predictorOf(model), goal);

  const isWithin = ({ metrics }: Measurement): boolean =>
    better === 'lower' ? metrics[metric] <= limit : metrics[metric] >= limit;
  if (!answer || !isWithin(truth(answer.configuration))) return { isWithinLimit: false };
  const hourlyCost = parseExpression(cost);
  const costOf = ({ configuration }: Pick<Sample, 'configuration'>): number =>
    evaluateNumber(hourlyCost, configuration);
  const [cheapest] = extent(rows.filter(isWithin).map(costOf));
  return { isWithinLimit: true, extraCost: costOf(answer) / cheapest - 1 };
}
