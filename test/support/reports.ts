import { conclude } from '../../shared/loop/conclude';
import { modelPhaseTimes } from '../../shared/loop/phase-times';
import { Random } from '../../shared/numerics/random';
import { learnPhases } from '../../shared/phases/learn';
import { secondsInPhases } from '../../shared/phases/readings/timing';
import { goalOf, measuring, problemOf, samplesOf, spaceOf } from './problems';

export const HOSTILE = `</script></title></pre><!--<script><img src=x onerror="window.hacked=1">'&amp;`;
export const LONG = 'a_name_that_goes_on_and_on_'.repeat(5);

/** The study part of a report, for samples that are already there. */
export function studyOf(problem, samples, result = {}) {
  const { model, findings } = conclude(problem, samples);
  return { samples, model, result: { ...findings, ...result } };
}

/** Categories, a conditional dimension, a huge range, a constraint, two metrics, a cost and a goal. */
export function databaseProblem(engines = ['btree', 'lsm', 'hash']) {
  const dimensions = {
    nodes: [1, 2, 4, 8, 16],
    buffer_kb: { to: 1e9 },
    engine: engines,
    levels: { values: [2, 3, 4, 5], when: 'engine == "lsm"' },
    sync: [true, false],
  };
  return problemOf(dimensions, 36, {
    space: spaceOf(dimensions, ['nodes < 16 || buffer_kb < 100000000']),
    metrics: [
      { name: 'time', better: 'lower' },
      { name: 'rate', better: 'higher' },
    ],
    cost: 'nodes * 0.25',
    goal: goalOf('cost', ['time <= 60']),
  });
}

function databaseMetrics({ nodes, engine, levels = 0, sync }) {
  if (nodes === 1 && engine === 'lsm') return 'failed';
  const time = (20 + 120 / nodes) * (engine === 'btree' ? 1.6 : 1) * (sync && nodes > 2 ? 1.5 : 1) + 2 * levels;
  return { time, rate: (1e5 * nodes ** 1.5) / (sync ? 3 : 1) };
}

/** Every fifth deployment installs twice, and the first three times. */
function timelineOf(number, step) {
  const attempts = number === 1 ? 3 : 1 + Number(number % 5 === 0);
  const installs = Array.from({ length: attempts }, (_, index) => ({
    step,
    attempt: index + 1,
    startedAtMs: 1e12 + 3000 * index,
    endedAtMs: 1e12 + 3000 * index + 2000,
    outcome: index === attempts - 1 ? 'ok' : ['failed', 'interrupted'][index],
    restored: index > 0,
  }));
  const startedAtMs = 1e12 + 3000 * attempts;
  const run = { step: 'main.run', attempt: 1, startedAtMs, endedAtMs: startedAtMs + 9000, outcome: 'ok' };
  return [...installs, { ...run, restored: false }];
}

/** Busy on the disk for longer with `sync`, and then on the CPU for less time with more nodes. */
function traceOf(name, { nodes, sync }, column) {
  const random = new Random(1, name);
  const diskRows = sync ? 60 : 8;
  const t = Float64Array.from({ length: diskRows + 10 + 48 / nodes }, (_, row) => row);
  const values = (early, late) => t.map((row) => (row < diskRows ? early : late) * (1 + 0.05 * random.normal()));
  const columns = [
    { name: 'cpu', resource: 'cpu', values: values(10, 95) },
    { name: column, resource: 'disk', values: values(4e7, 1e6) },
  ];
  return { name, t, columns };
}

function phasesOf(problem, samples, text) {
  const traces = samples.map(({ number, configuration }) =>
    traceOf(`${number}/${text}`, configuration, `disk ${text}`),
  );
  const { model, labels, findings } = learnPhases(traces, { method: 'hmm', phases: 2 });
  const phased = samples.map((sample, index) => ({
    sample,
    traceSeconds: [secondsInPhases(traces[index].t, labels[index], 2)],
  }));
  const names = model.phases.map(({ name }) => name);
  const { model: times, effects } = modelPhaseTimes(problem, names, phased);
  return { result: { ...findings, id: 'phases-1', effects }, model, traces, labels, times };
}

/** A report with every section. `text` is put wherever a user's words can reach the page. */
export function fullReport(text = 'store') {
  const problem = { ...databaseProblem(['btree', 'lsm', text]), name: text };
  const samples = samplesOf(problem, measuring(databaseMetrics, { noise: 0.03 })).map((sample, index) => ({
    ...sample,
    number: index + 1,
    deploymentId: `${text}/${index + 1}`,
    timeline: timelineOf(index + 1, `${text}.install`),
    failure: sample.status === 'ok' ? undefined : { step: 'main.run', message: `exit status 1\n${text}` },
  }));
  const study = studyOf(problem, samples, {
    id: text,
    stoppedBy: 'deployments',
    leaks: [{ deploymentId: `${text}/3`, resource: 'server 7', reason: text }],
    warnings: [{ kind: 'noise', message: `Repeats of ${text} differ.` }],
  });
  const errorsByRound = [0.4, 0.2, 0.1].map((time, round) => ({
    deployments: 12 * (round + 1),
    errors: { time, rate: time / 2 },
  }));
  const traced = samples.filter(({ status }) => status === 'ok').slice(0, 20);
  return { study: { ...study, errorsByRound }, phases: phasesOf(problem, traced, text) };
}
