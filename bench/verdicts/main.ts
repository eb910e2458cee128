import { parseArgs } from 'node:util';
import { messageOf } from '../../shared/errors';
import { baseline } from './baseline';
import { finished } from './finished';
import { intervals } from './intervals';
import { readRecordings } from './noise';
import { madeUp, paired, searched } from './paired';
import type { Part } from './part';
import { statements } from './statements';

const PARTS: Readonly<Record<string, Part>> = {
  intervals,
  paired,
  searched,
  finished,
  'made-up': madeUp,
  baseline,
  statements,
};

const USAGE = `Usage: npm run bench:verdicts -- DIR [--seeds N] [--only ${Object.keys(PARTS).join('|')}]`;

async function main(): Promise<void> {
  const options = { seeds: { type: 'string' }, only: { type: 'string' } } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const parts = Object.entries(PARTS).filter(([name]) => name === (values.only ?? name));
  const seeds = values.seeds === undefined ? undefined : Number(values.seeds);
  const hasBadSeeds = seeds !== undefined && !(Number.isInteger(seeds) && seeds > 0);
  if (positionals.length !== 1 || parts.length === 0 || hasBadSeeds) throw new Error(USAGE);
  const [folder] = positionals;
  const recordings = readRecordings(folder);
  for (const [name, part] of parts) {
    console.log(`\n## ${name}\n`);
    await part({ folder, recordings, seeds });
  }
}

main().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
