import { parseArgs } from 'node:util';
import { InputError, isInputError, messageOf } from '../../shared/errors';
import { measureCutoff } from './cutoff';
import { measureDistance, measureLeftOut } from './distance';
import { measureExtrapolation } from './extrapolation';
import { measureFailures } from './failures';
import { measureKnee } from './knee';
import type { Part } from './part';
import { measurePriors } from './prior';
import { measureRound } from './round';

const PARTS: Readonly<Record<string, Part>> = {
  cutoff: measureCutoff,
  distance: measureDistance,
  prior: measurePriors,
  extrapolation: measureExtrapolation,
  'left-out': measureLeftOut,
  failures: measureFailures,
  knee: measureKnee,
  round: measureRound,
};

const USAGE = `Usage: npm run bench:tuning -- DIR [--only ${Object.keys(PARTS).join('|')}] [--seeds N]`;

async function main(): Promise<void> {
  const options = { only: { type: 'string' }, seeds: { type: 'string', default: '10' } } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const parts = Object.entries(PARTS).filter(([name]) => name === (values.only ?? name));
  if (positionals.length !== 1 || parts.length === 0 || !/^[1-9]\d*$/.test(values.seeds)) throw new InputError(USAGE);

  const seeds = Array.from({ length: Number(values.seeds) }, (_, index) => index + 1);
  for (const [, measure] of parts) console.log(`${await measure(positionals[0], seeds)}\n`);
}

main().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = isInputError(error) ? 2 : 1;
});
