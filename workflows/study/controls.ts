import {
  ApplicationFailure,
  defineQuery,
  defineSignal,
  defineUpdate,
  setCurrentDetails,
  setHandler,
  upsertSearchAttributes,
} from '@temporalio/workflow';
import type { Extension, StudyStage, StudyStatus } from '../../shared/contracts/study';
import { DELAY_SIGNAL, type DelayReport, SEARCH_ATTRIBUTES } from '../../shared/contracts/study';
import type { FailureType } from '../../shared/errors';
import { messageOf } from '../../shared/errors';
import { extendBudget } from '../../shared/loop/extend-budget';
import { describeStatus } from '../../shared/report/text/status';
import { asCode } from '../../shared/text/wording';
import { NO_SAMPLES, Progress } from './progress';

const OPENING: StudyStatus = {
  stage: 'opening',
  round: 0,
  spent: { deployments: 0, timeMs: 0, cost: 0 },
  running: 0,
  counts: NO_SAMPLES,
  recent: [],
};

interface Control {
  readonly description: string;
  /** Throws when the update makes no sense. */
  check(progress: Progress, extension: Extension): unknown;
  apply(progress: Progress, extension: Extension): void;
}

const UPDATES: Readonly<Record<string, Control>> = {
  pause: {
    description: 'Start no more deployments until resumed',
    check: (progress) => refuseIf(progress.isPaused, 'The study is already paused.'),
    apply: (progress) => progress.pause(),
  },
  resume: {
    description: 'Go on after a pause',
    check: (progress) => refuseIf(!progress.isPaused, 'The study is not paused.'),
    apply: (progress) => progress.resume(),
  },
  extend: {
    description: 'Add to the budget: 10, or {"deployments": 10, "time": "2h", "cost": 5}',
    check: (progress, extension) => extendBudget(progress.budget, extension),
    apply: (progress, extension) => progress.change({ budget: extendBudget(progress.budget, extension) }),
  },
  finish: {
    description: 'Let running deployments end, then fit the model',
    check: () => {},
    apply: (progress) => progress.finish(),
  },
};

/** Answers the `status` query and takes the updates, each of which returns the new status. One that comes early waits for the study to open. */
export async function acceptControls(opening: Progress | Promise<Progress>): Promise<Progress> {
  let opened = opening instanceof Progress ? opening : undefined;
  setHandler(defineQuery<StudyStatus>('status'), () => opened?.status() ?? OPENING, {
    description: 'The round, the budget spent, and the best so far',
  });
  for (const [name, control] of Object.entries(UPDATES)) {
    const handler = async (extension: Extension): Promise<StudyStatus> => {
      const progress = opened ?? (await opening);
      validate(control, progress, extension);
      control.apply(progress, extension);
      publish(progress);
      return progress.status();
    };
    const validator = (extension: Extension): void => opened && validate(control, opened, extension);
    setHandler(defineUpdate<StudyStatus, [Extension]>(name), handler, { validator, description: control.description });
  }
  // A signal's handler must not throw, whatever is sent by hand.
  setHandler(defineSignal<[DelayReport | null | undefined]>(DELAY_SIGNAL), (report) => {
    if (!opened || !report) return;
    opened.noteDelay(report);
    showDetails(opened);
  });
  opened = await opening;
  return opened;
}

function validate(control: Control, progress: Progress, extension: Extension): void {
  try {
    const isEnding = progress.stage !== 'sampling' || progress.halt === 'finished';
    refuseIf(isEnding, 'The study is ending. To go on, start another that reuses it.');
    control.check(progress, extension);
  } catch (error) {
    throw ApplicationFailure.nonRetryable(messageOf(error), 'BadInput' satisfies FailureType);
  }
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
export function publish(progress: Progress, stage: StudyStage = progress.stage): void {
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
