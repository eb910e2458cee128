import type { PhaseEffect } from '../contracts/phases';
import type { Model } from '../models/model';
import { mean } from '../numerics/statistics';
import { groupBy } from '../numerics/vectors';
import type { LearnedPhases } from '../phases/learn';
import { findLimits, type LabelledTrace } from '../phases/limits/limits';
import { secondsInPhases } from '../phases/readings/timing';
import { HOST_CAPABILITIES } from '../study/hosts/kinds';
import type { PhaseFindings } from '../study/phases';
import type { Sample, StoredSample } from '../study/sample';
import type { Component, Study } from '../study/study';
import type { Trace } from '../study/trace';
import { explainChange } from './phase-change';
import { modelPhaseTimes } from './phase-times';

/** Where in a study a trace was recorded. */
export interface TraceOrigin {
  readonly sample: StoredSample;
  readonly replica: string;
  readonly repeat: number;
  /** The trace with all its columns. */
  readonly recorded: Trace;
}

type StudyTrace = LabelledTrace & TraceOrigin;

/** What a study adds to its phases: what limits each, how long each takes across the space, and where a change went. */
export function explainPhases(
  study: Study,
  samples: readonly StoredSample[],
  origins: readonly TraceOrigin[],
  { findings, labels }: Pick<LearnedPhases, 'findings' | 'labels'>,
): { findings: PhaseFindings; times: Model; effects: PhaseEffect[] } {
  const names = findings.phases.map(({ name }) => name);
  const traces = origins.map((origin, at) => studyTraceOf(study, origin, labels[at]));
  const secondsOf = (trace: StudyTrace): number[] => secondsInPhases(trace.recorded.t, trace.labels, names.length);
  const bySample = groupBy(traces, ({ sample }) => sample.number);
  const stepSecondsOf = (sample: Sample): number[] | undefined => {
    const repeats = bySample
      .get((sample as StoredSample).number)
      ?.filter(({ isMeasured }) => isMeasured)
      .map(secondsOf);
    return repeats?.length ? names.map((_, phase) => mean(repeats.map((seconds) => seconds[phase]))) : undefined;
  };
  const phased = [...bySample.values()].map((own) => ({ sample: own[0].sample, traceSeconds: own.map(secondsOf) }));
  const { model, effects } = modelPhaseTimes(study, names, phased);
  const runs = groupBy(traces, ({ sample, repeat }) => `${sample.number}/${repeat}`);
  const { ofPhases, overall, warnings } = findLimits([...runs.values()], names.length);
  return {
    findings: {
      ...findings,
      phases: findings.phases.map((phase, at) => ({ ...phase, limit: ofPhases[at] })),
      limit: overall,
      change: explainChange(study, samples, names, stepSecondsOf),
      measurementWarnings: warnings,
    },
    times: model,
    effects,
  };
}

function studyTraceOf({ components, hosts }: Study, origin: TraceOrigin, labels: Int32Array): StudyTrace {
  const { name, host, steps } = components.find((each) => each.name === origin.replica.split('[')[0]) as Component;
  return {
    ...origin,
    labels,
    trace: origin.recorded,
    component: name,
    isMeasured: steps.some(({ measure }) => measure),
    sharesMachine: HOST_CAPABILITIES[hosts[host].kind].sharesWorkerProcessors,
  };
}
