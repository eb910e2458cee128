import {
  ApplicationFailure,
  defineQuery,
  defineUpdate,
  setCurrentDetails,
  setHandler,
  upsertSearchAttributes,
} from '@temporalio/workflow';
import type { FailureType } from '../shared/contracts/failure-types';
import { messageOf } from '../shared/contracts/input-error';
import { SEARCH_ATTRIBUTES } from '../shared/contracts/search-attributes';
import type { Extension, Stage, StudyStatus } from '../shared/contracts/study';
import { describeStatus } from '../shared/study/describe-status';
import { extendBudget } from '../shared/study/extend';
import { asCode } from '../shared/text/markdown';
import { NO_SAMPLES, type Progress } from './study-progress';

const OPENING: StudyStatus = {
  stage: 'opening',
  round: 0,
  spent: { deployments: 0, timeMs: 0, cost: 0 },
  running: 0,
  counts: NO_SAMPLES,
  recent: [],
};

const statusQuery = defineQuery<StudyStatus>('status');

/** Answers the `status` query. Once the study is open, it also takes the updates, each of which returns the new status. */
export function acceptControls(progress: Progress | undefined): void {
  setHandler(statusQuery, () => progress?.status() ?? OPENING, {
    description: 'The round, the budget spent, and the best so far',
  });
  if (!progress) return;

  const accept = <Args extends unknown[]>(
    name: string,
    description: string,
    check: (...args: Args) => unknown,
    apply: (...args: Args) => void,
  ): void => {
    const handler = (...args: Args): StudyStatus => {
      apply(...args);
      publish(progress);
      return progress.status();
    };
    const validator = (...args: Args): void => {
      try {
        refuseIf(
          progress.stage !== 'sampling' || progress.halt === 'finished',
          'The study is ending. To go on, start another that reuses it.',
        );
        check(...args);
      } catch (error) {
        throw ApplicationFailure.nonRetryable(messageOf(error), 'BadInput' satisfies FailureType);
      }
    };
    setHandler(defineUpdate<StudyStatus, Args>(name), handler, { validator, description });
  };

  accept(
    'pause',
    'Start no more deployments until resumed',
    () => refuseIf(progress.isPaused, 'The study is already paused.'),
    () => progress.pause(),
  );
  accept(
    'resume',
    'Go on after a pause',
    () => refuseIf(!progress.isPaused, 'The study is not paused.'),
    () => progress.resume(),
  );
  accept(
    'finish',
    'Let running deployments end, then fit the model',
    () => {},
    () => progress.finish(),
  );
  accept<[Extension]>(
    'extend',
    'Add to the budget: 10, or {"deployments": 10, "time": "2h", "cost": 5}',
    (extension) => extendBudget(progress.budget, extension),
    (extension) => progress.change({ budget: extendBudget(progress.budget, extension) }),
  );
}

function refuseIf(isRefused: boolean, reason: string): void {
  if (isRefused) throw new Error(reason);
}

/** Shows where the study stands on its page in the Web UI. */
export function showDetails(progress: Progress): void {
  const facts = describeStatus(progress.status(), asCode);
  setCurrentDetails(facts.map(([label, fact]) => `- **${label}:** ${fact}`).join('\n'));
}

/** Moves to `stage`, and also updates the search attributes. That is an event in the history, so not done for each sample. */
export function publish(progress: Progress, stage: Stage = progress.stage): void {
  progress.stage = stage;
  showDetails(progress);
  if (!progress.setup.isSearchable) return;
  const status = progress.status();
  const errors = Object.values(status.errors ?? {});
  upsertSearchAttributes([
    { key: SEARCH_ATTRIBUTES.name, value: progress.setup.name },
    { key: SEARCH_ATTRIBUTES.stage, value: status.stage },
    { key: SEARCH_ATTRIBUTES.deployments, value: status.spent.deployments },
    ...(errors.length > 0 ? [{ key: SEARCH_ATTRIBUTES.error, value: Math.max(...errors) }] : []),
  ]);
}
