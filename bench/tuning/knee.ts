import { conclude } from '../../shared/loop/conclude';
import { simulate } from '../../shared/loop/simulate';
import { Random } from '../../shared/numerics/random';
import { mean } from '../../shared/numerics/statistics';
import type { Configuration, Dimension } from '../../shared/space/dimension';
import type { Measurement } from '../../shared/study/sample';
import { DEFAULT_SAMPLER, defaultVerify, type Problem } from '../../shared/study/study';
import { formatPercent } from '../../shared/text/quantities';
import { markdownTable } from '../markdown';
import type { Part } from './part';

const STEP = 250;
const RATES = 64;
const LIMIT_MS = 20;
const SATURATED_MS = 800;
const STUDIES_PER_SEED = 4;

interface Scenario {
  readonly name: string;
  readonly deployments: number;
  /** A saturated server crashes, and gives no latency. */
  readonly crashes?: boolean;
  /** The deviation of each latency, in log units. */
  readonly noise?: number;
  /** The server reaches its full capacity only with the right one of these numbers of workers. */
  readonly workers?: readonly number[];
}

const SCENARIOS: readonly Scenario[] = [
  { name: 'Latency jumps to 800 ms', deployments: 12 },
  { name: 'Latency jumps to 800 ms', deployments: 10 },
  { name: 'The server crashes', deployments: 12, crashes: true },
  { name: 'With 5% noise', deployments: 12, noise: 0.05 },
  { name: 'With a number of workers to choose too', deployments: 30, workers: [1, 2, 4, 8, 16, 32] },
];

/** The highest rate at which a queue's latency stays within a limit, with the queue's capacity drawn at random. */
export const measureKnee: Part = async (_folder, seeds) => {
  const rows = SCENARIOS.map((scenario) => {
    const outcomes = Array.from({ length: STUDIES_PER_SEED * seeds.length }, (_, at) => runStudy(scenario, at + 1));
    const shares = (['isExact', 'isOver', 'hasWild'] as const).map((key) =>
      mean(outcomes.map((each) => Number(each[key]))),
    );
    return [
      scenario.name,
      String(scenario.deployments),
      String(outcomes.length),
      ...shares.map((share) => formatPercent(share)),
    ];
  });
  return markdownTable(
    ['Beyond the knee', 'Budget', 'Studies', 'Exact', 'Over the limit', 'A sample is called wild'],
    rows,
  );
};

function runStudy(scenario: Scenario, seed: number): Record<'isExact' | 'isOver' | 'hasWild', boolean> {
  const { deployments, crashes, noise = 0, workers } = scenario;
  const random = new Random(seed, 'knee');
  const capacity = STEP * (2 + (RATES - 2) * random.uniform());
  const [bestWorkers] = random.sample(workers ?? [1], 1);
  const latencyAt = ({ rate, workers = 1 }: Configuration): number => {
    const load = (Number(rate) / capacity) * (1 + Math.log2(Number(workers) / bestWorkers) ** 2 / 3);
    return load < 1 ? Math.min(1 / (1 - load), SATURATED_MS) : SATURATED_MS;
  };
  const measure = (configuration: Configuration): Measurement =>
    crashes && latencyAt(configuration) === SATURATED_MS
      ? { status: 'failed', metrics: {}, repeats: {} }
      : {
          status: 'ok',
          metrics: { lat_ms: latencyAt(configuration) * Math.exp(noise * random.normal()) },
          repeats: {},
        };
  const dimensions: Dimension[] = [
    { name: 'rate', kind: 'range', range: { first: STEP, step: STEP, scale: 1, count: RATES } },
    ...(workers ? [{ name: 'workers', kind: 'numbers', values: workers } as const] : []),
  ];
  const problem: Problem = {
    name: 'knee',
    space: { dimensions, constraints: [] },
    metrics: [{ name: 'lat_ms', better: 'lower' }],
    budget: { deployments },
    goal: {
      direction: 'maximize',
      objective: 'rate',
      require: [`lat_ms <= ${LIMIT_MS}`],
      given: {},
      verify: defaultVerify(deployments),
    },
    seed,
    sampler: DEFAULT_SAMPLER,
    include: [],
    parallel: 1,
  };
  const { recommendation, warnings } = conclude(problem, simulate(problem, measure).samples).findings;
  const answer = recommendation?.answer?.configuration;
  const isOver = answer !== undefined && latencyAt(answer) > LIMIT_MS;
  const isHighest = latencyAt({ rate: Number(answer?.rate) + STEP, workers: bestWorkers }) > LIMIT_MS;
  return {
    isExact: answer !== undefined && !isOver && isHighest,
    isOver,
    hasWild: warnings.some(({ kind }) => kind === 'wild-samples'),
  };
}
