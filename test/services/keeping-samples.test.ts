import { symlinkSync } from 'node:fs';
import path from 'node:path';
import type { StudyResult } from '../../shared/contracts/study';
import { failureOf } from '../support/deployments';
import { gatedStudy } from '../support/gate';
import { devProject } from '../support/sonde';
import { quickStudy } from '../support/studies';

/** Prints `score` as wrk would, with a unit that varies, and writes `twice` to a JSON file. */
const BENCH = `# Measures.
echo "took $((10 * a + b))000us"
echo "{\\"runs\\": [{\\"twice\\": $((2 * a))}]}" > out.json
`;
const STUDY = quickStudy({
  budget: 2,
  telemetry: false,
  run: '. "$SONDE_SOURCE/bench.sh"',
  metrics: { score: { regex: 'took (\\S+)', unit: 'ms' }, twice: { json: 'runs[0].twice', file: 'out.json' } },
});

let place: Awaited<ReturnType<typeof devProject>>;

beforeAll(async () => {
  place = await devProject({ 'studies/v.json': '{"v": 1}' }, { flags: ['--studies', 'studies'] });
  place.write('outside.csv', 'a,b,score,twice\n1,1,11,2\n');
});

async function run(...args: string[]): Promise<StudyResult> {
  const { status, stdout, stderr } = await place.sonde('run', ...args, '--json', '--out', 'out');
  expect({ status, stderr }).toMatchObject({ status: 0 });
  return JSON.parse(stdout);
}

test('a study goes on through edits, and keeps every sample that it may', async () => {
  const file = 'studies/edits/study.json';
  place.write(file, STUDY);
  place.write('studies/edits/bench.sh', BENCH);
  await run(file, '--no-worker');

  place.write('studies/edits/bench.sh', BENCH.replace('Measures', 'Another comment'));
  const second = await run(file, '--no-worker', '--more', '1');
  expect(second).toMatchObject({ counts: { ok: 3 }, reused: 0 });

  place.write('studies/edits/bench.sh', `${BENCH}: "$c"\n`);
  place.write('studies/edits/old.csv', 'a;b;score (s);twice\r\n9;1;0,091;18\r\n8;1;0,081;16\r\n');
  const wider = ['--set', 'space.c=[0, 1]', '--set', 'space.a=[1, 2, 3, 9]'];
  const refusal = await place.sonde('plan', file, ...wider, '--set', `reuse=${second.id}`);
  const entry = `{from: "${second.id}", assume: {c: 0}, changed: ok}`;
  expect(refusal).toMatchObject({ status: 2, stderr: expect.stringContaining(entry) });

  const reuse = `reuse=[${entry}, {from: old.csv, assume: {c: 1}}]`;
  const third = await run(file, ...wider, '--set', reuse, '--set', 'budget=1');
  expect(third).toMatchObject({ counts: { ok: 1 }, reused: 4 });
  const rows = place
    .read('out/samples.csv')
    .trim()
    .split(/\r?\n/)
    .slice(1)
    .map((row) => row.split(',').map(Number));
  expect(rows.map(([a, b, , score, twice]) => [score - 10 * a - b, twice / a])).toEqual(Array(5).fill([0, 2]));
  expect(new Set(rows.map((row) => String(row.slice(0, 3)))).size).toBe(5);
  expect(rows.slice(0, 4).map(([, , c]) => c)).toEqual([0, 0, 0, 1]);
});

test('a file that the run did not write, or that lies outside its folder, gives no metric', async () => {
  const run = `[ "$SONDE_REPEAT" = 1 ] || exit 0
case $a in
  1) echo '{"v": 1}' > out.json ;;
  2) ln -s "$SONDE_SOURCE/v.json" out.json ;;
  3) mkfifo out.json ;;
esac`;
  const metrics = { v: { json: 'v', file: 'out.json' } };
  place.write('studies/files.json', { ...STUDY, space: { a: [1, 2, 3] }, budget: 3, repeats: 2, run, metrics });
  await failureOf(await place.startWorkflow('study', { file: 'files.json' }, 'files'));
  const samples = await (await place.store()).samples.list('files');
  expect(Object.fromEntries(samples.map(({ configuration, failure }) => [configuration.a, failure?.message]))).toEqual({
    1: expect.stringContaining('out.json is left from before this run'),
    2: expect.stringContaining("out.json is a link that leads outside the replica's folder"),
    3: expect.stringContaining('out.json does not exist'),
  });
});

test('a worker with --studies reads no table outside that folder, takes no override, and stores nothing of either', async () => {
  const study = { ...STUDY, run: 'true' };
  place.write('studies/plain.json', study);
  place.write('studies/up.json', { ...study, reuse: '../outside.csv' });
  place.write('studies/link.json', { ...study, reuse: 'link.csv' });
  symlinkSync(path.join(place.folder, 'outside.csv'), path.join(place.folder, 'studies/link.csv'));
  const refusals: [object, string][] = [
    [{ file: 'up.json' }, 'only files inside its --studies folder, and "../outside.csv"'],
    [{ file: 'link.json' }, 'only files inside its --studies folder, and "link.csv"'],
    [{ file: 'plain.json', set: ['run=echo'] }, 'Leave out --set'],
    [{ file: 'plain.json', more: { from: 'none', deployments: 1 } }, 'holds no study "none"'],
    [{ file: 'plain.json', more: 5 }, 'more: must be'],
  ];
  for (const [input, words] of refusals) {
    const handle = await place.startWorkflow('study', input);
    expect((await failureOf(handle)).message).toContain(words);
    expect(await (await place.store()).runs.get(handle.workflowId)).toBeUndefined();
  }
});

test('an unfinished study is picked up after a comment in its script has changed', async () => {
  const { study, waiting, open } = gatedStudy({ budget: 1, telemetry: false });
  const file = place.write('studies/gated.json', study);
  const first = place.start(['run', file, '--no-worker']);
  await waiting();
  const [, id] = await first.said(/Study (\S+)/);
  await first.kill();

  place.write('studies/gated.json', { ...study, run: `# Waits.\n${study.run}` });
  const second = place.start(['run', file, '--no-worker']);
  const [line] = await second.said(/(Picking up the unfinished study|Study) \S+\n/);
  open();
  expect([line, (await second.done).status]).toEqual([`Picking up the unfinished study ${id}\n`, 0]);
});
