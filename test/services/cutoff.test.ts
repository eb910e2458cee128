import { eventually } from '../support/eventually';
import { devProject } from '../support/sonde';
import { startSshd } from './hosts/support/sshd';

let place;
let sshd;

beforeAll(async () => {
  [place, sshd] = await Promise.all([devProject(), startSshd()]);
});

afterAll(() => sshd.stop());

const COMMON = { telemetry: false, phases: false };
const samplesOf = async (id) => (await place.store()).samples.list(id);

test('a run that cannot win is stopped, and its bound and artifacts last through --more', async () => {
  place.write('local.json', {
    ...COMMON,
    space: { pause: [0, 600, 700] },
    include: [{ pause: 0 }],
    goal: { minimize: 'wall_s', cutoff: 3 },
    budget: 2,
    // The loser starts before there is a best.
    parallel: 2,
    steps: [{ id: 'bench', artifacts: ['note'], run: 'echo "$pause" > note; sleep "$pause"' }],
  });
  const run = (...flags) => place.sonde('run', 'local.json', '--no-worker', '--out', 'out', ...flags);
  expect(await run()).toMatchObject({ status: 0, stderr: expect.stringMatching(/cutoff: wall_s is at least \d/) });
  expect(await run('--more', '1')).toMatchObject({ status: 0, stdout: expect.stringContaining('(1 ok, 2 cutoff)') });

  const result = JSON.parse(place.read('out/result.json'));
  expect(result.recommendation.answer.configuration).toEqual({ pause: 0 });
  expect(place.read('out/samples.csv').match(/^[67]00,,cutoff,\d,explore,[\d.]+,[\d.]+,,$/gm)).toHaveLength(2);
  expect([1, 2, 3].map((number) => Number(place.read(`out/artifacts/${number}/note`))).sort()).toEqual([0, 600, 700]);
  const [, stopped] = await samplesOf(result.id);
  expect(stopped.timeline).toMatchObject([{ reason: expect.stringMatching(/^main.bench was cut off/) }]);
  expect(stopped.failure).toBeUndefined();
});

test('the wait for a machine is said and costs nothing, and a remote run is cut off too', async () => {
  const handle = await place.startWorkflow('study', {
    study: {
      ...COMMON,
      space: { n: [1, 2] },
      goal: { minimize: 'wall_s', cutoff: 3 },
      budget: 2,
      parallel: 2,
      cost: '3600',
      env: { GATE: place.folder },
      hosts: { default: sshd.host },
      steps: [
        { id: 'hold', run: 'until [ -e "$GATE/open" ]; do sleep 0.05; done' },
        { id: 'bench', measure: true, run: 'mkdir "$GATE/first" || sleep 600' },
      ],
    },
  });
  const isWaiting = ({ reason }) => reason === 'creating main is waiting for a free machine of its pool';
  const { number } = await eventually(async () => (await handle.query('status')).delays?.find(isWaiting));
  place.write('open', '');
  const { spent, counts } = await handle.result();

  const samples = await samplesOf(handle.workflowId);
  const [held, waited] = number === 1 ? samples.toReversed() : samples;
  expect([held.status, waited.status, counts.cutoff]).toEqual(['ok', 'cutoff', 1]);
  expect(spent).toBeCloseTo(held.deployedSeconds + waited.deployedSeconds);
  expect((await handle.query('status')).spent.cost).toBeCloseTo(spent);
  // It waited at least from before the gate opened until the other's last step had ended.
  const { startedAtMs, endedAtMs } = held.timeline.at(-1);
  expect(waited.waitedSeconds).toBeGreaterThan((endedAtMs - startedAtMs) / 1000);
  const { startTime, closeTime } = await place.client.workflow.getHandle(waited.deploymentId).describe();
  expect(waited.deployedSeconds + waited.waitedSeconds).toBeLessThanOrEqual((closeTime - startTime + 2) / 1000);
  expect((await place.sonde('logs', waited.deploymentId)).stdout).toMatch(/waiting for a free machine.*\n.*waited \d/);
});

test('a failure that retrying never cured is not retried again, and any other still is', async () => {
  const handle = await place.startWorkflow('study', {
    study: {
      ...COMMON,
      space: { heap: [1, 2, 16, 32, 64, 128] },
      include: [16, 1, 32, 64].map((heap) => ({ heap })),
      budget: 6,
      retry: { attempts: 2, backoff: '1ms' },
      run: `[ "$heap" -lt 9 ] || { echo "cannot allocate $heap GB" >&2; exit 1; }
            [ "$heap.$SONDE_ATTEMPT" != 2.1 ] || { echo "mirror is down" >&2; exit 1; }`,
    },
  });
  await handle.result();
  const byHeap = Object.fromEntries(
    (await samplesOf(handle.workflowId)).map((each) => [each.configuration.heap, each]),
  );
  expect(byHeap[64].timeline).toHaveLength(2);
  expect(byHeap[128]).toMatchObject({
    status: 'failed',
    timeline: [{ reason: 'main.run exited with status 1: cannot allocate 128 GB' }],
    failure: { message: expect.stringMatching(/\(not retried: .*\):\ncannot allocate 128 GB$/) },
  });
  expect(byHeap[2]).toMatchObject({
    status: 'ok',
    timeline: [{ reason: 'main.run exited with status 1: mirror is down' }, { outcome: 'ok' }],
  });
});
