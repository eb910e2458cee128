import fs from 'node:fs';
import path from 'node:path';
import { rootCause } from '../../shared/contracts/root-cause';
import { deployer, isAlive, QUICK_RETRY as retry } from '../support/deployments';
import { devProject, eventually, ROOT } from '../support/sonde';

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

const measured = (run, more = {}) => ({ id: 'bench', measure: true, retry, run, ...more });
const failureOf = (handle) => handle.result().then(() => undefined, rootCause);
const waitFor = (condition) => `until ${condition}; do sleep 0.05; done`;
const SERVICE = 'echo $$ >> "$OUT/service"; touch up; exec sleep 600';
const service = (more = {}) => ({
  id: 'serve',
  service: `rm -f up; ${SERVICE}`,
  ready: { run: 'test -e up' },
  ...more,
});

describe('the graph', () => {
  test.concurrent('independent steps run at once, and outputs arrive one line each, in replica order', async () => {
    const meet = `touch "$OUT/$SONDE_REPLICA"; ${waitFor('[ -e "$OUT/1" -a -e "$OUT/2" -a -e "$OUT/3" ]')}`;
    const join = {
      id: 'join',
      inputs: { url: 'master.init.url' },
      run: `${meet}; echo "v=$url/$SONDE_REPLICA" >> "$SONDE_OUTPUT"`,
    };
    const init = { id: 'init', run: 'echo "url=a=b" >> "$SONDE_OUTPUT"' };
    const components = {
      master: { steps: [init, measured('echo "$all" > "$OUT/all"', { inputs: { all: 'worker.join.v' } })] },
      worker: { replicas: 'n', steps: [join] },
    };
    const three = await deploy({ space: { n: [0, 3] }, components }, { n: 3 });
    expect(three.lines('all')).toEqual(['a=b/1', 'a=b/2', 'a=b/3']);
    expect(three.attempts).toEqual({
      'master.init': 1,
      'master.bench': 1,
      'worker[1].join': 1,
      'worker[2].join': 1,
      'worker[3].join': 1,
    });

    const none = await deploy({ space: { n: [0, 3] }, components }, { n: 0 });
    expect([none.status, none.read('all')]).toEqual(['ok', '\n']);
  });

  test.concurrent('a hostile value reaches a script, an input and a teardown as the same characters', async () => {
    const value = `$(touch x); 'a' "b" \`touch x\` \\ * é`;
    const steps = [
      { id: 'say', run: 'printf "said=%s\\n" "$v" >> "$SONDE_OUTPUT"', teardown: 'printf "%s\\n" "$v" >> "$OUT/seen"' },
      measured('printf "%s\\n" "$v" "$said" >> "$OUT/seen"; test ! -e x', { inputs: { said: 'say.said' } }),
    ];
    const { status, lines } = await deploy({ space: { v: [value] }, steps }, { v: value });
    expect([status, lines('seen')]).toEqual(['ok', [value, value, value]]);
  });

  test.concurrent('an output that turns out missing fails the step that needs it, naming both', async () => {
    const steps = [
      { id: 'say', run: 'printf "uri=1" >> "$SONDE_OUTPUT"' },
      measured('true', { inputs: { url: 'say.url' } }),
    ];
    const { status, failure } = await deploy({ steps });
    expect(status).toBe('failed');
    expect(failure.message).toMatch(
      /bench needs the output "url", which \w+\.say did not write\. Did you mean "uri"\?$/,
    );
  });

  test.concurrent.each([
    ['no input', undefined, 'The input must be'],
    [
      'an unknown value',
      { study: { space: { n: [1] }, budget: 1, run: 'true' }, configuration: { n: 2 } },
      'is never 2',
    ],
    [
      'a missing secret',
      { study: { space: { n: [1] }, budget: 1, run: 'true', secrets: ['UNSET'] }, configuration: { n: 1 } },
      'UNSET is not set',
    ],
  ])('%s fails at once as BadInput, and stores nothing', async (_, input, message) => {
    const handle = await place.startWorkflow('deployment', input);
    expect(await failureOf(handle)).toMatchObject({ type: 'BadInput', message: expect.stringContaining(message) });
    expect(await store.runs.get(handle.workflowId)).toBeUndefined();
  });

  test.concurrent('the cluster example counts its primes despite its injected failures', async () => {
    const input = { file: path.join(ROOT, 'examples/cluster/study.yaml'), configuration: { workers: 2, tasks: 4 } };
    const result = await (await place.startWorkflow('deployment', input)).result();
    expect(result).toMatchObject({ status: 'ok', leaks: [] });
    expect(result.metrics.job_s).toBeLessThan(result.metrics.wall_s);
  });
});

