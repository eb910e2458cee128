import path from 'node:path';
import type { Command } from 'commander';
import pWaitFor from 'p-wait-for';
import { gatherEarlier } from '../../activities/study/earlier';
import { type ReadStudy, readStudyFile } from '../../activities/study/read-study';
import { leftovers } from '../../activities/study/stored';
import { WorkflowEnded } from '../../client/outcome';
import { Sonde } from '../../client/sonde';
import type { StudyHandle } from '../../client/study-handle';
import { type StudyInput, type StudyResult, TASK_QUEUE } from '../../shared/contracts/study';
import { usesWarnings } from '../../shared/deployment/reruns';
import { messageOf } from '../../shared/errors';
import { LIMITS } from '../../shared/limits';
import { summariseStudyPhases } from '../../shared/phases/summary';
import { summarise } from '../../shared/report/text/summary';
import type { Configuration } from '../../shared/space/dimension';
import { studyWarnings } from '../../shared/study/warnings';
import { counted } from '../../shared/text/quantities';
import { readSettings } from '../../workers/home/settings';
import type { Session } from '../../workers/session';
import { asBegun, describeEarlier, findEnded } from '../files/earlier-studies';
import { prepareOutFolder, writeOutFolder } from '../files/out-folder';
import { taskQueueFor, withSession, withWorker } from '../temporal/session';
import { claimStudyId } from '../temporal/study-id';
import { findWorkflow, printLeaks, resultOf } from '../temporal/workflows';
import { EXIT_STATUS } from '../terminal/exit';
import { collect, examples, JSON_HELP, SET_HELP, wholeNumber } from '../terminal/options';
import { print, printError, printJson, printWarnings, tell } from '../terminal/print';
import { StudyDisplay } from '../terminal/study-display';

const TEARDOWN_POLL_MS = 200;

const EARLY_STOPS: Partial<Record<StudyResult['stoppedBy'], string>> = {
  space: 'every configuration has been deployed',
  decided: 'the comparison is decided',
};

const FRESH_COMPARISON =
  'The study has changed, so the verdict rests on the new deployments alone. Give it as many as a whole comparison needs.';

interface RunOptions {
  readonly out?: string;
  readonly more?: number;
  readonly set?: readonly string[];
  readonly worker: boolean;
  readonly json?: boolean;
}

export function define(command: Command): void {
  command
    .description(
      'Runs a study on Temporal. It picks up an unfinished study of the same path and content. Ctrl-C tears down and keeps the samples. A study with "compare" exits 1 for worse, and 3 for inconclusive.',
    )
    .argument('<study>', 'the study file')
    .option('--out <dir>', 'where to write the results (default: sonde-results/ID)')
    .option(
      '--more <n>',
      'go on from the latest ended run of this study, with n more deployments',
      wholeNumber(1, LIMITS.budget),
    )
    .option('--set <key=value>', SET_HELP, collect)
    .option('--no-worker', 'leave the work to the workers of the task queue "sonde"')
    .option('--json', JSON_HELP)
    .addHelpText(
      'after',
      examples(
        'sonde run study.yaml --out results',
        'sonde run study.yaml --more 20',
        "sonde run study.yaml --set budget=40 --set 'space.threads=[1, 8]'",
        'TEMPORAL_ADDRESS=temporal.internal:7233 sonde run study.yaml --no-worker',
      ),
    )
    .action(run);
}

async function run(file: string, options: RunOptions): Promise<void> {
  // The workflow checks the study too. Here a mistake is found without waiting for a server.
  const read = await readStudyFile(file, options.worker ? readSettings() : undefined, options.set);
  printWarnings([...studyWarnings(read.study), ...usesWarnings(read.study)]);
  if (options.out) await prepareOutFolder(options.out);
  await withSession((session) => runIn(session, file, read, options));
}

async function runIn(session: Session, file: string, read: ReadStudy, options: RunOptions): Promise<void> {
  const claimed = await claimStudyId(session, file, await asBegun(session.store, read), options.worker);
  const { id, taskQueue = options.worker ? taskQueueFor(id) : TASK_QUEUE } = claimed;
  const out = options.out ?? path.join('sonde-results', id);
  const follow = async (): Promise<StudyResult> => {
    const sonde = new Sonde(session.client);
    const handle = claimed.taskQueue
      ? sonde.study(id)
      : await sonde.start(await inputOf(session, file, read, options), { id, taskQueue });
    tell(`${claimed.taskQueue ? 'Picking up the unfinished study' : 'Study'} ${id}`);
    if (claimed.taskQueue && options.more)
      tell('It keeps the budget that it has. Give --more again once it has ended.');
    if (session.webUi) tell(`Web UI: ${session.webUi}/namespaces/default/workflows/${encodeURIComponent(id)}`);
    return watchToEnd(handle, read.study.baseline).catch(async (error: unknown) => {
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
    // An InputError becomes a plain one too, because its exit status would promise that nothing was deployed.
    throw new Error(messageOf(error));
  } finally {
    claimed.release();
  }
  report(result, options);
  const early = options.more && EARLY_STOPS[result.stoppedBy];
  if (early) tell(`It needed no more deployments, since ${early}.`);
  await save(session, id, out, result);
  if (result.comparison?.verdict === 'worse') process.exitCode = EXIT_STATUS.failed;
  if (result.comparison?.verdict === 'inconclusive') process.exitCode = EXIT_STATUS.inconclusive;
}

/** The workflow's input. It also tells the user what the study takes from earlier ones. */
async function inputOf({ store }: Session, file: string, read: ReadStudy, options: RunOptions): Promise<StudyInput> {
  const more =
    options.more === undefined ? undefined : { from: await findEnded(store, read), deployments: options.more };
  // Other workers may have a store of their own, which holds what `reuse` and `prior` name.
  if (options.worker || more) {
    const earlier = await gatherEarlier({ store }, read, more);
    if (more && earlier.inherited.length > 0)
      tell(`Going on from ${more.from}, which has ${counted(earlier.inherited.length, 'sample')}.`);
    else if (more && read.study.compare) tell(FRESH_COMPARISON);
    for (const line of describeEarlier(earlier)) tell(line);
    printWarnings(earlier.warnings);
  }
  return { file: path.resolve(file), set: options.set, more };
}

/** The children of a terminated study are only asked to cancel, and this command's worker may be their only one. */
async function untilTornDown(session: Session, studyId: string): Promise<void> {
  for (const { deploymentId } of await session.store.ledger.list({ studyId })) {
    await pWaitFor(async () => !(await findWorkflow(session, deploymentId))?.isRunning, { interval: TEARDOWN_POLL_MS });
  }
}

async function watchToEnd(study: StudyHandle, baseline: Configuration | undefined): Promise<StudyResult> {
  const display = new StudyDisplay(baseline);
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
  else print([summarise(result), ...(result.phases ? [summariseStudyPhases(result.phases)] : [])].join('\n\n'));
  printWarnings(result.warnings);
  printLeaks(result.leaks);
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
