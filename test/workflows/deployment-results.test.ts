import fs from 'node:fs';
import path from 'node:path';
import { deployer, failureOf, measured, SERVICE, service, waitFor } from '../support/deployments';
import { eventually } from '../support/eventually';
import { isAlive } from '../support/processes';
import { devProject } from '../support/sonde';

const SECRET = 'c0rrect-h0rse-battery';

let place;
let store;
let start;
let deploy;

beforeAll(async () => {
  place = await devProject({}, { env: { TOKEN: SECRET } });
  store = await place.store();
  ({ start, deploy } = deployer(place));
});

describe('a measurement', () => {
  test.concurrent('keeps every repeat and gives the median, and a retry repeats its warm-up', async () => {
    const run =
      'echo $SONDE_REPEAT >> "$OUT/runs"; echo x >> count; [ $SONDE_ATTEMPT$SONDE_REPEAT != 12 ]; test ! -s "$SONDE_METRICS"; echo "v=$(( $(wc -l < count) ** 2 ))" >> "$SONDE_METRICS"; echo "tps = 7.5"';
    const metrics = { v: {}, tps: { regex: 'tps = ([0-9.]+)' } };
    const result = await deploy({ warmup: 1, repeats: 3, metrics, steps: [measured(run)] });
    expect(result.lines('runs').join('')).toBe('0120123');
    expect(result.metrics).toEqual({ v: 9, tps: 7.5, wall_s: expect.any(Number) });
    expect((await store.samples.list(result.id))[0].repeats.v).toEqual([4, 9, 16]);
  });

  test.concurrent.each([
    ['echo v=nan >> "$SONDE_METRICS"', '"v=nan"'],
    ['echo v=-1 >> "$SONDE_METRICS"', '"v=-1"'],
    ['true', 'gave no value of v'],
  ])('fails without a retry on %s', async (run, quoted) => {
    const { status, attempts, failure } = await deploy({ metrics: { v: { min: 0 } }, steps: [measured(run)] });
    expect([status, Object.values(attempts)]).toEqual(['failed', [1]]);
    expect(failure.message).toContain(quoted);
  });

  test.concurrent('leaves a trace for each replica and repeat, but only if it finishes', async () => {
    const study = (run) => ({
      repeats: 2,
      telemetry: { interval: '100ms' },
      components: { app: { steps: [measured(run)] }, idle: { steps: [{ id: 'rest', run: 'true' }] } },
    });
    const [finished, broken] = await Promise.all([
      deploy(study('sleep 1.5')),
      deploy(study('sleep 1.5; [ $SONDE_REPEAT = 1 ] || exit 78')),
    ]);
    const traces = await store.traces.list(finished.id);
    expect(traces.map(({ replica, repeat }) => `${replica} ${repeat}`).sort()).toEqual([
      'app 1',
      'app 2',
      'idle 1',
      'idle 2',
    ]);
    expect(await store.traces.list(broken.id)).toEqual([]);
  });
});