describe('a failing step', () => {
  test.concurrent('that writes half a file and exits 75 twice sees the files as they were, and alone runs again', async () => {
    const flaky =
      'cat kept data >> "$OUT/seen"; ls >> "$OUT/seen"; echo half >> data; rm kept; touch debris; [ $SONDE_ATTEMPT = 3 ] || exit 75';
    const steps = [
      { id: 'init', run: 'echo whole > data; echo kept > kept' },
      measured(flaky, { retry: { ...retry, attempts: 1 } }),
    ];
    const { id, status, attempts, lines } = await deploy({ steps });
    expect([status, Object.values(attempts)]).toEqual(['ok', [1, 3]]);
    expect(lines('seen')).toEqual(Array(3).fill(['kept', 'whole', 'data', 'kept']).flat());
    const samples = await store.samples.list(id);
    expect(samples.map(({ timeline }) => timeline.map(({ outcome, restored }) => `${outcome} ${restored}`))).toEqual([
      ['ok false', 'failed false', 'failed true', 'ok true'],
    ]);
  });

  test.concurrent('finds its own debris when snapshots are off', async () => {
    const components = { app: { snapshot: false, steps: [measured('echo x >> data; [ $(wc -l < data) = 2 ]')] } };
    expect(await deploy({ components })).toMatchObject({ status: 'ok', attempts: { 'app.bench': 2 } });
  });

  test.concurrent('fails after three attempts with its name, its status and the end of stderr', async () => {
    const { status, attempts, failure, metrics } = await deploy({ steps: [measured('echo out; no-such-command')] });
    expect([status, Object.values(attempts), metrics]).toEqual(['failed', [3], {}]);
    expect(failure).toEqual({
      step: expect.stringMatching(/bench$/),
      exitStatus: 127,
      message: expect.stringMatching(/after 3 attempts:\n.*no-such-command.*not found$/),
    });
  });

  test.concurrent('has errors and transient failures counted apart', async () => {
    const step = measured('exit $((SONDE_ATTEMPT == 2 ? 1 : 75))', {
      retry: { ...retry, attempts: 2, transient_attempts: 3 },
    });
    const { status, attempts, failure } = await deploy({ steps: [step] });
    expect([status, Object.values(attempts), failure.isTransient]).toEqual(['failed', [4], true]);
  });

  test.concurrent('is not blamed for a full disk', async () => {
    const run = '[ $SONDE_ATTEMPT = 2 ] || { echo "cp: No space left on device" >&2; exit 1; }';
    expect((await deploy({ steps: [measured(run, { retry: { attempts: 1 } })] })).status).toBe('ok');
  });

  test.concurrent('that exits 78 is infeasible, is not retried, and stops the other steps', async () => {
    const components = {
      app: { steps: [measured(`${waitFor('[ -s "$OUT/pid" ]')}; exit 78`)] },
      other: {
        steps: [
          { id: 'hang', run: 'echo $$ > "$OUT/pid"; exec sleep 600' },
          { id: 'never', run: 'true' },
        ],
      },
    };
    const { status, attempts, read } = await deploy({ components });
    expect([status, attempts, isAlive(read('pid'))]).toEqual([
      'infeasible',
      { 'app.bench': 1, 'other.hang': 1 },
      false,
    ]);
  });

  test.concurrent('that is measured and hangs with a grandchild ends whole, as a timeout', async () => {
    const step = measured('(sleep 600 & echo $! > "$OUT/pid"; wait) & wait', { timeout: '2s' });
    const { id, status, read } = await deploy({ steps: [step] });
    expect([status, isAlive(read('pid'))]).toEqual(['timeout', false]);
    expect(await store.samples.list(id)).toMatchObject([{ timeoutSeconds: 2, metrics: {} }]);
  });

  test.concurrent('that is not measured is retried after its timeout', async () => {
    const slow = { id: 'slow', retry, timeout: '2s', run: '[ $SONDE_ATTEMPT != 1 ] || sleep 600' };
    expect((await deploy({ steps: [slow, measured('true')] })).status).toBe('ok');
  });
});

