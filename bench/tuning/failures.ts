import { measureFrom, simulate } from '../../shared/loop/simulate';
import { mean } from '../../shared/numerics/statistics';
import type { Sample } from '../../shared/study/sample';
import { markdownTable } from '../markdown';
import { distancesOf, loadTable, type Part, tuningProblem } from './part';

const TABLES = ['mysql-ycsb', 'mysql-smallbank'];
const BUDGET = 60;

/** How many deployments are wasted among 100 settings, of which a few decide whether the server starts. */
export const measureFailures: Part = async (folder, seeds) => {
  const failuresAmong = (samples: readonly Sample[]): number => samples.filter(({ status }) => status !== 'ok').length;
  const rows: string[][] = [];
  for (const name of TABLES) {
    const table = await loadTable(folder, name);
    const studies = seeds.map(
      (seed) => simulate(tuningProblem(table, BUDGET, seed), measureFrom(table.samples)).samples,
    );
    const failures = studies.map(failuresAmong);
    rows.push([
      name,
      mean(failures).toFixed(1),
      String(Math.max(...failures)),
      ((BUDGET * failuresAmong(table.samples)) / table.samples.length).toFixed(1),
      mean(studies.map((samples) => Math.min(...distancesOf(table, samples)))).toFixed(3),
    ]);
  }
  return markdownTable(['Table', `Failed in ${BUDGET}`, 'At most', 'By chance', 'Distance from the optimum'], rows);
};
