import fs from 'node:fs';
import path from 'node:path';
import { eventually } from '../support/eventually';
import { temporaryFolder } from '../support/folders';
import { isAlive } from '../support/processes';
import { devProject } from '../support/sonde';

const SECRET = 'a-very-secret-token';
const SCORE = 'echo "score=$((10 * a + b))" >> "$SONDE_METRICS"';
const note = (file, text) => `echo "${text}" >> "$OUT/${file}"`;

let place;
let store;

beforeAll(async () => {
  place = await devProject({}, { env: { TOKEN: SECRET } });
  store = await place.store();
});

/** Starts a study of a and b. Its scripts have a folder $OUT, outside the hosts. */
async function start(id, keys) {
  const out = temporaryFolder();
  const study = {
    ...{ space: { a: [1, 2], b: [1, 2] }, budget: 4, sampler: { batch: 4 }, metrics: ['score'] },
    ...{ telemetry: false, phases: false, retry: { backoff: '1ms' }, env: { OUT: out }, ...keys },
  };
  const handle = await place.startWorkflow('study', { study }, id);
  const file = (name) => path.join(out, name);
  return {
    handle,
    file,
    lines: (name) => (fs.existsSync(file(name)) ? fs.readFileSync(file(name), 'utf8').trim().split('\n') : []),
    ledger: () => store.ledger.list({ studyId: id }),
    samples: () => store.samples.list(id),
  };
}

/** All that is in a history, with its payloads as text. */
function textOf(value) {
  if (ArrayBuffer.isView(value)) return Buffer.from(value).toString();
  return value && typeof value === 'object' ? Object.values(value).map(textOf).join(' ') : String(value);
}

const stepsOf = ({ timeline }) => timeline.map(({ step }) => step).join(' ');

test.concurrent('what a client loaded into a server is kept, and what it measured is undone', async () => {
  const db = [
    {
      id: 'install',
      uses: [],
      run: `mkdir data; echo "token=$TOKEN" >> "$SONDE_OUTPUT"`,
      teardown: note('undone', 'install'),
    },
    {
      id: 'serve',
      uses: [],
      ports: ['PORT'],
      artifacts: ['data/*'],
      service: `${note('services', '$$')}; ${note('ports', '$PORT')}; echo "data=$PWD/data" >> "$SONDE_OUTPUT"; touch "up-$$"; exec sleep 600`,
      ready: { run: 'test -e "up-$(tail -n 1 "$OUT/services" 2>/dev/null)" && kill -0 "$(tail -n 1 "$OUT/services")"' },
    },
    { id: 'check', uses: [], ports: ['PORT'], run: 'true' },
  ];
  const inputs = { data: 'db.serve.data', port: 'db.serve.PORT', token: 'db.install.token' };
  const client = [
    {
      id: 'load',
      uses: ['a'],
      inputs,
      run: 'echo "$a $port ${b-unseen}" >> "$data/rows"',
      teardown: note('undone', 'load $a'),
    },
    {
      id: 'bench',
      measure: true,
      inputs,
      run: `[ "$token" = "$TOKEN" ]; [ "$(cat "$data"/*)" = "$a $port unseen" ]; echo "$b" > "$data/debris"
        sleep 600 & ${note('orphans', '$!')}; ${SCORE}`,
    },
  ];
  const { handle, lines, ledger, samples } = await start('kept', {
    secrets: ['TOKEN'],
    components: { db: { steps: db }, client: { steps: client } },
  });
  expect(await handle.result()).toMatchObject({ counts: { ok: 4 }, leaks: [] });
  const all = await samples();
  expect(all.map(stepsOf)).toEqual([
    'db.install db.serve db.check client.load client.bench',
    'db.serve client.bench',
    'db.serve client.load client.bench',
    'db.serve client.bench',
  ]);
  expect(lines('undone')).toEqual([`load ${all[0].configuration.a}`, `load ${all[2].configuration.a}`, 'install']);
  expect([...lines('services'), ...lines('orphans')].map(isAlive)).toEqual(Array(8).fill(false));
  expect([new Set(lines('ports')).size, await ledger()]).toEqual([1, []]);
  for (const id of ['kept', ...all.map(({ deploymentId }) => deploymentId)]) {
    const { events } = await place.client.workflow.getHandle(id).fetchHistory();
    const text = textOf(events);
    expect([text.includes('storeId'), text.includes(SECRET)]).toEqual([true, false]);
  }
  expect((await store.documents.list(all[3].deploymentId)).size).toBe(0);
  await place.sonde('export', 'kept', '--out', 'kept');
  for (const { number, configuration } of all)
    expect(place.read(`kept/artifacts/${number}/db/data/debris`)).toBe(`${configuration.b}\n`);
});

test.concurrent('two sets of hosts share a batch by its dear step, and the answer is verified on fresh ones', async () => {
  const { handle, lines, samples } = await start('shared', {
    ...{ parallel: 2, budget: 5, goal: { minimize: 'score', verify: 1 } },
    steps: [
      { id: 'install', uses: [], run: 'true' },
      { id: 'load', uses: ['a'], run: note('loads', '$a') },
      { id: 'bench', measure: true, run: SCORE },
    ],
  });
  expect((await handle.result()).recommendation.answer.evidence).toBe('verified');
  expect(lines('loads').slice(0, -1).sort()).toEqual(['1', '2']);
  const verified = (await samples()).at(-1);
  expect([verified.purpose, stepsOf(verified)]).toEqual(['verify', 'main.install main.load main.bench']);
});