describe('output', () => {
  test.concurrent('of 50 MB is capped and says so, is still searched, and stays out of history', async () => {
    const run = 'echo "tps = 42"; head -c 50000000 /dev/zero | tr "\\0" x | fold -w 999; echo the end';
    const { id, handle, metrics } = await deploy({
      metrics: { tps: { regex: 'tps = (\\d+)' } },
      steps: [measured(run)],
    });
    const [{ text }] = await store.logs.list(id);
    expect([metrics.tps, text.length < 300_000]).toEqual([42, true]);
    expect(text).toMatch(/^tps = 42\n.*this log is capped.*the end\n$/s);
    expect(JSON.stringify(await handle.fetchHistory()).length).toBeLessThan(100_000);
  });

  test.concurrent('never carries a secret into history, the store or a log, while steps still pass it on', async () => {
    const steps = [
      {
        id: 'say',
        run: 'printf %s "${TOKEN:0:9}"; sleep 0.6; echo "${TOKEN:9}"; echo "url=db://$TOKEN@x" >> "$SONDE_OUTPUT"',
        teardown: 'echo "$TOKEN" | tee "$OUT/undone"',
      },
      service({ service: `echo "serving $TOKEN"; ${SERVICE}` }),
      measured('echo "$url" | tee "$OUT/url" >&2; exit 78', { inputs: { url: 'say.url' } }),
    ];
    const { id, handle, failure, read } = await deploy({ secrets: ['TOKEN'], steps });
    expect([read('url'), read('undone')]).toEqual([`db://${SECRET}@x\n`, `${SECRET}\n`]);
    expect(failure.message).toContain('db://***@x');
    expect((await store.logs.list(id)).map(({ text }) => text.split('\n')[0])).toEqual([
      '***',
      'serving ***',
      'db://***@x',
      '***',
    ]);

    const history = JSON.stringify(await handle.fetchHistory());
    const payloads = [...history.matchAll(/"data":"([^"]*)"/g)].map(([, data]) =>
      Buffer.from(data, 'base64').toString(),
    );
    expect(payloads.join()).toContain('db://***@x');
    const files = ['store.db', 'store.db-wal'].map((name) => fs.readFileSync(path.join(place.home, name), 'latin1'));
    expect(
      [history, ...payloads, ...files, place.dev.stderr].filter((text) => text.includes(SECRET.slice(0, 9))),
    ).toHaveLength(0);
  });
});

