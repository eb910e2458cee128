// Records what this version stores, for test/compatibility.test.ts: histories, the store and the model files.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { gzipSync } = require('node:zlib');
const { historyToJSON } = require('@temporalio/common/lib/proto-utils');
const Database = require('libsql');
const { default: pWaitFor } = require('p-wait-for');
const { environmentFor, Rig, SONDE_MAIN, withScratchFolder } = require('../dist/bench/rig');
const { version } = require('../package.json');

const FIXTURES = path.join(__dirname, '..', 'test', 'fixtures', version);
const PREDICTED = ['nodes=3', 'codec=xz'];

/** A retry, a service, an infeasible corner, a goal and phases. */
const WHOLE = {
  space: { nodes: [1, 2, 4, 8], codec: ['gzip', 'xz'] },
  budget: 8,
  parallel: 2,
  cost: 'nodes',
  metrics: ['time'],
  goal: { minimize: 'cost', require: ['time <= 50'], verify: 2 },
  retry: { backoff: '10ms' },
  components: {
    worker: {
      replicas: 2,
      steps: [
        { id: 'install', run: '[ "$SONDE_ATTEMPT$SONDE_REPLICA" != 11 ] || exit 75', teardown: 'true' },
        { id: 'serve', service: 'exec sleep 600' },
      ],
    },
    driver: {
      steps: [
        {
          id: 'bench',
          needs: ['worker.serve'],
          measure: true,
          run: `[ "$nodes$codec" != 1xz ] || exit 78
            end=$((SECONDS + 1)); while [ $SECONDS -le $end ]; do :; done; sleep 1
            echo "time=$((40 * \${#codec} / nodes))" >> "$SONDE_METRICS"`,
        },
      ],
    },
  },
};

/** Kept hosts, an artifact, a baseline, a prior and a cutoff. */
const KEPT = {
  space: WHOLE.space,
  baseline: { nodes: 2, codec: 'gzip' },
  budget: 14,
  metrics: ['wall_s', 'time'],
  goal: { minimize: 'wall_s', cutoff: 2, verify: 4 },
  prior: ['whole'],
  phases: false,
  steps: [
    { id: 'load', uses: ['codec'], run: 'echo "$codec" > loaded' },
    {
      id: 'bench',
      measure: true,
      artifacts: ['loaded'],
      run: `case "$nodes" in 2) sleep 0.2 ;; 4) sleep 0.1 ;; *) sleep 60 ;; esac
        echo "time=$((160 / nodes))" >> "$SONDE_METRICS"`,
    },
  ],
};

const COMPARED = {
  space: { build: ['old', 'newer'] },
  compare: 'build',
  budget: 10,
  metrics: ['time'],
  phases: false,
  run: 'echo "time=$(printf %s "$build" | wc -c)" >> "$SONDE_METRICS"',
};

/** @param {string} run @param {number} budget */
const small = (run, budget) => ({ study: { space: { n: [1, 2, 3, 4] }, budget, run, retry: { attempts: 1 } } });

/**
 * Waits until a deployment of the study is in its step, and returns its id, which ends in a tag that cannot be foreseen.
 * @param {import('@temporalio/client').Client} client @param {string} studyId @param {number} number
 */
async function runningChild(client, studyId, number) {
  const id = await pWaitFor(
    async () => {
      const { pendingChildren } = (await client.workflow.getHandle(studyId).describe()).raw;
      const child = pendingChildren?.find(({ workflowId }) => workflowId.startsWith(`${studyId}-${number}~`));
      return child?.runId ? pWaitFor.resolveWith(child.workflowId) : false;
    },
    { interval: 100 },
  );
  await sleep(1500);
  return id;
}

