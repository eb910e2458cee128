import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { readTable } from '../../activities/files/read';
import type { Table } from '../../shared/formats/table';
import { conclude } from '../../shared/loop/conclude';
import { measureFrom, problemOfTable, simulate } from '../../shared/loop/simulate';
import { Random } from '../../shared/numerics/random';
import type { Dimension } from '../../shared/space/dimension';
import type { Problem } from '../../shared/study/study';
import { formatPercent } from '../../shared/text/quantities';
import { markdownRow, markdownTable } from '../markdown';
import { type Part, seedsUpTo } from './part';
import { Audit, INERT, type Outcomes } from './statements-audit';

const FOLDERS = ['tables', 'tuning', 'siblings'];
const BUDGETS = [15, 30, 80];
const SEEDS = 4;

const FALSE_STATEMENTS = {
  largeCalledNone: 'Over 5% of the effect, said to have none',
  contradicted: 'Direction contradicted',
  notFlat: 'Called flat, and is not',
  inertCalledLarge: 'Inert, given over 5%',
  regionRuns: 'Fails less than is said',
  driftSuspected: 'Drift suspected, with none',
  sureRuns: 'Given 90% or more, and runs',
};
/** Silence would pass all of those. */
const USEFUL_STATEMENTS = {
  largeSeen: 'Over 5% of the effect, and seen',
  smallCalledNone: 'Under 5% and not seen, said to have none',
  hasTrend: 'Studies that state a direction',
  runningIsSure: 'Runs, and given 90% or more',
  hasRegion: 'Studies that say where it fails',
};

/** Simulates studies on every table, and holds what each says against all of the table's rows. */
export const statements: Part = async ({ folder, seeds = SEEDS }) => {
  const studies: { name: string; budget: number; outcomes: Outcomes }[] = [];
  for (const file of tablesIn(folder)) {
    const name = basename(file, '.csv');
    const plain = await readTable(file);
    const variants = [plain, withInertDimension(plain)].map((table) => ({ table, audit: new Audit(table) }));
    for (const budget of BUDGETS) {
      for (const seed of seedsUpTo(seeds)) {
        // The inert dimension leaves a sparse grid, in which every statement is harder, so only half the seeds get it.
        const { table, audit } = variants[((seed - 1) >> 1) % 2];
        const problem = problemFor(name, table, budget, seed);
        const { model, findings } = conclude(problem, simulate(problem, measureFrom(table.samples)).samples);
        studies.push({ name, budget, outcomes: audit.check(model, findings) });
      }
    }
  }
  printStudies(studies);
};

export function printStudies(studies: readonly { name: string; budget: number; outcomes: Outcomes }[]): void {
  const groups = [
    ...[...new Set(studies.map(({ name }) => name))].map(
      (name) => [name, studies.filter((each) => each.name === name)] as const,
    ),
    ...BUDGETS.map((budget) => [`budget ${budget}`, studies.filter((each) => each.budget === budget)] as const),
    ['all', studies] as const,
  ];
  for (const columns of [FALSE_STATEMENTS, USEFUL_STATEMENTS]) {
    console.log(markdownTable(['Studies', ...Object.values(columns)]));
    for (const [label, group] of groups) {
      const cells = Object.keys(columns).map((key) => group.flatMap(({ outcomes }) => outcomes[key]));
      console.log(markdownRow([label, ...cells.map(describeRate)]));
    }
    console.log();
  }
}

function describeRate(outcomes: readonly boolean[]): string {
  return outcomes.length > 0
    ? `${formatPercent(outcomes.filter(Boolean).length / outcomes.length)} of ${outcomes.length}`
    : '';
}

function tablesIn(folder: string): string[] {
  return FOLDERS.map((name) => join(folder, name))
    .filter(existsSync)
    .flatMap((path) => readdirSync(path).flatMap((name) => (name.endsWith('.csv') ? join(path, name) : [])));
}

/** Every second seed has a goal, whose samples crowd near the best and so confound the dimensions. */
export function problemFor(name: string, table: Table, deployments: number, seed: number): Problem {
  const [{ name: objective, better }] = table.metrics;
  const direction = better === 'lower' ? 'minimize' : 'maximize';
  const goal = seed % 2 === 0 ? ({ direction, objective, require: [], given: {}, verify: 3 } as const) : undefined;
  return { ...problemOfTable(name, table), budget: { deployments }, seed, goal };
}

/** Each row gets a random value of one more dimension. */
export function withInertDimension(table: Table): Table {
  const random = new Random(0, INERT);
  const inert: Dimension = { name: INERT, kind: 'numbers', values: [1, 2, 3, 4] };
  const levels = table.samples.map(() => random.below(4));
  const { dimensions, points = [] } = table.space;
  return {
    ...table,
    space: {
      ...table.space,
      dimensions: [...dimensions, inert],
      points: points.map((point, row) => [...point, levels[row]]),
    },
    samples: table.samples.map((sample, row) => ({
      ...sample,
      configuration: { ...sample.configuration, [INERT]: levels[row] + 1 },
    })),
  };
}
