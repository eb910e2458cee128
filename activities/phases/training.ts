import type { PhaseEffect } from '../../shared/contracts/phases';
import { InputError } from '../../shared/errors';
import type { TraceFile, TraceOptions } from '../../shared/formats/traces/format';
import { explainPhases, type TraceOrigin } from '../../shared/loop/study-phases';
import type { Model } from '../../shared/models/model';
import { type LearnedPhases, learnPhases } from '../../shared/phases/learn';
import { withoutNeighbours } from '../../shared/phases/limits/defining-columns';
import type { LearningSettings, PhaseProgress } from '../../shared/study/phases';
import type { StoredSample } from '../../shared/study/sample';
import type { Study } from '../../shared/study/study';
import type { Trace } from '../../shared/study/trace';
import { readTraces } from '../files/read';

// What the `phases` activities do in a thread.

export type TrainingNews = { readonly progress: PhaseProgress } | { readonly checkpoint: Uint8Array };

export interface SourcedTrace {
  /** With only the columns that define phases. */
  readonly trace: Trace;
  /** Present for a study's trace. */
  readonly origin?: TraceOrigin;
}

interface Training {
  readonly traces: readonly SourcedTrace[];
  readonly options: LearningSettings;
  readonly resumeFrom?: Uint8Array;
  /** Given when the traces come from a study's samples. */
  readonly study?: Study;
  /** All of that study's, since one without a trace still has its place among the pairs. */
  readonly samples?: readonly StoredSample[];
}

export async function readTraceFiles(paths: readonly string[], options: TraceOptions): Promise<TraceFile> {
  const files: TraceFile[] = [];
  for (const path of paths) files.push(await readTraces(path, options));
  const numbered = paths.filter((_, at) => files[at].countsRows);
  if (numbered.length > 0 && numbered.length < paths.length) {
    throw new InputError(
      `${numbered[0]} has no clock, and other files have. Give its time between rows with --interval.`,
    );
  }
  const traces = files.flatMap((file) => file.traces);
  const seen = new Map<string, number>();
  const named = traces.map((trace) => {
    const count = (seen.get(trace.name) ?? 0) + 1;
    seen.set(trace.name, count);
    return count === 1 ? trace : { ...trace, name: `${trace.name} (${count})` };
  });
  return { traces: named, warnings: files.flatMap(({ warnings }) => warnings), countsRows: numbered.length > 0 };
}

export function trainPhases(
  { traces, options, resumeFrom, study, samples = [] }: Training,
  send: (news: TrainingNews) => void = () => {},
): LearnedPhases & { times?: Model; effects: PhaseEffect[] } {
  const learned = learnPhases(
    traces.map(({ trace, origin }) => (origin ? withoutNeighbours(trace, origin.recorded) : trace)),
    { ...options, isOneWorkload: study !== undefined },
    {
      resumeFrom,
      onProgress: (progress) => send({ progress }),
      onCheckpoint: (checkpoint) => send({ checkpoint }),
    },
  );
  if (!study) return { ...learned, effects: [] };
  const origins = traces.map(({ origin }) => origin as TraceOrigin);
  return { ...learned, ...explainPhases(study, samples, origins, learned) };
}
