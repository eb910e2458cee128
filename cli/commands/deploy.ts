import { randomUUID } from 'node:crypto';
import path from 'node:path';
import type { WorkflowHandle } from '@temporalio/client';
import type { Command } from 'commander';
import { readServiceLogs } from '../../activities/deployment/teardown';
import { createHostProviders } from '../../activities/hosts/providers';
import { listArtifacts, loadArtifactWarnings } from '../../activities/store/artifacts';
import { readStudyFile } from '../../activities/study/read-study';
import { askingOnChange } from '../../client/changes';
import { parseAssignments } from '../../shared/advice/configuration';
import {
  type DeploymentInput,
  type DeploymentResult,
  KEPT_QUERY,
  type KeptDeployment,
} from '../../shared/contracts/deployment';
import { describeKept, describeOutcome } from '../../shared/deployment/describe';
import { readChoice } from '../../shared/deployment/read-choice';
import { usesWarnings } from '../../shared/deployment/reruns';
import { counted } from '../../shared/text/quantities';
import { slug } from '../../shared/text/wording';
import { readSettings } from '../../workers/home/settings';
import type { Session } from '../../workers/session';
import { withSession } from '../temporal/session';
import { printLeaks, refreshUntil, resultOf, withOwnWorkflow } from '../temporal/workflows';
import { EXIT_STATUS } from '../terminal/exit';
import { LiveLogs } from '../terminal/live-logs';
import { examples, JSON_HELP } from '../terminal/options';
import { print, printJson, printWarnings, tell } from '../terminal/print';

const FOLLOW_INTERVAL_MS = 400;

interface DeployOptions {
  readonly keep?: boolean;
  readonly json?: boolean;
}

export function define(command: Command): void {
  command
    .argument('<study>', 'the study file')
    .argument('[name=value...]', 'a value for each dimension')
    .option('--keep', 'leave it up until Ctrl-C, also after a failure')
    .option('--json', JSON_HELP)
    .addHelpText(
      'after',
      examples('sonde deploy study.yaml workers=2 tasks=32', 'sonde deploy study.yaml workers=2 tasks=32 --keep'),
    )
    .action(deploy);
}

async function deploy(file: string, assignments: string[], { keep, json }: DeployOptions): Promise<void> {
  // The workflow checks both too. Here a mistake is found without waiting for a server.
  const { study } = await readStudyFile(file, readSettings());
  printWarnings(usesWarnings(study));
  const configuration = readChoice(study.space, parseAssignments(assignments));
  const workflowId = `${slug(study.name)}-deploy-${randomUUID().slice(0, 6)}`;
  const result = await withSession((session) =>
    deployIn(session, workflowId, { file: path.resolve(file), configuration, keep }).finally(() =>
      tellOfArtifacts(session, workflowId),
    ),
  );
  if (json) printJson(result);
  else print(describeOutcome(result));
  printLeaks(result.leaks);
  if (result.status !== 'ok' || result.leaks.length > 0) process.exitCode = EXIT_STATUS.failed;
}

function deployIn(session: Session, workflowId: string, input: DeploymentInput): Promise<DeploymentResult> {
  return withOwnWorkflow(session, { type: 'deployment', workflowId, input }, async (handle) => {
    tell(`Deployment ${workflowId}`);
    const ended = new AbortController();
    const following = followLogs(session, workflowId, ended.signal);
    if (input.keep) void announceKept(handle, ended.signal);
    try {
      return await resultOf<DeploymentResult>(handle);
    } catch (error) {
      const left = await session.store.ledger.list({ deploymentId: workflowId });
      printWarnings(
        left.map(({ resource }) => ({ kind: 'leak', message: `${resource} is left. Try "sonde cleanup".` })),
      );
      throw error;
    } finally {
      ended.abort();
      await following;
    }
  });
}

async function tellOfArtifacts({ store }: Session, id: string): Promise<void> {
  const { length } = await listArtifacts(store, id);
  if (length > 0) tell(`Kept ${counted(length, 'artifact')}, for "sonde export ${id} --out FOLDER".`);
  printWarnings(await loadArtifactWarnings(store, id));
}

async function followLogs({ store, settings }: Session, deploymentId: string, ended: AbortSignal): Promise<void> {
  // Services outlive their activities, so the store has their output only up to when they were ready.
  const context = { ...settings, store };
  const hosts = createHostProviders(context);
  const live = new LiveLogs();
  const catchUp = async (): Promise<void> => {
    const services = await readServiceLogs({ ...context, hosts }, deploymentId);
    live.show([...(await store.logs.list(deploymentId)), ...services]);
  };
  await refreshUntil(ended, FOLLOW_INTERVAL_MS, catchUp);
  await catchUp().finally(() => hosts.close());
  live.close();
}

function announceKept(handle: WorkflowHandle, ended: AbortSignal): Promise<void> {
  const announced = new AbortController();
  const keptAt = askingOnChange(() => handle.query<KeptDeployment | undefined>(KEPT_QUERY));
  return refreshUntil(AbortSignal.any([ended, announced.signal]), FOLLOW_INTERVAL_MS, async () => {
    const { answer: kept } = await keptAt(await handle.describe());
    if (!kept) return;
    announced.abort();
    tell(describeKept(kept));
  });
}
