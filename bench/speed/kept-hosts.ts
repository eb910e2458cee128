import fs from 'node:fs';
import path from 'node:path';
import { openStore } from '../../activities/store/open';
import type { StudySource } from '../../shared/contracts/deployment';
import { stepSeconds } from '../../shared/deployment/arrange';
import { mean, unbiasedVariance } from '../../shared/numerics/statistics';
import type { Configuration } from '../../shared/space/dimension';
import type { StoredSample } from '../../shared/study/sample';
import { Rig, withScratchFolder } from '../rig';
import { childId, type Order, runInTurn, TRUE_STEPS } from './deployment-time';

const EXAMPLE = path.join(__dirname, '..', '..', '..', 'examples', 'postgres');
const DEPLOYMENTS = 24;
/** How many times as long as the measurement the load is made to take. */
const LOAD_RATIO = 10;
const TRIAL_SCALE = 20;
const OVERHEAD_PAIRS = { warmUp: 10, timed: 50 };
/** With Student's t for a 95% interval of their mean. */
const THROUGHPUT_PAIRS = { count: 10, t: 2.262 };

interface Variant {
  readonly scale: number;
  readonly budget: number;
  readonly hasUses: boolean;
}

/** Mean milliseconds of a deployment of five `true` steps: with the first four kept, and on fresh hosts. */
export async function measureKeptOverhead(): Promise<{ keptMs: number; freshMs: number }> {
  const steps = TRUE_STEPS.map((step) => (step.measure ? step : { ...step, uses: [] }));
  const orders = pairsOf({ n: 1 }, OVERHEAD_PAIRS.warmUp + OVERHEAD_PAIRS.timed);
  const { times } = await runInTurn({ study: { space: { n: [1] }, budget: 1, steps } }, orders);
  const [kept, fresh] = bySide(orders, times).map((side) => mean(side.slice(OVERHEAD_PAIRS.warmUp)));
  return { keptMs: kept, freshMs: fresh };
}

/** The pgbench scale at which this machine's load takes `LOAD_RATIO` times as long as a measurement. */
export async function findScale(): Promise<number> {
  let scale = TRIAL_SCALE;
  // Twice, since the time of a load is not quite in proportion to its size.
  for (let trial = 0; trial < 2; trial++) {
    const { samples } = await runExample({ scale, budget: 1, hasUses: false });
    scale = Math.ceil((scale * LOAD_RATIO) / loadRatioOf(samples));
  }
  return scale;
}

/** The whole study, as it stands and with its `uses` taken out. */
export async function measureKeptStudy(
  scale: number,
): Promise<{ keptSeconds: number; freshSeconds: number; loadRatio: number }> {
  const kept = await runExample({ scale, budget: DEPLOYMENTS, hasUses: true });
  const fresh = await runExample({ scale, budget: DEPLOYMENTS, hasUses: false });
  return { keptSeconds: kept.seconds, freshSeconds: fresh.seconds, loadRatio: loadRatioOf(fresh.samples) };
}

/** One configuration on kept and on fresh hosts in turns, so that a drift of the machine falls on both. */
export async function measureKeptThroughput(scale: number): Promise<{ change: number; noise: number }> {
  // The first pair only makes the hosts that are kept.
  const orders = pairsOf({ buffers_mb: 64, sync: 'on', clients: 4 }, THROUGHPUT_PAIRS.count + 1);
  const { samples } = await withExample({ scale, budget: 1, hasUses: true }, (source) => runInTurn(source, orders));
  const [kept, fresh] = bySide(orders, requireOk(samples)).map((side) => side.slice(1));
  const changes = kept.map(({ metrics }, pair) => Math.log(metrics.tps / fresh[pair].metrics.tps));
  return { change: mean(changes), noise: THROUGHPUT_PAIRS.t * Math.sqrt(unbiasedVariance(changes) / changes.length) };
}

/** Kept, fresh, fresh, kept, and so on. */
function pairsOf(configuration: Configuration, count: number): Order[] {
  let from: string | undefined;
  return Array.from({ length: 2 * count }, (_, index) => {
    const order = { configuration, number: index + 2 };
    if (index % 4 === 1 || index % 4 === 2) return order;
    const keeping = { from };
    from = childId(order.number);
    return { ...order, keeping };
  });
}

/** Those of the orders that keep hosts, and then the others. */
function bySide<Item>(orders: readonly Order[], items: readonly Item[]): Item[][] {
  return [true, false].map((isKept) => items.filter((_, index) => (orders[index]?.keeping !== undefined) === isKept));
}

function loadRatioOf(samples: readonly StoredSample[]): number {
  const seconds = stepSeconds(samples);
  return Number(seconds.get('main.load')) / Number(seconds.get('main.bench'));
}

function requireOk(samples: StoredSample[]): StoredSample[] {
  const failed = samples.find(({ status }) => status !== 'ok');
  if (failed) throw new Error(`A deployment of the example failed: ${failed.failure?.message}`);
  return samples;
}

function runExample(variant: Variant): Promise<{ seconds: number; samples: StoredSample[] }> {
  return withExample(variant, (source, folder) =>
    Rig.use(path.join(folder, 'home'), async (rig, sonde) => {
      const startedAtMs = performance.now();
      await (await sonde.start(source, { id: 'example' })).result();
      const seconds = (performance.now() - startedAtMs) / 1000;
      const store = await openStore(rig);
      return { seconds, samples: requireOk(await store.samples.list('example').finally(() => store.close())) };
    }),
  );
}

function withExample<Result>(
  { scale, budget, hasUses }: Variant,
  use: (source: StudySource, folder: string) => Promise<Result>,
): Promise<Result> {
  return withScratchFolder((folder) => {
    const file = path.join(folder, 'example', 'study.yaml');
    fs.cpSync(EXAMPLE, path.dirname(file), { recursive: true });
    const text = fs
      .readFileSync(file, 'utf8')
      .replace(/^budget: .*/m, `budget: ${budget}`)
      .replace(/verify: (\d+)/, (_, verify) => `verify: ${Math.min(verify, budget - 1)}`)
      .replace(/SCALE: .*/, `SCALE: "${scale}"`)
      .replace(/BENCH_SECONDS: .*/, 'BENCH_SECONDS: "1"');
    fs.writeFileSync(file, hasUses ? text : text.replace(/^ *uses: .*\n/gm, ''));
    return use({ file }, folder);
  });
}
