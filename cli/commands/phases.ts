import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { defaultPayloadConverter, type WorkflowHandle } from '@temporalio/client';
import { parsePhasesInput } from '../../activities/phases/input';
import { parseAssignments } from '../../shared/advice/configuration';
import type { PhasesInput, PhasesResult } from '../../shared/contracts/phases';
import { InputError } from '../../shared/errors';
import { summarisePhases } from '../../shared/phases/summary';
import type { PhaseProgress } from '../../shared/study/phases';
import type { PhaseOptions } from '../../shared/study/study';
import type { Session } from '../../workers/session';
import { prepareOutFolder } from '../out-folder';
import { withOwnWorkflow } from '../own-workflow';
import { withSession } from '../session';
import { print, printJson, printWarnings, tell } from '../terminal/print';
import { resultOf } from '../workflow-result';
import { exportTo } from './export';

const PROGRESS_INTERVAL_MS = 2000;
const STAGES: Record<PhaseProgress['stage'], string> = {
  crbm: 'Training the CRBM',
  phases: 'Finding the phases',
  forecast: 'Training the forecast',
};

interface SourceOptions {
  readonly study?: string;
  readonly prometheus?: string;
  readonly query?: readonly string[];
  readonly from?: string;
  readonly to?: string;
  readonly step?: string;
  readonly token?: string;
}

type CommandOptions = PhaseOptions & SourceOptions & { readonly out: string; readonly json?: boolean };

export async function phases(files: readonly string[], { out, json, ...options }: CommandOptions): Promise<void> {
  const input = inputOf(files, options);
  parsePhasesInput(input);
  await prepareOutFolder(out);
  await withSession(async (session) => {
    const result = await train(session, input);
    if (json) printJson(result);
    else
      print([summarisePhases(result), result.effects.map(({ text }) => text).join('\n')].filter(Boolean).join('\n\n'));
    printWarnings(result.warnings);
    tell(`Results in ${out}: ${(await exportTo(out, session.store, result.id)).join(', ')}`);
  });
}

function inputOf(files: readonly string[], options: PhaseOptions & SourceOptions): PhasesInput {
  const { study, prometheus: url, query = [], from = '', to, step, token, ...settings } = options;
  if ([files[0], study, url].filter((source) => source !== undefined).length !== 1) {
    throw new InputError('Give one source of traces: files, --study ID or --prometheus URL.');
  }
  if (url !== undefined) {
    if (query.length === 0 || !from)
      throw new InputError('--prometheus needs --from, and at least one --query NAME=PROMQL.');
    return { ...settings, prometheus: { url, queries: parseAssignments(query), from, to, step, token } };
  }
  if (query.length > 0 || from || to || step || token)
    throw new InputError('--query, --from, --to, --step and --token go with --prometheus URL.');
  return study === undefined
    ? { ...settings, traces: files.map((file) => path.resolve(file)) }
    : { ...settings, studyId: study };
}

function train(session: Session, input: PhasesInput): Promise<PhasesResult> {
  const workflowId = `phases-${randomBytes(4).toString('hex')}`;
  return withOwnWorkflow(session, { type: 'phases', workflowId, input }, (handle) => {
    const ended = new AbortController();
    // The training matters more than its display.
    showProgress(handle, ended.signal).catch(() => {});
    return resultOf<PhasesResult>(handle).finally(() => ended.abort());
  });
}

async function showProgress(handle: WorkflowHandle, signal: AbortSignal): Promise<void> {
  for (let shown = ''; ; ) {
    await sleep(PROGRESS_INTERVAL_MS, undefined, { signal });
    const payload = (await handle.describe()).raw.pendingActivities?.[0]?.heartbeatDetails?.payloads?.[0];
    const progress = payload && defaultPayloadConverter.fromPayload<PhaseProgress | undefined>(payload);
    const line = progress ? `${STAGES[progress.stage]}: ${progress.done} of at most ${progress.total}` : shown;
    if (line !== shown && !signal.aborted) tell(line);
    shown = line;
  }
}