test.concurrent('doubt means fresh hosts at no cost to the budget, and a step that left a process is not kept', async () => {
  const { handle, ledger, lines } = await start('doubt', {
    ...{ space: { a: [1], b: [1, 2, 3, 4] }, retry: { attempts: 1 } },
    steps: [
      { id: 'install', uses: [], run: `${note('installs', '$SONDE_HOST')}; touch "$OUT/ticket"` },
      { id: 'daemon', uses: [], run: `sleep 600 & ${note('daemons', '$!')}` },
      // The first measurement spoils the next rollback. The others use up a file that no rollback gives back.
      {
        id: 'bench',
        measure: true,
        run: `rm "$OUT/ticket"; ${SCORE}; if mkdir "$OUT/first"; then rm ../snapshots/%23*; fi`,
      },
    ],
  });
  const { counts, warnings } = await handle.result();
  expect([counts.ok, new Set(lines('installs')).size, await ledger()]).toEqual([4, 4, []]);
  expect(lines('daemons').map(isAlive)).toEqual(Array(6).fill(false));
  expect(warnings.filter(({ kind }) => kind === 'not-kept').map(({ message }) => message)).toEqual([
    expect.stringMatching(/^main.daemon left processes running/),
    expect.stringMatching(/^3 deployments failed on kept hosts, .* rolling back the kept hosts: /),
  ]);
});

test.concurrent('a step that reads a dimension outside its uses fails, and is told why', async () => {
  const steps = [
    { id: 'load', uses: ['a'], run: 'name=b; eval "echo \\$$name"' },
    { id: 'bench', measure: true, run: SCORE },
  ];
  const { handle, ledger } = await start('wrong', { steps, budget: 1, retry: { attempts: 1 } });
  await expect(handle.result()).rejects.toMatchObject({
    cause: { message: expect.stringContaining('since "b" is not in its "uses"') },
  });
  expect(await ledger()).toEqual([]);
});

describe('idle hosts', () => {
  /** The two values of a get a set of hosts each. That of a=1 soon stands idle, while a=2 waits for `$OUT/open`. */
  async function startIdle(id, keys = {}) {
    const wait = 'if [ $a = 2 ]; then touch "$OUT/waiting"; until [ -e "$OUT/open" ]; do sleep 0.05; done; fi';
    const steps = [
      { id: 'load', uses: ['a'], run: 'echo "$PWD" > "$OUT/folder-$a"' },
      { id: 'bench', measure: true, run: `${wait}; ${SCORE}` },
    ];
    const study = await start(id, { parallel: 2, steps, ...keys });
    await eventually(async () => (await study.handle.query('status')).spent.deployments === 2);
    await eventually(() => fs.existsSync(study.file('waiting')));
    const isUp = (a) => fs.existsSync(study.lines(`folder-${a}`)[0]);
    expect([isUp(1), isUp(2), (await study.ledger()).length]).toEqual([true, true, 2]);
    return { ...study, isUp, open: () => fs.writeFileSync(study.file('open'), '') };
  }
  const cleanup = async () => (await place.startWorkflow('cleanup', {})).result();

  test('outlast a cleanup, are released on a pause, and count toward the cost', async () => {
    const { handle, isUp, open, ledger, samples } = await startIdle('paused', { cost: '3600' });
    const idleSinceMs = Date.now();
    await cleanup();
    expect(isUp(1)).toBe(true);
    const idleSeconds = (Date.now() - idleSinceMs) / 1000;
    await handle.executeUpdate('pause');
    await eventually(() => !isUp(1));
    open();
    await eventually(async () => (await ledger()).length === 0);
    await handle.executeUpdate('resume');
    const { counts, spent } = await handle.result();
    const deployedSeconds = (await samples()).reduce((total, sample) => total + sample.deployedSeconds, 0);
    expect([counts.ok, await ledger()]).toEqual([4, []]);
    expect(spent - deployedSeconds).toBeGreaterThan(idleSeconds / 2);
  });

  test('are released on a cancel', async () => {
    const { handle, isUp, ledger } = await startIdle('cancelled');
    await handle.cancel();
    await expect(handle.result()).rejects.toBeDefined();
    expect([isUp(1), isUp(2), await ledger()]).toEqual([false, false, []]);
  });

  test('are released at the end, after a deployment was terminated', async () => {
    const { handle, isUp, open, ledger } = await startIdle('orphaned');
    const { deploymentId } = await eventually(async () => {
      const ended = (await store.samples.list('orphaned')).map((sample) => sample.deploymentId);
      return (await ledger()).find((entry) => !ended.includes(entry.deploymentId));
    });
    await place.client.workflow.getHandle(deploymentId).terminate();
    await eventually(async () => (await store.samples.list('orphaned')).length === 3);
    open();
    expect(await handle.result()).toMatchObject({ counts: { ok: 3, failed: 1 }, leaks: [] });
    expect([isUp(1), isUp(2), await ledger()]).toEqual([false, false, []]);
  });

  test('of a terminated study are left to cleanup', async () => {
    const { handle, isUp, ledger } = await startIdle('terminated');
    await handle.terminate();
    await eventually(async () => (await ledger()).length === 1);
    expect((await cleanup()).leaks).toEqual([]);
    expect([isUp(1), isUp(2), await ledger()]).toEqual([false, false, []]);
  });
});
