import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type ReadStudy, readStudyFile } from '../../activities/study/read-study';
import { leftovers } from '../../activities/study/stored';
import { WorkflowEnded } from '../../client/outcome';
import { Sonde } from '../../client/sonde';
import type { StudyHandle } from '../../client/study-handle';
import type { Leak } from '../../shared/contracts/deployment';
import type { PhasesResult } from '../../shared/contracts/phases';
import { type StudyResult, TASK_QUEUE } from '../../shared/contracts/study';
import { describeLeak } from '../../shared/deployment/describe-result';
import { messageOf } from '../../shared/errors';
import { summarise } from '../../shared/report/text/summary';
import { studyWarnings } from '../../shared/study/warnings';
import { formatPercent } from '../../shared/text/quantities';
import type { Session } from '../../workers/session';
import { readSettings } from '../../workers/settings';
import { prepareOutFolder, writeOutFolder } from '../out-folder';
import { taskQueueFor, withSession, withWorker } from '../session';
import { claimStudyId, findWorkflow } from '../study-id';
import { print, printError, printJson, printWarnings, tell } from '../terminal/print';
import { StudyDisplay } from '../terminal/study-display';
import { resultOf } from '../workflow-result';

const TEARDOWN_POLL_MS = 200;

interface RunOptions {
  readonly out?: string;
  readonly worker: boolean;
  readonly json?: boolean;
}

export async function run(file: string, options: RunOptions): Promise<void> {
  // The workflow checks the study too. Here a mistake is found without waiting for a server.
  const read = await readStudyFile(file, options.worker ? readSettings() : undefined);
  printWarnings(studyWarnings(read.study));
  if (options.out) await prepareOutFolder(options.out);
  await withSession((session) => runIn(session, file, read, options));
}

async function runIn(session: Session, file: string, read: ReadStudy, options: RunOptions): Promise<void> {
  const claimed = await claimStudyId(session, file, read, options.worker);
  const { id, taskQueue = options.worker ? taskQueueFor(id) : TASK_QUEUE } = claimed;
  const out = options.out ?? path.join('sonde-results', id);
  const follow = async (): Promise<StudyResult> => {
    const sonde = new Sonde(session.client);
    const handle = claimed.taskQueue
      ? sonde.study(id)
      : await sonde.start({ file: path.resolve(file) }, { id, taskQueue });
    tell(`${claimed.taskQueue ? 'Picking up the unfinished study' : 'Study'} ${id}`);
    if (session.webUi) tell(`Web UI: ${session.webUi}/namespaces/default/workflows/${encodeURIComponent(id)}`);
    return watchToEnd(handle).catch(async (error: unknown) => {
      if (error instanceof WorkflowEnded && error.reason === 'Terminated') await untilTornDown(session, id);
      throw error;
    });
  };
  let result: StudyResult;
  try {
    result = await (options.worker ? withWorker(session, taskQueue, follow) : follow());
  } catch (error) {
    printLeaks(await leftovers(session.store, id));
    if ((await session.store.samples.list(id)).length === 0) throw error;
    await save(session, id, out).catch((problem: unknown) => printError(messageOf(problem)));
    // Even for bad input: its exit status would promise that nothing was deployed.
    throw new Error(messageOf(error));
  } finally {
    claimed.release();
  }
  report(result, options);
  await save(session, id, out, result);
}

/** The children of a terminated study are only asked to cancel, and this command's worker may be their only one. */
async function untilTornDown(session: Session, studyId: string): Promise<void> {
  for (const { deploymentId } of await session.store.ledger.list({ studyId })) {
    while ((await findWorkflow(session, deploymentId))?.isRunning) await sleep(TEARDOWN_POLL_MS);
  }
}

async function watchToEnd(study: StudyHandle): Promise<StudyResult> {
  const display = new StudyDisplay();
  const ended = new AbortController();
  const watch = async (): Promise<void> => {
    for await (const status of study.watch({ signal: ended.signal })) display.show(status);
    display.show(await study.status());
  };
  // The study matters more than its display.
  const watching = watch().catch(() => {});
  return resultOf(study).finally(async () => {
    ended.abort();
    await watching;
    display.close();
  });
}

function report(result: StudyResult, { json }: RunOptions): void {
  if (json) printJson(result);
  else print([summarise(result), ...(result.phases ? [describePhases(result.phases)] : [])].join('\n\n'));
  printWarnings(result.warnings);
  printLeaks(result.leaks);
}

function printLeaks(leaks: readonly Leak[]): void {
  printWarnings(leaks.map((leak) => ({ kind: 'leak', message: describeLeak(leak) })));
}

function describePhases({ phases, effects }: PhasesResult): string {
  const shares = phases.map(({ name, share }) => `${name} ${formatPercent(share)}`);
  return [`Phases: ${shares.join(', ')}`, ...effects.map(({ text }) => `  ${text}`)].join('\n');
}

async function save({ store }: Session, id: string, out: string, result?: StudyResult): Promise<void> {
  if (await store.runs.get(id)) {
    const { exportTo } = await import('./export.js');
    return tell(`Results in ${out}: ${(await exportTo(out, store, id)).join(', ')}`);
  }
  await writeOutFolder(out, { 'result.json': `${JSON.stringify(result, null, 2)}\n` });
  tell(
    `Wrote result.json in ${out}. The rest is in the workers' store: run "sonde export ${id}" with their SONDE_DATABASE_URL or SONDE_HOME.`,
  );
}