/** Takes every path through the workflows that a running study may be on. @param {import('../dist/client').Sonde} sonde */
async function exercise(sonde) {
  const { workflow } = sonde.client;
  const whole = await sonde.start({ study: WHOLE }, { id: 'whole' });
  await whole.pause();
  await whole.extend(1);
  await whole.resume();
  await whole.result();
  await whole.predict({ nodes: 3, codec: 'xz' });
  await whole.recommend({ minimize: 'time' });
  await whole.file('summary.md');

  await (await sonde.start({ study: KEPT }, { id: 'kept' })).result();
  await (await sonde.start({ study: COMPARED }, { id: 'compared' })).result();

  await (await sonde.start(small('exit 3', 4), { id: 'failed' })).result().catch(() => {});

  const cancelled = await sonde.start(small('sleep 600', 2), { id: 'cancelled' });
  await workflow.getHandle(await runningChild(sonde.client, 'cancelled', 1)).terminate();
  await runningChild(sonde.client, 'cancelled', 2);
  await cancelled.cancel();
  await cancelled.result().catch(() => {});

  const alone = { ...small('true', 1), configuration: { n: 1 } };
  await workflow.execute('deployment', { workflowId: 'alone', taskQueue: 'sonde', args: [alone] });
  await workflow.execute('cleanup', { workflowId: 'cleanup', taskQueue: 'sonde', args: [{}] });
}

/** Without what tells of the machine that recorded them. @param {import('@temporalio/client').Client} client */
async function historiesOf(client) {
  const histories = [];
  const scrub = (/** @type {string} */ key, /** @type {unknown} */ value) =>
    /^(\w*[iI]dentity|stackTrace)$/.test(key) || (key === 'name' && /@/.test(String(value))) ? undefined : value;
  await sleep(2000);
  for await (const { workflowId, runId, type } of client.workflow.list()) {
    const history = await client.workflow.getHandle(workflowId, runId).fetchHistory();
    histories.push({ workflowId, type, history: JSON.parse(historyToJSON(history), scrub) });
  }
  return histories;
}

/** @param {string} folder */
async function record(folder) {
  const home = path.join(folder, 'home');
  const sonde = (/** @type {string[]} */ ...args) =>
    execFileSync(process.execPath, [SONDE_MAIN, ...args], { cwd: folder, env: environmentFor(home), encoding: 'utf8' });
  fs.mkdirSync(home);
  fs.writeFileSync(path.join(home, 'machine-id'), 'fixture');
  const histories = await Rig.use(home, async (_, client) => exercise(client).then(() => historiesOf(client.client)));

  sonde('export', 'whole', '--out', '.');
  sonde('export', 'kept', '--out', 'kept');
  fs.copyFileSync(path.join(folder, 'kept', 'model.json'), path.join(folder, 'model-with-prior.json'));
  new Database(path.join(home, 'store.db')).exec(`vacuum into '${folder.replaceAll("'", "''")}/store.db'`);
  const rows = Array.from({ length: 30 }, (_, t) => `${t / 10},${t < 15 ? 1 : 0},2,0,0,0,0`);
  const header = 't,cpu_cores,memory_mb,disk_read_mb_s,disk_write_mb_s,net_in_mb_s,net_out_mb_s';
  fs.writeFileSync(path.join(folder, 'trace.csv'), [header, ...rows].join('\n'));
  const expected = {
    configuration: PREDICTED,
    predicted: sonde('predict', 'model.json', ...PREDICTED),
    predictedWithPrior: sonde('predict', 'model-with-prior.json', ...PREDICTED),
    labelled: sonde('label', 'phase-model.json', 'trace.csv'),
    listed: JSON.parse(sonde('list', '--json')),
  };
  fs.writeFileSync(path.join(folder, 'histories.json'), JSON.stringify(histories));

  fs.mkdirSync(FIXTURES, { recursive: true });
  fs.writeFileSync(path.join(FIXTURES, 'expected.json'), `${JSON.stringify(expected, null, 2)}\n`);
  const models = ['model.json', 'model-with-prior.json', 'phase-model.json'];
  for (const name of ['histories.json', 'store.db', ...models, 'samples.csv', 'trace.csv']) {
    fs.writeFileSync(path.join(FIXTURES, `${name}.gz`), gzipSync(fs.readFileSync(path.join(folder, name))));
  }
}

if (fs.existsSync(FIXTURES)) throw new Error(`Version ${version} has its fixtures. Raise the version to record more.`);
void withScratchFolder(record);
