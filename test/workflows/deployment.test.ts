import path from 'node:path';
import { deployer, failureOf, measured, QUICK_RETRY as retry, service, waitFor } from '../support/deployments';
import { isAlive } from '../support/processes';
import { devProject, ROOT } from '../support/sonde';

let place;
let store;
let deploy;

beforeAll(async () => {
  place = await devProject();
  store = await place.store();
  ({ deploy } = deployer(place));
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

  test.concurrent.each([
    ['ok', 0],
    ['infeasible', 78],
  ])('outputs stay out of history, and leave the store when a deployment ends %s', async (ending, exitStatus) => {
    const steps = [
      { id: 'say', run: 'echo "v=made-$((6 * 7))" >> "$SONDE_OUTPUT"' },
      measured(`echo "$v" > "$OUT/v"; exit ${exitStatus}`, { inputs: { v: 'say.v' }, teardown: 'true' }),
    ];
    const { id, handle, status, lines } = await deploy({ steps });
    expect([status, lines('v')]).toEqual([ending, ['made-42']]);
    const history = JSON.stringify(await handle.fetchHistory());
    const payloads = [...history.matchAll(/"data":"([^"]*)"/g)].map(([, data]) => Buffer.from(data, 'base64')).join();
    expect(payloads).toContain('SONDE_OUTPUT');
    const stored = [[...(await store.documents.list(id))], await store.ledger.list({ deploymentId: id })];
    expect(history + payloads + JSON.stringify([stored, await store.samples.list(id)])).not.toContain('made-42');
  });

  test.concurrent('no form of a placeholder in a script is replaced by a value', async () => {
    const text = '$n ${n} {n} {{n}} ${{ n }} %n%';
    const steps = [measured(`echo '${text}' >> "$OUT/seen"`, { teardown: `echo '${text}' >> "$OUT/seen"` })];
    expect((await deploy({ steps })).lines('seen')).toEqual([text, text]);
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
