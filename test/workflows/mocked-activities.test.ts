// The workflows alone, on a real server. Their activities are mocks, so that any order of faults can be played.
import path from 'node:path';
import { ApplicationFailure, Context } from '@temporalio/activity';
import { TestWorkflowEnvironment } from '@temporalio/testing';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { anyFreePort } from '../../workers/server/ports';
import { failureOf } from '../support/deployments';
import { eventually } from '../support/eventually';
import { launch, ROOT, temporalProgram } from '../support/sonde';

const LARGE_HISTORY_EVENTS = 80;
const KEY = { studyId: 'any', storeId: 'store' };

let environment;
let worker;
let stopped;
/** By the first word of a workflow's id: the activities that its case replaces, and the calls so far. */
const cases = new Map();

const DEFAULTS = {
  openDeployment: () => ({ ...KEY, configuration: {}, number: 1, round: 1, purpose: 'include' }),
  planLaunch: () => ({
    launch: { name: 'launch' },
    replicas: ['main'],
    stages: [{ name: 'main.run', stepId: 'run', replicas: ['main'], needs: [] }],
    isLight: true,
  }),
  createHost: () => {},
  runStep: () => {},
  destroyResources: () => ({ destroyed: [], leaks: [] }),
  recordSample: (_, { ending }) => ({ ...ending, metrics: {}, deployedSeconds: 0, leaks: [] }),
  abandonDeployment: () => {},
  openStudy: () => ({
    key: { ...KEY, studyId: Context.current().info.workflowExecution.workflowId },
    budget: { deployments: 1 },
    parallel: 1,
    metrics: [{ name: 'wall_s', better: 'lower' }],
  }),
  chooseBatch: (_, round, { deployments }) =>
    round > deployments
      ? { choices: [], stop: 'deployments' }
      : { choices: [{ configuration: { round }, purpose: 'explore' }] },
  fitModel: () => ({ warnings: [] }),
  closeStudy: () => {},
};

beforeAll(async () => {
  Runtime.install({ logger: new DefaultLogger('ERROR', () => {}) });
  const port = await anyFreePort();
  const settings = [
    `limit.historyCount.suggestContinueAsNew=${LARGE_HISTORY_EVENTS}`,
    'frontend.httpAllowedHosts=["none.invalid"]',
  ];
  const flags = [
    '--headless',
    '--ip=127.0.0.1',
    `--port=${port}`,
    ...settings.flatMap((each) => ['--dynamic-config-value', each]),
  ];
  const server = launch(await temporalProgram(), ['server', 'start-dev', ...flags], {
    env: { TEMPORAL_VERSION_CHECK_DISABLED: '1' },
  });
  await server.said(/Server: /);
  environment = await TestWorkflowEnvironment.createFromExistingServer({ address: `127.0.0.1:${port}` });
  const mock =
    (name) =>
    async (...values) => {
      const { mocks, calls } = cases.get(Context.current().info.workflowExecution.workflowId.split('-')[0]);
      calls.push(name);
      return (mocks[name] ?? DEFAULTS[name])(...values);
    };
  worker = await Worker.create({
    connection: environment.nativeConnection,
    taskQueue: 'mocked',
    workflowBundle: { codePath: path.join(ROOT, 'dist/workflow-bundle.js') },
    activities: Object.fromEntries(Object.keys(DEFAULTS).map((name) => [name, mock(name)])),
    maxHeartbeatThrottleInterval: '50ms',
  });
  stopped = worker.run();
});

afterAll(async () => {
  worker.shutdown();
  await stopped;
  await environment.teardown();
});

async function start(type, mocks = {}) {
  const workflowId = `case${cases.size}`;
  const calls = [];
  cases.set(workflowId, { mocks, calls });
  const handle = await environment.client.workflow.start(type, { workflowId, taskQueue: 'mocked', args: [{}] });
  return { handle, calls, count: (name) => calls.filter((call) => call === name).length };
}

/** An activity that throws these in turn, and then succeeds. */
const throwing =
  (...failures) =>
  () => {
    if (failures.length > 0) throw failures.shift();
  };
const retry = () => ApplicationFailure.create({ type: 'StepFailed', message: 'again', nextRetryDelay: 1 });
const redeploy = (relaunch) => ApplicationFailure.nonRetryable('lost', 'HostLost', { status: 'failed', relaunch });
const end = (status) => ApplicationFailure.nonRetryable(status, 'StepFailed', { status });

