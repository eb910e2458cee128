import { conclude } from '../../shared/loop/conclude';
import type { RoundPlan, RoundState } from '../../shared/loop/plan-round';
import { planRound } from '../../shared/loop/plan-round';
import type { Model } from '../../shared/models/model';
import type { Findings } from '../../shared/study/findings';
import type { Sample } from '../../shared/study/sample';
import type { Problem } from '../../shared/study/study';
import { type SearchReply, type SearchRequest, searchTexts } from '../deployment/output-search';
import { readTraceFiles, trainPhases } from '../phases/tasks';
import { readStudySource } from '../study/read-study';

interface Evidence {
  readonly problem: Problem;
  readonly samples: readonly Sample[];
}

/** What a worker thread can be asked to do. */
export const tasks = {
  readStudySource,
  searchTexts: (request: SearchRequest): SearchReply => searchTexts(request),
  readTraceFiles,
  trainPhases,
  planRound: ({ problem, samples, state }: Evidence & { state?: RoundState }): RoundPlan =>
    planRound(problem, samples, state),
  conclude: ({ problem, samples }: Evidence): { model: Model; findings: Findings } => conclude(problem, samples),
};

export type Tasks = typeof tasks;
