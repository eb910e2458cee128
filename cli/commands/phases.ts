import { randomBytes } from 'node:crypto';
import path from 'node:path';
import type { WorkflowHandle } from '@temporalio/client';
import { type Command, Option } from 'commander';
import { parsePhasesInput } from '../../activities/phases/input';
import { parseAssignments } from '../../shared/advice/configuration';
import type { PhasesInput, PhasesResult } from '../../shared/contracts/phases';
import { InputError } from '../../shared/errors';
import { summarisePhases } from '../../shared/phases/summary';
import { PHASE_METHODS, type PhaseProgress } from '../../shared/study/phases';
import type { PhaseOptions } from '../../shared/study/study';
import type { Session } from '../../workers/session';
import { prepareOutFolder } from '../files/out-folder';
import { commaList, type TraceFileOptions, withTraceFileOptions } from '../files/read-options';
import { withSession } from '../temporal/session';
import { lastHeartbeat, refreshUntil, resultOf, withOwnWorkflow } from '../temporal/workflows';
import { collect, examples, JSON_HELP, wholeNumber } from '../terminal/options';
import { print, printJson, printWarnings, tell } from '../terminal/print';
import { exportTo } from './export';

const PROGRESS_INTERVAL_MS = 2000;
const PROGRESS_LABELS: Record<PhaseProgress['stage'], string> = {
  crbm: 'Training the CRBM',
  phases: 'Finding the phases',
  forecast: 'Training the forecast',
};

interface SourceOptions extends TraceFileOptions {
  readonly study?: string;
  readonly prometheus?: string;
  readonly query?: readonly string[];
  readonly from?: string;
  readonly to?: string;
  readonly step?: string;
  readonly token?: string;
}

type CommandOptions = PhaseOptions & SourceOptions & { readonly out: string; readonly json?: boolean };

export function define(command: Command): void {
  withTraceFileOptions(command)
    .argument('[trace...]', 'CSV, JSON Lines, sar, sadf, vmstat, dstat, nmon, Grafana or Prometheus files')
    .requiredOption('--out <dir>', 'where to write the results')
    .option('--study <id>', "use a stored study's telemetry")
    .option('--prometheus <url>', 'read from a live Prometheus')
    .option('--query <name=promql>', 'a column to read from Prometheus; repeat for more', collect)
    .option('--from <time>', 'the start of the range: a date and time, or how long ago, such as 2h')
    .option('--to <time>', 'the end of the range (default: now)')
    .option('--step <duration>', 'the time between readings (default: 15s)')
    .option('--token <secret>', "the name of the variable that holds Prometheus's bearer token")
    .option('--phases <k>', 'how many (default: as many as the traces show)', wholeNumber(1))
    .addOption(new Option('--method <name>', 'how to find them (default: crbm-hmm)').choices(PHASE_METHODS))
    .option('--seed <s>', 'for every random choice', wholeNumber(0))
    .option('--columns <names>', 'the columns to use, between commas; * matches anything', commaList)
    .option('--ignore <names>', 'the columns to leave out', commaList)
    .option('--history <rows>', 'how many earlier rows the CRBM sees', wholeNumber(1))
    .option('--hidden <units>', "the CRBM's hidden units", wholeNumber(1))
    .option('--epochs <n>', 'the most passes of training', wholeNumber(0))
    .option('--json', JSON_HELP)
    .addHelpText(
      'after',
      examples(
        'sonde phases node1.csv node2.csv --out phases',
        'sonde phases --study redis-3fa2c1.1 --phases 3 --out phases',
        "sonde phases --prometheus http://localhost:9090 --query 'cpu=sum(rate(process_cpu_seconds_total[1m]))' --from 6h --out phases",
      ),
    )
    .action(phases);
}

async function phases(files: readonly string[], { out, json, ...options }: CommandOptions): Promise<void> {
  const input = inputOf(files, options);
  parsePhasesInput(input);
  await prepareOutFolder(out);
  await withSession(async (session) => {
    const result = await train(session, input);
    const remarks = [...(result.change ? [result.change] : []), ...result.effects].map(({ text }) => text);
    if (json) printJson(result);
    else print([summarisePhases(result), remarks.join('\n')].filter(Boolean).join('\n\n'));
    for (const { kind, message } of result.warnings) if (kind === 'columns-used') tell(message);
    printWarnings([
      ...result.warnings.filter(({ kind }) => kind !== 'columns-used'),
      ...(result.measurementWarnings ?? []),
    ]);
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
    void showProgress(session, handle, ended.signal);
    return resultOf<PhasesResult>(handle).finally(() => ended.abort());
  });
}

function showProgress({ client }: Session, handle: WorkflowHandle, signal: AbortSignal): Promise<void> {
  let shown = '';
  return refreshUntil(signal, PROGRESS_INTERVAL_MS, async () => {
    const progress = await lastHeartbeat<PhaseProgress>(client, handle);
    const line = progress ? `${PROGRESS_LABELS[progress.stage]}: ${progress.done} of at most ${progress.total}` : shown;
    if (line !== shown && !signal.aborted) tell(line);
    shown = line;
  });
}
