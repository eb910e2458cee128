import { parseArgs } from 'node:util';
import { messageOf } from '../../shared/errors';
import { PHASE_METHODS } from '../../shared/study/phases';
import { compareMethods, scoreJoined, scoreRhythms, scoreSplits, type Trial } from './accuracy';
import { scoreForecasts } from './forecast';
import { timeMillionRows } from './million';
import { compareSpeed } from './speed';

const PARTS: Readonly<Record<string, (trial: Trial, python: string) => void | Promise<void>>> = {
  methods: compareMethods,
  rhythms: scoreRhythms,
  joined: scoreJoined,
  splits: scoreSplits,
  forecast: scoreForecasts,
  million: timeMillionRows,
  speed: (_, python) => compareSpeed(python),
  // It is loaded only when asked for, since it imports the worker.
  limits: async () => (await import('./limits.js')).scoreLimits(),
};

/** `limits` takes ten minutes and needs root, so it runs only when it is named. */
const USUAL_PARTS = Object.keys(PARTS).filter((part) => part !== 'limits');
const PARTS_WITHOUT_FOLDER = ['rhythms', 'speed', 'limits'];

const USAGE = `Usage: npm run bench:phases -- DIR [--only ${Object.keys(PARTS)}] [--methods ${PHASE_METHODS}] [--seeds N] [--python PATH]
These parts need no DIR: ${PARTS_WITHOUT_FOLDER.join(', ')}.`;

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      only: { type: 'string', default: USUAL_PARTS.join() },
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
  const lacksFolder = positionals.length === 0 && parts.some((part) => !PARTS_WITHOUT_FOLDER.includes(part));
  if (lacksFolder || positionals.length > 1 || seeds.length === 0 || !isKnown) throw new Error(USAGE);
  for (const part of parts) await PARTS[part]({ folder: positionals[0], seeds, methods }, values.python);
}

main().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
