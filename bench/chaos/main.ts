import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual, parseArgs } from 'node:util';
import { openStore } from '../../activities/store/open';
import type { Store } from '../../activities/store/store';
import type { StudyResult } from '../../shared/contracts/study';
import { Random } from '../../shared/numerics/random';
import { configurationKey } from '../../shared/space/dimension';
import type { StoredSample } from '../../shared/study/sample';
import { type Check, printChecks, processesMentioning, Rig, withScratchFolder } from '../rig';
import { type ChaosSettings, chaosStudy, trueScore } from './application';
import { FAULTS, type Fault, withSmallDisk } from './faults';

interface Plan {
  readonly budget: number;
  readonly faults: Readonly<Record<Fault, number>>;
}

const FULL: Plan = {
  budget: 200,
  faults: { 'kill -9 of the worker': 20, 'kill -9 of the server': 5, 'locked store': 2, 'full disk': 2 },
};
const SHORT: Plan = {
  budget: 12,
  faults: { 'kill -9 of the worker': 1, 'kill -9 of the server': 1, 'locked store': 1, 'full disk': 1 },
};
const FLAKY_PERCENT = 20;
/** A fault strikes up to this long after a sample, so it may land anywhere in the next deployment. */
const MOST_DELAY_MS = 900;
const STALL_LIMIT_MS = 240_000;

interface Outcome {
  readonly result: StudyResult;
  readonly samples: readonly StoredSample[];
  readonly leftovers: number;
}

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: { short: { type: 'boolean' }, uses: { type: 'boolean' }, seed: { type: 'string', default: '1' } },
  });
  const plan = values.short ? SHORT : FULL;
  const seed = Number(values.seed);
  await withScratchFolder(async (folder) => {
    const settings = { budget: plan.budget, seed, flakyPercent: 0, notesFolder: folder, hasUses: values.uses === true };
    const home = path.join(folder, 'disk');
    const study = chaosStudy({ ...settings, run: 'stormy', flakyPercent: FLAKY_PERCENT });
    // They run side by side, and both must have stopped before their folder is removed.
    const runs = [
      runCalmly(settings),
      withSmallDisk(home, () => run(home, study, (rig, store) => strike(plan, seed, rig, store))),
    ];
    await Promise.allSettled(runs);
    const [calm, stormy] = await Promise.all(runs);
    const attempts = stormy.samples.flatMap(({ timeline }) => timeline);
    console.log(
      Object.entries(plan.faults)
        .map(([fault, count]) => `${count} × ${fault}`)
        .join(', '),
    );
    console.log(
      `${plan.budget} deployments, with ${attempts.filter(({ outcome }) => outcome === 'failed').length} failed and ${attempts.filter(({ outcome }) => outcome === 'interrupted').length} interrupted attempts`,
    );
    printChecks(judge(plan, calm, stormy, folder));
    if (settings.hasUses) printChecks(judgeKeptHosts(stormy, folder));
  });
}

/** The undisturbed run. With `uses`, its configurations are then deployed without, for the files of fresh deployments. */
async function runCalmly(settings: Omit<ChaosSettings, 'run'>): Promise<Outcome> {
  const { notesFolder, hasUses } = settings;
  const calm = await run(path.join(notesFolder, 'calm'), chaosStudy({ ...settings, run: 'calm' }));
  const include = calm.samples.map(({ configuration }) => configuration);
  const fresh = { ...chaosStudy({ ...settings, run: 'fresh', hasUses: false }), include };
  if (hasUses) await run(path.join(notesFolder, 'fresh'), fresh);
  return calm;
}

function judgeKeptHosts({ samples }: Outcome, notesFolder: string): Check[] {
  const notesOf = (name: string): string => fs.readFileSync(path.join(notesFolder, `files-${name}`), 'utf8');
  const [stormy, fresh] = ['stormy', 'fresh'].map((name) => new Set(notesOf(name).trim().split('\n')));
  const kept = samples.filter(({ timeline }) => !timeline.some(({ step }) => step === 'main.unpack'));
  const restarted = kept.filter(({ timeline }) => !timeline.some(({ step }) => step === 'main.load'));
  console.log(
    `${kept.length} ran on kept hosts, ${restarted.length} of them with their service restarted under a kept step`,
  );
  return [
    ['most deployments ran on kept hosts', kept.length > samples.length / 2],
    ["every measured run started from a fresh deployment's files", isDeepStrictEqual(stormy, fresh)],
  ];
}

function run(
  home: string,
  study: object,
  disturb = async (_rig: Rig, _store: Store): Promise<void> => {},
): Promise<Outcome> {
  return Rig.use(home, async (rig, sonde) => {
    const store = await openStore({ home });
    try {
      const handle = await sonde.start({ study }, { id: 'chaos' });
      const [result] = await Promise.all([
        handle.result(),
        disturb(rig, store).then(() => untilSamples(Number((study as Plan).budget), rig, store)),
      ]);
      const leftovers = fs.readdirSync(path.join(home, 'hosts')).length + (await store.ledger.list()).length;
      return { result, samples: await store.samples.list('chaos'), leftovers };
    } finally {
      await store.close();
    }
  });
}

async function strike({ budget, faults }: Plan, seed: number, rig: Rig, store: Store): Promise<void> {
  const random = new Random(seed, 'faults');
  const order = random.shuffle(
    Object.entries(faults).flatMap(([fault, count]) => Array<Fault>(count).fill(fault as Fault)),
  );
  for (const [index, fault] of order.entries()) {
    const after = Math.floor(((index + 1) * budget) / (order.length + 1));
    await untilSamples(Math.max(after, (await store.samples.list('chaos')).length + 1), rig, store);
    await sleep(random.below(MOST_DELAY_MS));
    console.error(`After sample ${after}: ${fault}`);
    await FAULTS[fault](rig);
  }
}

async function untilSamples(count: number, rig: Rig, store: Store): Promise<void> {
  let [seen, seenAtMs] = [0, Date.now()];
  for (; seen < count; await sleep(50)) {
    const last = (await store.samples.list('chaos', seen)).at(-1)?.number;
    if (last) [seen, seenAtMs] = [last, Date.now()];
    if (!rig.workerPid) throw new Error(`The worker died by itself:\n${rig.workerLog()}`);
    if (Date.now() - seenAtMs > STALL_LIMIT_MS)
      throw new Error(`The study stalled after sample ${seen}:\n${rig.workerLog()}`);
  }
}

function judge({ budget }: Plan, calm: Outcome, { result, samples, leftovers }: Outcome, notesFolder: string): Check[] {
  const choices = (list: readonly StoredSample[]): string[] =>
    list.map(({ configuration }) => configurationKey(configuration));
  const wrong = samples.filter(
    ({ status, metrics, configuration }) => status !== 'ok' || metrics.score !== trueScore(configuration),
  );
  for (const { number, metrics, failure } of wrong)
    console.error(`Sample ${number} is wrong: ${JSON.stringify(failure ?? metrics)}`);
  return [
    ['the budget is exact', result.counts.ok === budget && samples.length === budget],
    [
      'no sample is lost or doubled',
      samples.every(({ number }, index) => number === index + 1) && new Set(choices(samples)).size === budget,
    ],
    ['no sample is wrong', wrong.length === 0],
    ['the choices are those of an undisturbed run', String(choices(samples)) === String(choices(calm.samples))],
    ['no measurement overlapped an orphan', !fs.existsSync(path.join(notesFolder, 'overlaps'))],
    [
      'no process, folder or ledger entry is left',
      processesMentioning(`NOTES=${notesFolder}`) + leftovers + result.leaks.length === 0,
    ],
  ];
}

void main();
