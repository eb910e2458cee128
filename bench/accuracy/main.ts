import { parseArgs } from 'node:util';
import { InputError, isInputError, messageOf } from '../../shared/errors';
import { publish, type Section } from './page';
import { checkAdvantage, checkCost, checkDummies } from './paper-claims';
import { compareSamplers } from './samplers';
import { measureSpeed } from './speed';
import { loadSubjects, type Subject } from './subjects';
import { Trials } from './trials';

const PARTS: Readonly<Record<string, (subjects: readonly Subject[], trials: Trials) => Section>> = {
  samplers: compareSamplers,
  advantage: checkAdvantage,
  dummies: checkDummies,
  cost: checkCost,
  speed: measureSpeed,
};

const USAGE = `Usage: npm run bench:accuracy -- DIR [--only ${Object.keys(PARTS).join('|')}] [--seeds N] [--cache FOLDER]`;

async function main(): Promise<void> {
  const options = {
    only: { type: 'string' },
    seeds: { type: 'string', default: '10' },
    cache: { type: 'string' },
  } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const parts = Object.entries(PARTS).filter(([name]) => name === (values.only ?? name));
  if (positionals.length !== 1 || parts.length === 0 || !/^[1-9]\d*$/.test(values.seeds)) throw new InputError(USAGE);

  const subjects = await loadSubjects(positionals[0]);
  const trials = new Trials(Number(values.seeds), values.cache);
  for (const [name, measure] of parts) {
    const section = measure(subjects, trials);
    console.log(`${section.paragraphs.join('\n\n')}\n`);
    publish(name, section);
  }
}

main().catch((error) => {
  console.error(messageOf(error));
  process.exitCode = isInputError(error) ? 2 : 1;
});