describe('a deployment', () => {
  test.concurrent('creates, walks, tears down and records, in that order', async () => {
    const { handle, calls } = await start('deployment');
    expect((await handle.result()).status).toBe('ok');
    expect(calls).toEqual([
      'openDeployment',
      'planLaunch',
      'createHost',
      'runStep',
      'destroyResources',
      'recordSample',
    ]);
  });

  test.concurrent.each([
    ['a retry keeps its hosts', [retry()], 'ok', 1],
    ['an end is final', [end('infeasible')], 'infeasible', 1],
    ['three lost launches are made up for', Array(3).fill(redeploy('counted')), 'ok', 4],
    ['a fourth is not', Array(4).fill(redeploy('counted')), 'failed', 4],
    ['free launches count against nothing', [...Array(4).fill(redeploy('free')), redeploy('counted')], 'ok', 6],
  ])('%s', async (_, failures, status, launches) => {
    const { handle, count } = await start('deployment', { runStep: throwing(...failures) });
    expect((await handle.result()).status).toBe(status);
    expect(['createHost', 'destroyResources', 'recordSample'].map(count)).toEqual([launches, launches, 1]);
  });

  test.concurrent('goes to another worker each time that its own stays away', async () => {
    let launches = 0;
    const away = { worker: { taskQueue: 'nobody', lostAfterMs: 1 } };
    const planLaunch = () => ({ ...DEFAULTS.planLaunch(), ...(++launches <= 5 && away) });
    const { handle, count } = await start('deployment', { planLaunch });
    expect((await handle.result()).status).toBe('ok');
    expect([count('runStep'), count('destroyResources')]).toEqual([1, 6]);
  });

  test.concurrent('whose hosts are refused tears down, records no sample, and fails', async () => {
    const createHost = throwing(ApplicationFailure.nonRetryable('no such image', 'HostRefused'));
    const { handle, calls } = await start('deployment', { createHost });
    expect((await failureOf(handle)).type).toBe('HostRefused');
    expect(calls.slice(2)).toEqual(['createHost', 'destroyResources', 'abandonDeployment']);
  });

  test.concurrent('that is cancelled tears down only once its step has stopped', async () => {
    const runStep = async () => {
      const context = Context.current();
      await eventually(() => context.heartbeat() ?? context.cancellationSignal.aborted);
      calls.push('stopped');
      await context.cancelled;
    };
    const { handle, calls } = await start('deployment', { runStep });
    await eventually(() => calls.includes('runStep'));
    await handle.cancel();
    expect((await failureOf(handle)).name).toBe('CancelledFailure');
    expect(calls.slice(3)).toEqual(['runStep', 'stopped', 'destroyResources', 'abandonDeployment']);
  });
});

describe('a study', () => {
  const isFirstRun = async (handle) => (await handle.describe()).runId === handle.firstExecutionRunId;
  const withBudget = (deployments) => () => ({ ...DEFAULTS.openStudy(), budget: { deployments } });

  test.concurrent('is one run through several rounds', async () => {
    const { handle, count } = await start('study', { openStudy: withBudget(3) });
    expect((await handle.result()).stoppedBy).toBe('deployments');
    expect([count('recordSample'), await isFirstRun(handle)]).toEqual([3, true]);
  });

  test.concurrent('continues as new once its history is large, and keeps its progress and an extension', async () => {
    const runStep = () => eventually(() => isExtended);
    let isExtended = false;
    const { handle, count } = await start('study', { openStudy: withBudget(6), runStep });
    await handle.executeUpdate('extend', { args: [3] });
    isExtended = true;
    await handle.result();
    expect([count('openStudy'), count('recordSample'), await isFirstRun(handle)]).toEqual([1, 9, false]);
    expect(await handle.query('status')).toMatchObject({ round: 9, spent: { deployments: 9 } });
  });

  test.concurrent("lists a running deployment's delays until they end, and ignores those of others", async () => {
    let isReleased = false;
    const { handle, calls } = await start('study', { runStep: () => eventually(() => isReleased) });
    await eventually(() => calls.includes('runStep'));
    const reasonsAfter = async (report) => {
      await handle.signal('delay', report && { deploymentId: `${handle.workflowId}-1`, ...report });
      return (await handle.query('status')).delays.map(({ number, reason }) => `${number} ${reason}`);
    };
    expect(await reasonsAfter({ task: 'a', reason: 'waits' })).toEqual(['1 waits']);
    expect(await reasonsAfter({ task: 'b', reason: 'retries' })).toEqual(['1 waits', '1 retries']);
    expect(await reasonsAfter({ task: 'a' })).toEqual(['1 retries']);
    expect(await reasonsAfter({ deploymentId: 'other', reason: 'lost' })).toEqual(['1 retries']);
    expect(await reasonsAfter(null)).toEqual(['1 retries']);
    expect(await reasonsAfter({ reason: 'again' })).toEqual(['1 again']);
    isReleased = true;
    await handle.result();
    expect((await handle.query('status')).delays).toEqual([]);
  });
});
