import path from 'node:path';
import { InputError, messageOf } from '../../shared/errors';
import type { TraceFile } from '../../shared/formats/traces/format';
import { selectColumns } from '../../shared/formats/traces/select';
import type { PhaseOptions } from '../../shared/study/study';
import type { Warning } from '../../shared/study/warnings';
import type { Dependencies } from '../dependencies';
import { knownSecrets } from '../deployment/read-secrets';
import { KEYS } from '../store/keys';
import type { Store } from '../store/store';
import { allowedPath } from '../study/allowed-path';
import { registerRun } from '../study/open';
import { loadAllowedStudy } from '../study/stored';
import { type PrometheusRange, parsePhasesInput } from './input';
import { loadTraces, type PhaseSource } from './source';

const MOST_FILE_WARNINGS = 20;

/** Checks the input and puts its traces where any worker can train on them. Returns the run's id. */
export async function openPhases(dependencies: Dependencies, input: unknown, signal: AbortSignal): Promise<string> {
  const { store, computer, studiesFolder } = dependencies;
  const { studyId, traces = [], prometheus, ...options } = parsePhasesInput(input);
  if (studyId !== undefined) return openStudy(dependencies, studyId, options);
  if (prometheus)
    return keep(store, 'prometheus', await fetchRange(dependencies, prometheus, options, signal), options);
  const paths = await Promise.all(traces.map((file) => allowedPath(file, studiesFolder)));
  return keep(
    store,
    path.basename(traces[0]),
    await computer.run('readTraceFiles', { paths, options }, signal),
    options,
  );
}

async function keep(
  store: Store,
  name: string,
  { traces, warnings }: TraceFile,
  options: PhaseOptions,
): Promise<string> {
  const id = await registerRun(store, 'phases', name);
  for (const [index, trace] of traces.entries())
    await store.traces.put(id, { deploymentId: id, replica: String(index), repeat: 1, trace });
  await store.documents.put(id, KEYS.phaseSource, { options, warnings: fewOf(warnings) } satisfies PhaseSource);
  return id;
}

async function openStudy(dependencies: Dependencies, studyId: string, given: PhaseOptions): Promise<string> {
  const { store } = dependencies;
  const { study } = await loadAllowedStudy(dependencies, { studyId, storeId: store.id });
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
  const id = await registerRun(store, 'phases', study.name);
  await store.documents.put(id, KEYS.phaseSource, source);
  return id;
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

function fewOf(warnings: readonly Warning[]): Warning[] {
  const more = warnings.length - MOST_FILE_WARNINGS;
  const rest =
    more > 0
      ? [{ kind: 'more-warnings', message: `There are ${more} more notes like these about the other files.` }]
      : [];
  return [...warnings.slice(0, MOST_FILE_WARNINGS), ...rest];
}
