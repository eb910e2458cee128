import { parseArgs } from 'node:util';
import { messageOf } from '../../shared/errors';
import { PHASE_METHODS } from '../../shared/study/phases';
import { compareMethods, scoreJoined, scoreSplits, type Trial } from './accuracy';
import { scoreForecasts } from './forecast';
import { timeMillionRows } from './million';
import { compareSpeed } from './speed';

const PARTS: Readonly<Record<string, (trial: Trial, python: string) => void>> = {
  methods: compareMethods,
  joined: scoreJoined,
  splits: scoreSplits,
  forecast: scoreForecasts,
  million: timeMillionRows,
  speed: (_, python) => compareSpeed(python),
};

const USAGE = `Usage: npm run bench:phases -- DIR [--only ${Object.keys(PARTS)}] [--methods ${PHASE_METHODS}] [--seeds N] [--python PATH]`;

function main(): void {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      only: { type: 'string', default: Object.keys(PARTS).join() },
      methods: { type: 'string', default: PHASE_METHODS.join() },
      seeds: { type: 'string', default: '3' },
      python: { type: 'string', default: 'python3' },
    },
  });
  const parts = values.only.split(',');
  const methods = PHASE_METHODS.filter((method) => values.methods.split(',').includes(method));
  const seeds = Array.from({ length: Number(values.seeds) }, (_, index) => index + 1);
  const isKnown =
    parts.every((part) => Object.hasOwn(PARTS, part)) && methods.length === values.methods.split(',').length;
  if (positionals.length !== 1 || seeds.length === 0 || !isKnown) throw new Error(USAGE);
  for (const part of parts) PARTS[part]({ folder: positionals[0], seeds, methods }, values.python);
}

try {
  main();
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
