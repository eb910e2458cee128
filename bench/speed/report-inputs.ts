import { conclude } from '../../shared/loop/conclude';
import { Random } from '../../shared/numerics/random';
import { indexesBelow } from '../../shared/numerics/vectors';
import { learnPhases } from '../../shared/phases/learn';
import type { PhasesPart, StudyPart } from '../../shared/report/page-data';
import { Space } from '../../shared/space/space';
import { parseStudy } from '../../shared/study/file/parse';
import type { StoredSample, TimelineEntry } from '../../shared/study/sample';
import { RESOURCES } from '../../shared/study/trace';

const STEPS = 6;
const COLUMNS = 8;
const PHASES = 4;
const VISIT_ROWS = 7000;

/** A made-up study of six dimensions, with a real model and a timeline for each sample. */
export function largeStudy(sampleCount: number): StudyPart {
  const range = { min: 1, max: 32 };
  const problem = parseStudy({
    name: 'large',
    space: { nodes: range, threads: range, batch: range, buffers: range, engine: ['a', 'b', 'c'], sync: [true, false] },
    budget: sampleCount,
    cost: 'nodes',
    run: 'true',
  });
  const random = new Random(1, 'report');
  const space = new Space(problem.space);
  const samples = space.draw(random, sampleCount).map((point, index): StoredSample => {
    const [nodes, threads, batch, , engine] = point;
    const seconds = (5 + 200 / (1 + nodes) + 40 / (1 + threads) + batch * engine) * Math.exp(0.05 * random.normal());
    return {
      number: index + 1,
      deploymentId: `large/${index + 1}`,
      configuration: space.configurationAt(point),
      purpose: 'explore',
      round: 1 + Math.floor(index / 100),
      status: 'ok',
      metrics: { wall_s: seconds },
      repeats: { wall_s: [seconds] },
      deployedSeconds: seconds + STEPS,
      timeline: indexesBelow(STEPS).map(entryOf),
    };
  });
  const { model, findings } = conclude(problem, samples);
  return { samples, model, result: findings };
}

function entryOf(step: number): TimelineEntry {
  const times = { startedAtMs: 1000 * step, endedAtMs: 1000 * step + 900 };
  return { step: `worker[${step}].install`, attempt: 1, ...times, outcome: 'ok', restored: false };
}

/** One made-up trace that goes round its phases, with the phases that are learned from it. */
export function longTrace(rowCount: number): PhasesPart {
  const random = new Random(1, 'report');
  const t = Float64Array.from({ length: rowCount }, (_, row) => row);
  const columns = indexesBelow(COLUMNS).map((column) => {
    const resource = RESOURCES[column % PHASES];
    const levelAt = (row: number): number => (Math.floor(row / VISIT_ROWS) % PHASES === column % PHASES ? 80 : 15);
    return { name: `${resource}_${column}`, resource, values: t.map((row) => levelAt(row) + 10 * random.uniform()) };
  });
  const traces = [{ name: 'long', t, columns }];
  const { model, labels, findings } = learnPhases(traces, { method: 'kmeans', phases: PHASES });
  return { result: { ...findings, id: 'phases-long', effects: [] }, model, traces, labels };
}
