import type { Command } from 'commander';
import type { StoredRun } from '../../activities/store/store';
import { findRun, fullId, leftovers } from '../../activities/study/stored';
import { WorkflowEnded } from '../../client/outcome';
import { TASK_QUEUE } from '../../shared/contracts/study';
import { describeLeak } from '../../shared/deployment/describe';
import { counted } from '../../shared/text/quantities';
import { hasLocalWorker } from '../../workers/home/identity';
import type { Session } from '../../workers/session';
import { settleState } from '../temporal/run-state';
import { withSession, withWorker } from '../temporal/session';
import { findWorkflow, printLeaks, requireReadable, resultOf } from '../temporal/workflows';
import { EXIT_STATUS } from '../terminal/exit';
import { examples } from '../terminal/options';
import { print, printError, tell } from '../terminal/print';

export function define(command: Command): void {
  command.argument('<id>', 'the study').addHelpText('after', examples('sonde cancel redis-3fa2c1.1')).action(cancel);
}

function cancel(givenId: string): Promise<void> {
  return withSession(async (session) => {
    const id = (await findWorkflow(session, givenId)) ? givenId : await fullId(session.store, givenId);
    const workflow = await findWorkflow(session, id);
    if (!workflow?.isRunning) {
      const run = workflow ? await session.store.runs.get(id) : await findRun(session.store, id);
      return run ? closeInStore(session, run) : print(`${id} has already ended.`);
    }

    await requireReadable(session, id);
    const handle = session.client.workflow.getHandle(id);
    await handle.cancel();
    tell(`Cancelling ${id} and tearing down.`);
    const untilEnded = (): Promise<unknown> => resultOf(handle).catch(ignoreEnding);
    await (needsWorker(session, workflow.taskQueue)
      ? withWorker(session, workflow.taskQueue, untilEnded)
      : untilEnded());

    print(`${id} has stopped, with ${counted((await session.store.samples.list(id)).length, 'sample')} kept.`);
    for (const leak of await leftovers(session.store, id)) {
      printError(describeLeak(leak));
      process.exitCode = EXIT_STATUS.failed;
    }
  });
}

/** For a run that has no running workflow here. */
async function closeInStore(session: Session, run: StoredRun): Promise<void> {
  const state = await settleState(session, run);
  if (state === 'running') {
    await session.store.runs.setState(run.id, 'cancelled');
    return print(
      `This Temporal service does not know ${run.id}. It is now marked as cancelled, so "sonde cleanup" destroys what it left.`,
    );
  }
  print(`${run.id} has already ended, as ${state}.`);
  printLeaks(await leftovers(session.store, run.id));
}

/** Teardown takes a worker, and the command that brought the study's own may have been killed. */
function needsWorker({ settings }: Session, taskQueue: string): boolean {
  const mayHaveRemoteWorkers = settings.hasOwnTemporal && taskQueue === TASK_QUEUE;
  return !mayHaveRemoteWorkers && !hasLocalWorker(settings.home, taskQueue);
}

function ignoreEnding(error: unknown): void {
  if (!(error instanceof WorkflowEnded)) throw error;
}
