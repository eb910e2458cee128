import path from 'node:path';
import { InputError, messageOf } from '../../shared/errors';
import { selectColumns, type TraceFile } from '../../shared/formats/traces/format';
import type { PhaseOptions } from '../../shared/study/study';
import type { Warning } from '../../shared/study/warnings';
import { threadFunction } from '../compute/pool';
import { allowedPath } from '../context/allowed-path';
import type { Dependencies } from '../context/dependencies';
import { knownSecrets } from '../context/secrets';
import { KEYS } from '../store/keys';
import { type RunIds, registerRun } from '../study/open';
import { loadAllowedStudy } from '../study/stored';
import { type PrometheusRange, parsePhasesInput } from './input';
import { loadTraces, type PhaseSource } from './stored';

const MOST_FILE_WARNINGS = 20;

const readTraceFiles = threadFunction<typeof import('./training').readTraceFiles>(
  require.resolve('./training'),
  'readTraceFiles',
);

/** Checks the input, and puts its traces where any worker can train on them. */
export async function openPhases(deps: Dependencies, ids: RunIds, input: unknown, signal: AbortSignal): Promise<void> {
  const { store, pool, studiesFolder } = deps;
  const id = ids.workflowId;
  const { studyId, traces: files = [], by, interval, prometheus, ...options } = parsePhasesInput(input);
  if (studyId !== undefined) return openForStudy(deps, ids, studyId, options);
  const paths = await Promise.all(files.map((file) => allowedPath(file, studiesFolder)));
  const { traces, warnings, countsRows } = await (prometheus
    ? fetchRange(deps, prometheus, options, signal)
    : pool.run(readTraceFiles, [paths, { ...options, by, intervalSeconds: interval && interval / 1000 }], signal));
  await registerRun(store, ids, 'phases', prometheus ? 'prometheus' : path.basename(files[0]));
  for (const [index, trace] of traces.entries())
    await store.traces.put(id, { deploymentId: id, replica: String(index), repeat: 1, trace });
  await store.documents.put(id, KEYS.phaseSource, {
    options,
    countsRows,
    warnings: fewOf(warnings),
  } satisfies PhaseSource);
}

async function openForStudy(deps: Dependencies, ids: RunIds, studyId: string, given: PhaseOptions): Promise<void> {
  const { store } = deps;
  const { study } = await loadAllowedStudy(deps, { studyId, storeId: store.id });
  if (!study.telemetry) throw new InputError('The study has no telemetry, since it says "telemetry: false".');
  const sampleNumbers = (await store.samples.list(studyId))
    .filter(({ status }) => status === 'ok')
    .map(({ number }) => number);
  const source: PhaseSource = {
    options: { seed: study.seed, ...study.phases, ...given },
    warnings: [],
    study: { id: studyId, sampleNumbers },
  };
  if ((await loadTraces(store, studyId, source)).length === 0) {
    throw new InputError(
      'There is too little telemetry: no measured step ran for long enough. Measure for a second or more, or set "phases: false".',
    );
  }
  await registerRun(store, ids, 'phases', study.name);
  await store.documents.put(ids.workflowId, KEYS.phaseSource, source);
}

async function fetchRange(
  { environment, studiesFolder }: Dependencies,
  range: PrometheusRange,
  options: PhaseOptions,
  signal: AbortSignal,
): Promise<TraceFile> {
  // It would let whoever starts a workflow send any of the worker's variables to any address.
  if (studiesFolder !== undefined)
    throw new InputError('This worker reads only files inside its --studies folder, and no live Prometheus.');
  const { url, queries, from, to, step } = range;
  const token = range.token && environment[range.token];
  if (range.token && !token)
    throw new InputError(`The secret ${range.token} is not set. Export it where the worker runs.`);
  const { queryRange } = await import('../telemetry/prometheus/query-range.js');
  try {
    const trace = await queryRange(
      { url, queries, token, startSeconds: from, endSeconds: to, stepSeconds: step / 1000 },
      signal,
    );
    return { traces: [selectColumns(trace, options)], warnings: [] };
  } catch (error) {
    // The query has done its own retries, so the address is the likely fault.
    throw new InputError(knownSecrets(range.token ? [range.token] : [], environment).mask(messageOf(error)));
  }
}

/** What was read is limited apart, so that it neither crowds out a warning nor is counted as one. */
function fewOf(notes: readonly Warning[]): Warning[] {
  const accounts = notes.filter(({ kind }) => kind === 'columns-used');
  const warnings = notes.filter(({ kind }) => kind !== 'columns-used');
  const firstOf = (all: readonly Warning[], kind: string): Warning[] => {
    const more = all.length - MOST_FILE_WARNINGS;
    const rest = more > 0 ? [{ kind, message: `There are ${more} more notes like these about the other files.` }] : [];
    return [...all.slice(0, MOST_FILE_WARNINGS), ...rest];
  };
  return [...firstOf(accounts, 'columns-used'), ...firstOf(warnings, 'more-warnings')];
}
