import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { readTable } from '../../activities/files/read';
import { messageOf } from '../../shared/errors';
import { mean } from '../../shared/numerics/statistics';
import { formatPercent } from '../../shared/text/quantities';
import { markdownRow, markdownTable } from '../markdown';
import { type Outcome, runTrial, type Scenario, type Subject } from './trial';

const USAGE = 'Usage: npm run bench:advice -- DIR [--seeds N] [--only SCENARIO]';
const NEAR_OPTIMUM = 0.05;

/** The cost models are those of the profiling paper. */
const TABLES = [
  { name: 'paper-bayes', cost: 'nodes * cores', workload: ['documents', 'classes'] },
  { name: 'paper-wordcount', cost: 'nodes * cores', workload: ['size_gb'] },
  { name: 'paper-media', cost: 'servers', workload: ['quality_p', 'request_rate'] },
];

const SCENARIOS: readonly Scenario[] = [
  { name: 'free', deployments: 40, verify: 6, hasGiven: false, noise: 0 },
  { name: 'given', deployments: 40, verify: 6, hasGiven: true, noise: 0 },
  { name: 'noisy', deployments: 40, verify: 6, hasGiven: true, noise: 0.03 },
  { name: 'offline', deployments: 40, hasGiven: false, noise: 0 },
];

function printRow(scenario: string, table: string, outcomes: readonly Outcome[]): void {
  const shareOf = (holds: (outcome: Outcome) => boolean): string =>
    formatPercent(outcomes.filter(holds).length / outcomes.length);
  const extraCosts = outcomes.flatMap(({ extraCost }) => extraCost ?? []);
  const cells = [
    shareOf(({ isWithinLimit }) => isWithinLimit),
    extraCosts.length > 0 ? formatPercent(mean(extraCosts)) : '',
    shareOf(({ extraCost }) => extraCost !== undefined && extraCost <= NEAR_OPTIMUM),
  ];
  console.log(markdownRow([scenario, table, outcomes.length, ...cells]));
}

async function main(): Promise<void> {
  const options = { seeds: { type: 'string', default: '20' }, only: { type: 'string' } } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const seeds = Array.from({ length: Number(values.seeds) }, (_, index) => index + 1);
  const scenarios = SCENARIOS.filter(({ name }) => name === (values.only ?? name));
  if (positionals.length !== 1 || seeds.length === 0 || scenarios.length === 0) throw new Error(USAGE);
  const folder = existsSync(join(positionals[0], 'tables')) ? join(positionals[0], 'tables') : positionals[0];
  const subjects: Subject[] = await Promise.all(
    TABLES.map(async (entry) => ({ ...entry, table: await readTable(join(folder, `${entry.name}.csv`)) })),
  );

  console.log(
    markdownTable([
      'Scenario',
      'Table',
      'Studies',
      'Within the limit',
      'Mean extra cost',
      'Within the limit and 5% of the optimum',
    ]),
  );
  for (const scenario of scenarios) {
    const all = subjects.flatMap((subject) => {
      const outcomes = seeds.map((seed) => runTrial(subject, scenario, seed));
      printRow(scenario.name, subject.name, outcomes);
      return outcomes;
    });
    printRow(scenario.name, 'all', all);
  }
}

main().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
