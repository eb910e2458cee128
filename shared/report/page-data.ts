import type { Leak } from '../contracts/deployment';
import type { PhasesResult } from '../contracts/phases';
import type { StudyResult } from '../contracts/study';
import type { Model } from '../models/model';
import { extent } from '../numerics/statistics';
import type { PhaseModel } from '../phases/base/model';
import type { Findings, RoundErrors, StopReason } from '../study/findings';
import type { Origin } from '../study/origin';
import type { Sample, StoredSample, TimelineEntry } from '../study/sample';
import type { Trace } from '../study/trace';
import type { Warning } from '../study/warnings';
import { withoutFolders } from '../text/paths';
import { counted } from '../text/quantities';
import { type ReducedTrace, reduceTraces } from './reduce-traces';

/** A tuple, since a large study has tens of thousands. Its times count from the start of the deployment's first step. */
export type AttemptRow = readonly [
  step: string,
  fromMs: number,
  toMs: number,
  outcome: TimelineEntry['outcome'],
  restored: boolean,
  reason?: string,
];

export interface SampleRow extends Omit<Sample, 'repeats'> {
  /** Absent for a reused sample. */
  readonly number?: number;
  readonly deploymentId?: string;
  /** In the order in which they started. */
  readonly attempts: readonly AttemptRow[];
  /** The paths of its kept files, beside the report. */
  readonly artifacts?: readonly string[];
}

export interface StudyData {
  readonly findings: Findings;
  readonly id?: string;
  readonly stoppedBy?: StopReason;
  readonly leaks: readonly Leak[];
  readonly model: Model;
  readonly rows: readonly SampleRow[];
  readonly errorsByRound: readonly RoundErrors[];
}

export interface PhasesData {
  readonly result: PhasesResult;
  readonly traces: readonly ReducedTrace[];
  readonly times?: Model;
}

/** All that the page is given, as JSON. */
export interface PageData {
  readonly title: string;
  readonly origin?: Origin;
  readonly study?: StudyData;
  readonly phases?: PhasesData;
}

export function pageDataOf({ study, phases, origin }: ReportInput): PageData {
  const title = study?.result.name ?? titleOf(phases?.traces ?? []);
  return { title, origin, study: study && studyDataOf(study), phases: phases && phasesDataOf(phases) };
}

function titleOf(traces: PhasesPart['traces']): string {
  return `Phases of ${traces.length === 1 ? traces[0].name : counted(traces.length, 'trace')}`;
}

function studyDataOf({ samples, model, result, errorsByRound = [] }: StudyPart): StudyData {
  const { id, stoppedBy, leaks = [], phases: _shownApart, ...findings } = result as Findings & Partial<StudyResult>;
  const shownLeaks = leaks.map((leak) => ({
    ...leak,
    resource: withoutFolders(leak.resource),
    reason: withoutFolders(leak.reason),
  }));
  return {
    findings: findingsForSharing(findings),
    id,
    stoppedBy,
    leaks: shownLeaks,
    model: forPredicting(model),
    rows: rowsOf(samples),
    errorsByRound,
  };
}

/** A report is passed around, so its warnings name files without the folders that they were in. */
function forSharing<Result extends { readonly warnings: readonly Warning[] }>(result: Result): Result {
  return { ...result, warnings: result.warnings.map((each) => ({ ...each, message: withoutFolders(each.message) })) };
}

/** A prior may be named by its path. */
export function findingsForSharing(findings: Findings): Findings {
  const metrics = Object.entries(findings.metrics).map(([name, metric]) => [
    name,
    { ...metric, accuracy: withoutFolders(metric.accuracy), priors: undefined },
  ]);
  return { ...forSharing(findings), metrics: Object.fromEntries(metrics) };
}

function phasesDataOf({ result, traces, labels, times }: PhasesPart): PhasesData {
  const columns = new Set(result.phases.flatMap(({ usage }) => usage.map(({ column }) => column)));
  return {
    result: forSharing(result),
    traces: reduceTraces(traces, labels, [...columns]),
    times: times && forPredicting(times),
  };
}

/** A prediction does not need the text of a failure, nor where a prior came from. */
function forPredicting(model: Model): Model {
  const samples = model.samples.map(({ failure, ...sample }) => ({
    ...sample,
    failure: failure && { ...failure, message: '' },
  }));
  return { ...model, samples, priors: model.priors?.map((prior) => ({ ...prior, from: '' })) };
}

function rowsOf(samples: StudyPart['samples']): SampleRow[] {
  let place = 0;
  return samples.map((sample) => {
    const { repeats: _unshown, timeline = [], number, failure, ...rest } = sample as Sample & Partial<StoredSample>;
    const shown = { ...rest, failure: failure && { ...failure, message: withoutFolders(failure.message) } };
    if (sample.purpose === 'reuse') return { ...shown, attempts: [] };
    return { ...shown, number: number ?? ++place, attempts: attemptsOf(timeline) };
  });
}

function attemptsOf(timeline: readonly TimelineEntry[]): AttemptRow[] {
  const [originMs] = extent(timeline.map(({ startedAtMs }) => startedAtMs));
  return timeline
    .toSorted((left, right) => left.startedAtMs - right.startedAtMs)
    .map(({ step, startedAtMs, endedAtMs, outcome, restored, reason }): AttemptRow => {
      const row = [step, startedAtMs - originMs, endedAtMs - originMs, outcome, restored] as const;
      return reason === undefined ? row : [...row, withoutFolders(reason)];
    });
}

export interface StudyPart {
  /** A study's stored samples have timelines; a table's rows have none. */
  readonly samples: readonly (Sample | (StoredSample & Pick<SampleRow, 'artifacts'>))[];
  readonly model: Model;
  readonly result: Findings | StudyResult;
  readonly errorsByRound?: readonly RoundErrors[];
}

export interface PhasesPart {
  readonly result: PhasesResult;
  readonly model: PhaseModel;
  readonly traces: readonly Trace[];
  /** For each trace and row, an index into the phases. */
  readonly labels: readonly Int32Array[];
  /** A model whose metrics are the phases' names, and whose values are the seconds spent in each. */
  readonly times?: Model;
}

export interface ReportInput {
  readonly origin?: Origin;
  readonly study?: StudyPart;
  readonly phases?: PhasesPart;
}
