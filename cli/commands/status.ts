import type { Command } from 'commander';
import { storedStatus } from '../../activities/results/stored-status';
import type { Store } from '../../activities/store/store';
import { findRun } from '../../activities/study/stored';
import { isUnanswered } from '../../client/outcome';
import { StudyHandle } from '../../client/study-handle';
import type { StudyStatus } from '../../shared/contracts/study';
import { InputError } from '../../shared/errors';
import { describeStatus } from '../../shared/report/text/status';
import type { Session } from '../../workers/session';
import { settleState } from '../temporal/run-state';
import { withSession, withStore } from '../temporal/session';
import { findWorkflow } from '../temporal/workflows';
import { examples, JSON_HELP } from '../terminal/options';
import { print, printJson, tell } from '../terminal/print';
import { StudyDisplay } from '../terminal/study-display';
import { table } from '../terminal/table';

interface StatusOptions {
  readonly follow?: boolean;
  readonly json?: boolean;
}

export function define(command: Command): void {
  command
    .argument('<id>', 'the study')
    .option('--follow', 'show each sample as it arrives, until the study ends')
    .option('--json', JSON_HELP)
    .addHelpText('after', examples('sonde status redis-3fa2c1.1 --follow'))
    .action(status);
}

async function status(id: string, { follow, json }: StatusOptions): Promise<void> {
  const found =
    (await withStore((store) => statusIfEnded(store, id))) ??
    (await withSession((session) => liveStatus(session, id, follow)));
  if (json) printJson(found);
  else print(table(describeStatus(found, String)));
}

async function statusIfEnded(store: Store, id: string): Promise<StudyStatus | undefined> {
  const run = await store.runs.get(id);
  if (run && run.kind !== 'study')
    throw new InputError(`"${id}" is a run of ${run.kind}, not a study. "sonde list" shows its state.`);
  return run && run.state !== 'running' ? storedStatus(store, run) : undefined;
}

async function liveStatus(session: Session, id: string, follow?: boolean): Promise<StudyStatus> {
  const study = new StudyHandle(session.client, id);
  const fromStore = async (): Promise<StudyStatus> => storedStatus(session.store, await findRun(session.store, id));
  const workflow = await findWorkflow(session, id);
  // On a service that others use too, a study that this store does not hold may be in theirs. Otherwise it was deleted.
  const mayAnswer = workflow?.type === 'study' && (workflow.isRunning || session.settings.hasOwnTemporal);
  const last = follow && mayAnswer && workflow.isRunning ? await watch(study) : undefined;
  const run = await session.store.runs.get(id);
  if (run && (await settleState(session, run)) !== 'running') return fromStore();
  if (!mayAnswer) {
    const stored = await fromStore();
    tell(
      `This Temporal service does not know "${id}", which is unfinished and may be running on another. If it is not, "sonde cancel ${id}" marks it as ended.`,
    );
    return stored;
  }
  return (
    last ??
    study.status().catch((error: unknown) => {
      if (!isUnanswered(error)) throw error;
      if (workflow.isRunning)
        tell('No worker answers, so the study is standing still. Start its worker, or its "sonde run", again.');
      return fromStore();
    })
  );
}

async function watch(study: StudyHandle): Promise<StudyStatus | undefined> {
  const display = new StudyDisplay();
  let last: StudyStatus | undefined;
  try {
    for await (last of study.watch()) display.show(last);
    return last;
  } finally {
    display.close();
  }
}