describe('teardown', () => {
  const undone = (id, more = '') => ({ id, run: 'true', teardown: `echo ${id} >> "$OUT/undone"; ${more}` });
  const hanging = measured('echo $$ $PWD > "$OUT/pid"; exec sleep 600', {
    teardown: 'kill -0 $(cut -d" " -f1 "$OUT/pid") 2> /dev/null || echo bench >> "$OUT/undone"',
  });
  const expectNothingLeft = async ({ id, read }) => {
    const [, pid, folder] = read('pid').match(/^(\d+) (.*)/);
    expect([isAlive(pid), fs.existsSync(folder), await store.ledger.list({ deploymentId: id })]).toEqual([
      false,
      false,
      [],
    ]);
    expect(await store.samples.list(id)).toEqual([]);
  };

  test.concurrent('runs in reverse, tries every part though one always fails, and lists that leak', async () => {
    const halfMade = measured('exit 78', { teardown: 'echo bench >> "$OUT/undone"' });
    const { id, leaks, lines } = await deploy({
      steps: [undone('first'), undone('stuck', 'echo busy >&2; exit 1'), halfMade],
    });
    expect(lines('undone')).toEqual(['bench', 'stuck', 'stuck', 'stuck', 'first']);
    expect(leaks).toEqual([
      {
        deploymentId: id,
        resource: expect.stringMatching(/^teardown \w+\.stuck/),
        reason: expect.stringContaining('busy'),
      },
    ]);

    const cleaned = await (await place.startWorkflow('cleanup', { deploymentId: id })).result();
    expect(cleaned.leaks).toMatchObject([{ resource: leaks[0].resource, reason: expect.stringContaining('by hand') }]);
    expect(await store.ledger.list({ deploymentId: id })).toEqual([]);
  });

  test.concurrent('follows a cancel once the running step has stopped, and no sample is recorded', async () => {
    const running = await start({ steps: [undone('first'), hanging] });
    await eventually(() => running.read('pid'));
    await running.handle.cancel();
    expect((await failureOf(running.handle)).name).toBe('CancelledFailure');
    expect(running.lines('undone')).toEqual(['bench', 'first']);
    await expectNothingLeft(running);
    expect((await store.runs.get(running.id)).state).toBe('cancelled');
  });

  test.concurrent('is left to cleanup by a terminate, and cleanup leaves a running deployment alone', async () => {
    const running = await start({ steps: [undone('first'), hanging] });
    const cleanUp = async () => (await place.startWorkflow('cleanup', { deploymentId: running.id })).result();
    await eventually(() => running.read('pid'));
    expect(await cleanUp()).toEqual({ destroyed: [], leaks: [] });
    await running.handle.terminate();
    expect((await cleanUp()).destroyed).toHaveLength(3);
    expect(running.lines('undone')).toEqual(['bench', 'first']);
    await expectNothingLeft(running);
  });

  /** Hosts that are only a line in a ledger of their own, which their scripts keep. */
  const scripted = (name, create, destroy = 'true') => {
    const note = (event) => `echo "${event} $SONDE_HOST" >> "$BOOK"`;
    const scripts = { create: `${note('create')}; ${create}`, exec: 'sh', destroy: `${note('destroy')}; ${destroy}` };
    return { kind: 'script', ...scripts, env: { BOOK: path.join(place.folder, name) } };
  };

  test.concurrent('of a host that is cancelled while being created starts after the creation has stopped', async () => {
    const create = `trap 'sleep 0.5; echo stopped >> "$BOOK"; exit 1' TERM; echo creating >> "$BOOK"; sleep 600 & wait`;
    const { id, handle } = await start({ hosts: { default: scripted('slow', create) }, run: 'true' });
    await eventually(() => place.has('slow') && place.read('slow').includes('creating'));
    await handle.cancel();
    expect((await failureOf(handle)).name).toBe('CancelledFailure');
    expect(place.read('slow').match(/^\w+/gm)).toEqual(['create', 'creating', 'stopped', 'destroy']);
    expect(await store.ledger.list({ deploymentId: id })).toEqual([]);
  });

  test.concurrent('destroys a host whose creation failed half-way, and keeps one that resists for cleanup', async () => {
    const hosts = {
      halfMade: scripted('book', `${waitFor('grep -q "create .*-b-" "$BOOK"')}; exit 1`),
      stuck: scripted('book', 'sleep 600', 'echo "denied: $TOKEN" >&2; test -e "$BOOK.mended"'),
    };
    const components = {
      a: { host: 'halfMade', steps: [measured('true')] },
      b: { host: 'stuck', steps: [{ id: 'rest', run: 'true' }] },
    };
    const { id, handle } = await start({ hosts, components, secrets: ['TOKEN'] });
    expect((await failureOf(handle)).type).toBe('HostRefused');
    expect(
      place
        .read('book')
        .match(/(?<=^destroy .*-)[ab](?=-)/gm)
        .sort(),
    ).toEqual(['a', 'b', 'b', 'b']);

    const cleanUp = async () => (await place.startWorkflow('cleanup', { deploymentId: id })).result();
    const stuck = [{ resource: expect.stringMatching(/^host b /) }];
    const first = await cleanUp();
    expect(first).toMatchObject({ destroyed: [], leaks: stuck });
    expect(first.leaks[0].reason).toContain('denied: ***');
    place.write('book.mended', '');
    expect(await cleanUp()).toMatchObject({ destroyed: stuck, leaks: [] });
  });

  test.concurrent('comes before the failure of a deployment whose host is refused', async () => {
    const components = {
      app: { steps: [measured('true')] },
      bad: { host: 'huge', steps: [{ id: 'a', run: 'true' }] },
    };
    const { id, handle } = await start({ hosts: { huge: { kind: 'local', cpus: 100_000 } }, components });
    expect((await failureOf(handle)).type).toBe('HostRefused');
    expect([await store.ledger.list({ deploymentId: id }), await store.samples.list(id)]).toEqual([[], []]);
  });

  test.concurrent('is followed by a new launch when a host is lost', async () => {
    const vanish = { id: 'vanish', run: 'echo $PWD > "$OUT/folder"; [ $SONDE_ATTEMPT != 1 ] || sleep 3' };
    const running = await start({ steps: [vanish, measured('true')] });
    fs.rmSync(path.dirname((await eventually(() => running.read('folder'))).trim()), { recursive: true });
    const { status, attempts } = await running.handle.result();
    expect([status, Object.values(attempts)]).toEqual(['ok', [2, 1]]);
  });
});
