import { simulate } from '../../shared/loop/simulate';
import { Random } from '../../shared/numerics/random';
import { median } from '../../shared/numerics/statistics';
import type { Configuration, Dimension } from '../../shared/space/dimension';
import type { ComparisonFindings } from '../../shared/study/comparison';
import { DEFAULT_SAMPLER, DEFAULT_TOLERANCE } from '../../shared/study/study';
import { formatPercent } from '../../shared/text/quantities';
import { concludeComparison } from '../../shared/verdicts/paired/conclude';
import type { ComparedProblem } from '../../shared/verdicts/paired/pairs';
import { markdownRow, markdownTable } from '../markdown';
import { madeUpRecordings } from './made-up-noise';
import { type Recording, replay } from './noise';
import { type PartInput, seedsUpTo } from './part';

const TWICE_TOLERANCE = 2 * DEFAULT_TOLERANCE;
const VARIANTS: Dimension = { name: 'build', kind: 'categories', values: ['old', 'new'] };
const TEN = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];
const THOUSAND = ['a', 'b', 'c'].map((name): Dimension => ({ name, kind: 'numbers', values: TEN }));
const THREE: Dimension[] = [{ name: 'a', kind: 'numbers', values: [0, 1, 2] }];

interface Scenario {
  readonly title: string;
  readonly budget: number;
  readonly others?: readonly Dimension[];
  readonly change: number;
  /** Where the change is, by the trial's seed. Everywhere when it is not given. */
  readonly region?: (seed: number) => (place: Configuration) => boolean;
}

/** In turn: a band of one dimension, a box in two, and a box in all three. Each lies anywhere. */
function fifth(seed: number): (place: Configuration) => boolean {
  const random = new Random(seed, 'region');
  const shapes = [
    [2, 10, 10],
    [4, 5, 10],
    [5, 5, 8],
  ];
  const sides = random
    .shuffle(shapes[seed % shapes.length])
    .map((width) => ({ width, from: random.below(11 - width) }));
  return (place) =>
    sides.every(({ from, width }, axis) => {
      const value = Number(place[THOUSAND[axis].name]);
      return value >= from && value < from + width;
    });
}

const third = (seed: number) => (place: Configuration) => place.a === seed % 3;

const SINGLE: readonly Scenario[] = [
  ...[6, 16, 40, 400].map((budget) => ({ title: 'none', budget, change: 0 })),
  ...[6, 16, 40].map((budget) => ({ title: '+6%', budget, change: TWICE_TOLERANCE })),
  { title: '−6%', budget: 40, change: -TWICE_TOLERANCE },
  ...[16, 40].map((budget) => ({ title: '+10%', budget, change: 0.1 })),
  { title: '+30%', budget: 40, change: 0.3 },
];

const SEARCHED: readonly Scenario[] = [
  { title: 'none, in 1,000', budget: 60, others: THOUSAND, change: 0 },
  { title: '+6% in all of 1,000', budget: 60, others: THOUSAND, change: TWICE_TOLERANCE },
  { title: '+6% in a fifth of 1,000', budget: 60, others: THOUSAND, change: TWICE_TOLERANCE, region: fifth },
  { title: '+30% in a fifth of 1,000', budget: 60, others: THOUSAND, change: 0.3, region: fifth },
  { title: '+30% in all of 1,000', budget: 40, others: THOUSAND, change: 0.3 },
  { title: 'none, in 3', budget: 40, others: THREE, change: 0 },
  { title: '+6% in one of 3', budget: 40, others: THREE, change: TWICE_TOLERANCE, region: third },
  { title: '+10% in all of 3', budget: 40, others: THREE, change: 0.1 },
  { title: '+30% in one of 3', budget: 40, others: THREE, change: 0.3, region: third },
];

interface Trial extends ComparisonFindings {
  readonly deployments: number;
  readonly isPlaced: boolean;
}

function runTrial(scenario: Scenario, recording: Recording, seed: number): Trial {
  const problem: ComparedProblem = {
    name: 'paired',
    space: { dimensions: [VARIANTS, ...(scenario.others ?? [])], constraints: [] },
    metrics: [{ name: 'time', better: 'lower' }],
    budget: { deployments: scenario.budget },
    seed,
    sampler: DEFAULT_SAMPLER,
    include: [],
    parallel: 1,
    compare: { dimension: VARIANTS.name, tolerance: DEFAULT_TOLERANCE },
  };
  const noise = replay(recording, seed);
  const isInside = scenario.region?.(seed) ?? (() => true);
  const { samples } = simulate(problem, (configuration) => {
    const effect = configuration.build === 'new' && isInside(configuration) ? 1 + scenario.change : 1;
    const time = (1 + Number(configuration.a ?? 0)) * effect * noise();
    return { status: 'ok', metrics: { time }, repeats: {} };
  });
  const findings = concludeComparison(problem, samples);
  const isPlaced = findings.verdict === 'worse' && findings.where !== undefined && isInside(findings.where);
  return { ...findings, deployments: samples.length, isPlaced };
}

function printTable(scenarios: readonly Scenario[], recordings: readonly Recording[], seeds: number): void {
  const verdicts = ['worse', 'better', 'same', 'inconclusive'];
  const header = ['Noise', 'Change', 'Budget', ...verdicts, 'Placed', 'Interval holds', 'Median deployments'];
  console.log(markdownTable(header));
  for (const recording of recordings) {
    for (const scenario of scenarios) {
      const trials = seedsUpTo(seeds).map((seed) => runTrial(scenario, recording, seed));
      const shareOf = (holds: (trial: Trial) => boolean): string => formatPercent(trials.filter(holds).length / seeds);
      const { title, budget, change, others, region } = scenario;
      const cells = [
        ...verdicts.map((wanted) => shareOf(({ verdict }) => verdict === wanted)),
        others && change !== 0 ? shareOf(({ isPlaced }) => isPlaced) : '',
        region ? '' : shareOf(({ metrics: { time } }) => time.low - 1e-9 <= change && change <= time.high + 1e-9),
        median(trials.map(({ deployments }) => deployments)),
      ];
      console.log(markdownRow([recording.name, title, budget, ...cells]));
    }
  }
}

/** Studies with `compare` and no other dimension. */
export function paired({ recordings, seeds = 1000 }: PartInput): void {
  printTable(SINGLE, recordings, seeds);
}

/** Studies with `compare` that search a space. */
export function searched({ recordings, seeds = 300 }: PartInput): void {
  printTable(SEARCHED, recordings, seeds);
}

/** Both, on other kinds of noise than the recorded ones. */
export function madeUp({ seeds = 200 }: PartInput): void {
  const titles = ['none', '+6%', '+30%', 'none, in 1,000', '+6% in a fifth of 1,000', 'none, in 3', '+6% in one of 3'];
  const scenarios = [...SINGLE, ...SEARCHED].filter(
    ({ title, budget }) => titles.includes(title) && budget >= 40 && budget <= 60,
  );
  printTable(scenarios, madeUpRecordings(), seeds);
}
