import type { PhaseEffect } from '../../shared/contracts/phases';
import { InputError } from '../../shared/errors';
import type { TraceFile, TraceOptions } from '../../shared/formats/traces/format';
import { modelPhaseTimes } from '../../shared/loop/phase-times';
import type { Model } from '../../shared/models/model';
import { type LearnedPhases, learnPhases } from '../../shared/phases/learn';
import { secondsInPhases } from '../../shared/phases/readings/timing';
import type { LearningSettings, PhaseProgress } from '../../shared/study/phases';
import type { Sample, StoredSample } from '../../shared/study/sample';
import type { Problem } from '../../shared/study/study';
import type { Trace } from '../../shared/study/trace';
import { readTraces } from '../files/read';

// What the `phases` activities do in a thread.

export type TrainingNews = { readonly progress: PhaseProgress } | { readonly checkpoint: Uint8Array };

export interface SourcedTrace {
  readonly trace: Trace;
  readonly sample?: StoredSample;
}

interface Training {
  readonly traces: readonly SourcedTrace[];
  readonly options: LearningSettings;
  readonly resumeFrom?: Uint8Array;
  /** Given when the traces come from a study's samples. */
  readonly problem?: Problem;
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
  { traces, options, resumeFrom, problem }: Training,
  send: (news: TrainingNews) => void = () => {},
): LearnedPhases & { times?: Model; effects: PhaseEffect[] } {
  const learned = learnPhases(
    traces.map(({ trace }) => trace),
    { ...options, isOneWorkload: problem !== undefined },
    {
      resumeFrom,
      onProgress: (progress) => send({ progress }),
      onCheckpoint: (checkpoint) => send({ checkpoint }),
    },
  );
  if (!problem) return { ...learned, effects: [] };
  const phases = learned.model.phases.map(({ name }) => name);
  const bySample = new Map<Sample, number[][]>();
  traces.forEach(({ trace, sample }, index) => {
    if (sample)
      bySample.set(sample, [
        ...(bySample.get(sample) ?? []),
        secondsInPhases(trace.t, learned.labels[index], phases.length),
      ]);
  });
  const { model, effects } = modelPhaseTimes(
    problem,
    phases,
    [...bySample].map(([sample, traceSeconds]) => ({ sample, traceSeconds })),
  );
  return { ...learned, times: model, effects };
}
