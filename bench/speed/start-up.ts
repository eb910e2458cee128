import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { median } from '../../shared/numerics/statistics';
import { environmentFor, SONDE_MAIN, withScratchFolder } from '../rig';

const FIRST_DEPLOYMENT_RUNS = 5;
const COMMAND_RUNS = 21;

/** Medians, in milliseconds. */
export interface StartUp {
  /** Each in a new SONDE_HOME, so the server and the store are made afresh. */
  readonly firstDeploymentMs: number;
  readonly nodeMs: number;
  readonly helpMs: number;
  readonly predictMs: number;
}

export function measureStartUp(): Promise<StartUp> {
  return withScratchFolder(async (folder) => {
    const node = (args: readonly string[], home = 'home'): number => {
      const startedAtMs = performance.now();
      execFileSync(process.execPath, args, {
        cwd: folder,
        env: environmentFor(path.join(folder, home)),
        stdio: 'ignore',
      });
      return performance.now() - startedAtMs;
    };
    const mark = path.join(folder, 'mark');
    fs.writeFileSync(
      path.join(folder, 'study.json'),
      JSON.stringify({ space: { n: [1] }, budget: 1, run: ['touch', mark] }),
    );
    const firstDeployments = Array.from({ length: FIRST_DEPLOYMENT_RUNS }, (_, run) => {
      const startedAtMs = Date.now();
      node([SONDE_MAIN, 'run', 'study.json'], `home${run}`);
      return fs.statSync(mark).mtimeMs - startedAtMs;
    });

    const rows = Array.from({ length: 64 }, (_, row) => [1 + (row % 8), 1 + (row >> 3)]).map(
      ([a, b]) => `${a},${b},${a * a + 30 / b}`,
    );
    fs.writeFileSync(path.join(folder, 'table.csv'), ['a,b,time', ...rows].join('\n'));
    node([SONDE_MAIN, 'fit', 'table.csv', '--out', 'fitted']);
    const commands = [
      ['-e', '0'],
      [SONDE_MAIN, '--help'],
      [SONDE_MAIN, 'predict', 'fitted/model.json', 'a=2.5', 'b=3'],
    ];
    const rounds = Array.from({ length: COMMAND_RUNS }, () => commands.map((command) => node(command)));
    const [nodeMs, helpMs, predictMs] = commands.map((_, index) => median(rounds.map((round) => round[index])));
    return { firstDeploymentMs: median(firstDeployments), nodeMs, helpMs, predictMs };
  });
}
