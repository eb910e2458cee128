import path from 'node:path';
import type { Command } from 'commander';
import { readWith } from '../../activities/files/read';
import { readDecoded } from '../../activities/files/read-text';
import { gatherPriors } from '../../activities/study/priors';
import { readProblemFile } from '../../activities/study/read-study';
import { writeCsv } from '../../shared/formats/csv/write';
import { LIMITS } from '../../shared/limits';
import { conclude } from '../../shared/loop/conclude';
import { reusedTables } from '../../shared/loop/reused-tables';
import { suggestRound, usableRows } from '../../shared/loop/suggest';
import { samplesOfTable } from '../../shared/loop/table-samples';
import { summarise } from '../../shared/report/text/summary';
import { valueIn } from '../../shared/space/dimension';
import type { StopReason } from '../../shared/study/findings';
import type { Study } from '../../shared/study/study';
import { studyWarnings } from '../../shared/study/warnings';
import { counted } from '../../shared/text/quantities';
import { examples, wholeNumber } from '../terminal/options';
import { printData, printWarnings, tell } from '../terminal/print';

/** The most that a study's `sampler.batch` may be. */
const MOST_AT_ONCE = 200;

const STOPS: Partial<Record<StopReason, string>> = {
  space: 'every configuration has been measured.',
  search: 'no other configuration was found.',
  'target-error': 'the model has reached its target error.',
  decided: 'the comparison is decided.',
};

interface Options {
  readonly data: string;
  readonly count?: number;
}

export function define(command: Command): void {
  command
    .description(
      'Prints CSV, with a column for each dimension. Measure its rows in order, add them to the table with their metrics, and ask again. At the end it prints only the header.',
    )
    .argument('<study>', 'the study file; it needs no steps')
    .requiredOption('--data <table>', 'what has been measured, a row for each run; it may be empty')
    .option(
      '--count <n>',
      'how many to print, at most (default: one round of the planner)',
      wholeNumber(1, MOST_AT_ONCE),
    )
    .addHelpText('after', examples('sonde suggest study.yaml --data runs.csv --count 4'))
    .action(suggest);
}

async function suggest(file: string, { data, count }: Options): Promise<void> {
  const study = (await readProblemFile(file)) as Study;
  const { priors, warnings: ofPriors } = await gatherPriors(study, study.prior, { folder: path.dirname(file) });
  const problem = { ...study, priors };
  const limit = LIMITS.tableFileBytes;
  const reused = await reusedTables(problem, (name) => readDecoded(path.resolve(path.dirname(file), name), limit));
  const table = await readWith(data, limit, (text) => samplesOfTable(text, data, problem));
  const { rows, warnings } = usableRows(problem, data, table);
  printWarnings([...studyWarnings(study), ...reused.warnings, ...ofPriors, ...warnings]);
  const { choices, stop, samples } = suggestRound(problem, reused.samples, rows, count);
  const names = problem.space.dimensions.map(({ name }) => name);
  printData(
    writeCsv(
      names,
      choices.map(({ configuration }) => names.map((name) => valueIn(configuration, name))),
    ),
  );
  if (stop) {
    const spent = `${data} has ${counted(rows.length, 'run')}, and the budget allows no more. Raise it to go on.`;
    const { findings } = conclude(problem, samples);
    tell(`Nothing more to measure: ${STOPS[stop] ?? spent}\n\n${summarise(findings)}`);
    printWarnings(findings.warnings);
  } else if (count !== undefined && choices.length < count) {
    tell(`Only ${choices.length} for now. Add the results to ${data}, and ask again.`);
  }
}
