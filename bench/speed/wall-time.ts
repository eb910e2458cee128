import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { median } from '../../shared/numerics/statistics';
import { timeScript, withScratchHost } from './scratch-host';

const COMMAND = 'sleep 1';

/** Medians, in seconds. */
export interface WallTimes {
  readonly hyperfine: number;
  readonly sonde: number;
}

/** `wall_s` of a one-second command beside hyperfine's time for it, in alternate runs. Needs hyperfine on PATH. */
export function measureWallTime(runs = 7): Promise<WallTimes> {
  return withScratchHost(async (host, folder) => {
    const rounds: WallTimes[] = [];
    for (let run = 0; run < runs; run++) {
      const hyperfine = timeWithHyperfine(join(folder, 'hyperfine.json'));
      rounds.push({ hyperfine, sonde: await timeScript(host, COMMAND) });
    }
    const medianOf = (key: keyof WallTimes): number => median(rounds.map((round) => round[key]));
    return { hyperfine: medianOf('hyperfine'), sonde: medianOf('sonde') };
  });
}

function timeWithHyperfine(resultFile: string): number {
  execFileSync('hyperfine', ['--runs', '1', '--export-json', resultFile, COMMAND], { stdio: 'ignore' });
  return JSON.parse(readFileSync(resultFile, 'utf8')).results[0].median;
}