describe('a service', () => {
  test.concurrent('that dies before it is ready fails at once, even while its probe hangs', async () => {
    const dying = {
      id: 'serve',
      service: 'echo no licence >&2; exit 3',
      ready: { run: 'sleep 600', timeout: '1h' },
      retry: { attempts: 1 },
    };
    const { status, failure } = await deploy({ steps: [dying, measured('true')] });
    expect([status, failure.exitStatus]).toEqual(['failed', 3]);
    expect(failure.message).toContain('before it was ready:\nno licence');
  });

  test.concurrent('that is never ready fails at its timeout', async () => {
    const deaf = service({ ports: ['PORT'], ready: { port: 'PORT', timeout: '300ms' }, retry: { attempts: 1 } });
    expect((await deploy({ steps: [deaf, measured('true')] })).failure.message).toContain('was not ready within 0.3 s');
  });

  test.concurrent('is stopped for a restore and started again on the same port', async () => {
    const listen = `require('net').createServer().listen(process.env.PORT, '127.0.0.1')`;
    const server = {
      id: 'serve',
      ports: ['PORT'],
      service: `echo $$ $PORT >> "$OUT/service"; exec node -e "${listen}"`,
      ready: { port: 'PORT' },
    };
    const { status, attempts, lines } = await deploy({
      steps: [server, measured(': > /dev/tcp/127.0.0.1/$PORT; [ $SONDE_ATTEMPT = 2 ]')],
    });
    const [[firstPid, firstPort], [secondPid, secondPort]] = lines('service').map((line) => line.split(' '));
    expect([status, Object.values(attempts), secondPort]).toEqual(['ok', [1, 2], firstPort]);
    expect([firstPid === secondPid, isAlive(firstPid), isAlive(secondPid)]).toEqual([false, false, false]);
  });

  test.concurrent('that another replica uses is not restored under it: everything is deployed again', async () => {
    const components = {
      master: { steps: [service(), measured('[ $SONDE_ATTEMPT = 2 ]', { needs: ['worker.join'] })] },
      worker: { steps: [{ id: 'join', needs: ['master.serve'], run: 'echo $SONDE_HOST >> "$OUT/hosts"' }] },
    };
    const { status, attempts, lines } = await deploy({ components });
    expect([status, attempts]).toEqual(['ok', { 'master.serve': 2, 'worker.join': 2, 'master.bench': 2 }]);
    expect(new Set(lines('hosts')).size).toBe(2);
    expect(lines('hosts')[0]).toMatch(/^[a-z][a-z0-9-]{0,61}[a-z0-9]$/);
  });

  const KILL_SERVICE = `pid=$(tail -n 1 "$OUT/service"); kill -9 $pid; ${waitFor('! kill -0 $pid 2> /dev/null')}; sleep 0.2`;

  test.concurrent("of another replica that dies during the measurement voids that measurement's numbers", async () => {
    const run = `[ $SONDE_ATTEMPT != 1 ] || { ${KILL_SERVICE}; }; echo v=$SONDE_ATTEMPT >> "$SONDE_METRICS"`;
    const components = { db: { steps: [service()] }, app: { steps: [measured(run, { needs: ['db.serve'] })] } };
    expect(await deploy({ metrics: { v: {} }, components })).toMatchObject({ status: 'ok', metrics: { v: 2 } });
  });

  test.concurrent('that is always found dead fails the deployment after three more launches', async () => {
    const { status, failure, lines, has } = await deploy({
      steps: [service(), { id: 'kill', run: KILL_SERVICE }, measured('touch "$OUT/ran"')],
    });
    expect([status, failure.exitStatus, lines('service').length, has('ran')]).toEqual(['failed', 137, 4, false]);
    expect(failure.step).toMatch(/serve$/);
  });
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
      stuck: scripted('book', 'sleep 600', 'test -e "$BOOK.mended"'),
    };
    const components = {
      a: { host: 'halfMade', steps: [measured('true')] },
      b: { host: 'stuck', steps: [{ id: 'rest', run: 'true' }] },
    };
    const { id, handle } = await start({ hosts, components });
    expect((await failureOf(handle)).type).toBe('HostRefused');
    expect(
      place
        .read('book')
        .match(/(?<=^destroy .*-)[ab](?=-)/gm)
        .sort(),
    ).toEqual(['a', 'b', 'b', 'b']);

    const cleanUp = async () => (await place.startWorkflow('cleanup', { deploymentId: id })).result();
    const stuck = [{ resource: expect.stringMatching(/^host b /) }];
    expect(await cleanUp()).toMatchObject({ destroyed: [], leaks: stuck });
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
