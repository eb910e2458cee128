import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readTable } from '../../activities/files/read';
import { readText } from '../../activities/files/read-text';
import { InputError } from '../../shared/errors';
import { readSheet } from '../../shared/formats/csv/sheet';
import type { Table } from '../../shared/formats/table';
import { LIMITS } from '../../shared/limits';

/** A sampling rate, with what scikit-learn's random forest scored on a uniform sample of that size. */
export interface Rate {
  readonly percent: number;
  readonly budget: number;
  readonly nmse: number;
  readonly mdape: number;
}

export interface Subject {
  readonly name: string;
  readonly table: Table;
  readonly rates: readonly Rate[];
  /** The paper's cost model, on the paper's own tables. */
  readonly cost?: string;
}

const BASELINES = 'table-baselines.csv';
const BASELINE_METHOD = 'uniform + random forest';
const PAPER_COSTS: Readonly<Record<string, string>> = {
  'paper-bayes': 'nodes * cores',
  'paper-media': 'servers',
  'paper-wordcount': 'nodes * cores',
};

/** `folder` holds the baselines and `tables/`, or is that `tables/` itself. */
export async function loadSubjects(folder: string): Promise<Subject[]> {
  const root = [folder, join(folder, '..')].find((place) => existsSync(join(place, BASELINES)));
  if (!root) throw new InputError(`there is no ${BASELINES} in ${folder} or beside it. Give the data folder.`);
  const sheet = readSheet(await readText(join(root, BASELINES), LIMITS.tableFileBytes), BASELINES);
  const baselines = sheet.rows
    .map(({ cells }) => Object.fromEntries(sheet.header.map((column, index) => [column, cells[index]])))
    .filter(({ method }) => method === BASELINE_METHOD);
  return Promise.all(
    [...new Set(baselines.map(({ table }) => table))].map(async (name) => ({
      name,
      table: await readTable(join(root, 'tables', `${name}.csv`)),
      rates: baselines.filter(({ table }) => table === name).map(rateOf),
      cost: PAPER_COSTS[name],
    })),
  );
}

function rateOf({ rate, budget, nmse, mdape_percent }: Record<string, string>): Rate {
  return { percent: Number(rate), budget: Number(budget), nmse: Number(nmse), mdape: Number(mdape_percent) / 100 };
}

export function isFromPaper({ cost }: Subject): boolean {
  return cost !== undefined;
}

/** Each dummy has two values and no effect, so each doubles the table. */
export function withDummies(table: Table, count: number): Table {
  if (count === 0) return table;
  const { space, samples, ...rest } = withDummies(table, count - 1);
  const [name, values] = [`dummy${count}`, [0, 1]];
  return {
    ...rest,
    space: {
      ...space,
      dimensions: [...space.dimensions, { name, kind: 'numbers', values }],
      points: space.points?.flatMap((point) => values.map((level) => [...point, level])),
    },
    samples: samples.flatMap((sample) =>
      values.map((value) => ({ ...sample, configuration: { ...sample.configuration, [name]: value } })),
    ),
  };
}
