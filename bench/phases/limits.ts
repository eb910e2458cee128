import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { table } from '../../cli/terminal/table';
import type { StudyResult } from '../../shared/contracts/study';
import { WORTH_ADVICE } from '../../shared/phases/limits/wording';
import type { Limit } from '../../shared/study/phases';
import { formatNumber, formatPercent } from '../../shared/text/quantities';
import { readSettings } from '../../workers/home/settings';
import { openSession, type Session } from '../../workers/session';
import { startWorker } from '../../workers/worker';
import { environmentFor, printChecks, withScratchFolder } from '../rig';
import { PROGRAMS, type Program, type Resources } from './limits-programs';

// Whether a study names the limit of a real program rightly, and whether its advice holds when it is followed.
// It needs root, two cores, and xz, sqlite3, python3, perl, curl, nginx and wrk.

const TASK_QUEUE = 'limits';
const MUST = 0.85;
/** More of something has helped if the program is this many times as fast. */
const HELPED = 1.25;
/** It is still a quota, since leaving its cgroup would also change its weight against the neighbours. */
const MORE_CORES = 1.99;
/** A folder in memory stands for a faster disk. */
const FAST_DISK = '/dev/shm';

/** What a deployment is given more of. */
type Gift = 'cores' | 'memory' | 'disk';

export interface Outcome {
  readonly program: Program;
  readonly isNoisy: boolean;
  readonly studyId: string;
  readonly limit?: Limit;
  readonly warnings: readonly string[];
  /** Absent when Sonde gave no advice. */
  readonly advice?: { readonly gift: Gift; readonly helps: boolean; readonly speedUp: number };
}

export function scoreLimits(): Promise<void> {
  return withScratchFolder((home) =>
    withWorker(home, async (session) => {
      const outcomes: Outcome[] = [];
      for (const program of PROGRAMS) {
        for (const isNoisy of [false, true]) {
          outcomes.push(await tryProgram(session, program, isNoisy));
          console.error(describeOutcome(outcomes[outcomes.length - 1]));
        }
      }
      printScores(outcomes);
    }),
  );
}

export async function withWorker(home: string, use: (session: Session) => Promise<void>): Promise<void> {
  const session = await openSession(readSettings(environmentFor(home)), { tell: console.error });
  try {
    const worker = await startWorker(session, { taskQueue: TASK_QUEUE });
    await use(session).finally(() => worker.stop());
  } finally {
    await session.close();
  }
}

/** One study finds the limit, and a second follows its advice. */
export async function tryProgram(session: Session, program: Program, isNoisy: boolean): Promise<Outcome> {
  const deploy = (study: object): Promise<StudyResult> =>
    session.client.workflow.execute('study', { workflowId: randomUUID(), taskQueue: TASK_QUEUE, args: [{ study }] });
  const neighbours = Array.from({ length: isNoisy ? os.availableParallelism() : 0 }, () =>
    spawn('sha256sum', ['/dev/zero'], { stdio: 'ignore' }),
  );
  const fastFolder = fs.mkdtempSync(path.join(FAST_DISK, 'sonde-bench-'));
  try {
    const first = await deploy(studyOf(program, '.'));
    const limit = first.phases?.limit;
    const warnings = (first.phases?.measurementWarnings ?? []).map(({ kind }) => kind);
    const outcome = { program, isNoisy, studyId: first.id, limit, warnings };
    const advice = limit && adviceOf(limit);
    if (!advice) return outcome;
    const given = studyOf(withMore(program, advice.gift, limit), advice.gift === 'disk' ? fastFolder : '.');
    const second = await deploy({ ...given, phases: false });
    return { ...outcome, advice: { ...advice, speedUp: speedOf(second) / speedOf(first) } };
  } finally {
    fs.rmSync(fastFolder, { recursive: true });
    await Promise.all(neighbours.map((neighbour) => Promise.all([once(neighbour, 'exit'), neighbour.kill()])));
  }
}

function adviceOf({ shares, wantsCores }: Limit): { gift: Gift; helps: boolean } | undefined {
  const stall = (['memory', 'disk'] as const).find((kind) => (shares[kind] ?? 0) >= WORTH_ADVICE);
  if (stall) return { gift: stall, helps: true };
  return wantsCores === undefined ? undefined : { gift: 'cores', helps: wantsCores };
}

/** It goes to the component that Sonde named. */
function withMore(program: Program, gift: Gift, { component }: Limit): Program {
  const raised = (host: Resources = {}): Resources => ({
    ...host,
    ...(gift === 'cores' && { cpus: MORE_CORES }),
    ...(gift === 'memory' && { memory_mb: undefined }),
  });
  const { server, host } = program;
  if (server && component === 'server') return { ...program, server: { ...server, host: raised(server.host) } };
  // A client without a limit was given every core already, so a claim about it is tested on its server.
  if (server?.host && !host) return { ...program, server: { ...server, host: raised(server.host) } };
  return { ...program, host: raised(host) };
}

function studyOf({ name, prepare = 'true', run, host, server }: Program, dataFolder: string): object {
  const serving = server && {
    id: 'serve',
    ports: ['PORT'],
    service: `echo "port=$PORT" >> "$SONDE_OUTPUT"\n${server.run}`,
    ready: { port: 'PORT' },
  };
  const isApart = server?.host !== undefined;
  const measured = { id: 'run', measure: true, run, ...(isApart && { inputs: { PORT: 'server.serve.port' } }) };
  const steps = [{ id: 'prepare', run: prepare }, ...(serving && !isApart ? [serving] : []), measured];
  return {
    name,
    space: { trial: [1, 2] },
    budget: 1,
    metrics: run.startsWith('wrk') ? { rps: { regex: 'Requests/sec:\\s+(\\S+)' } } : { wall_s: {} },
    env: { DATA: dataFolder },
    hosts: { client: { kind: 'local', ...host }, ...(isApart && { server: { kind: 'local', ...server.host } }) },
    components: {
      // A snapshot would read the prepared files, and so take them into the worker's own memory.
      client: { host: 'client', snapshot: false, steps },
      ...(isApart && { server: { host: 'server', steps: [serving] } }),
    },
  };
}

function speedOf({ metrics: { rps, wall_s } }: StudyResult): number {
  return rps ? rps.best.measured.value : 1 / wall_s.best.measured.value;
}

/** A load generator at its limit must be warned of, and no other program may be. */
function isRight({ program, limit, warnings }: Outcome): boolean {
  const isWarnedRightly = warnings.includes('load-generator') === (program.cause === 'load generator');
  return limit?.kind === program.kind && limit.component === program.component && isWarnedRightly;
}

function isBorneOut({ advice }: Outcome): boolean {
  return advice !== undefined && advice.speedUp >= HELPED === advice.helps;
}

export function describeOutcome(outcome: Outcome): string {
  const { program, isNoisy, limit, warnings, advice } = outcome;
  const followed =
    advice && `more ${advice.gift}: ${formatNumber(advice.speedUp)}×${isBorneOut(outcome) ? '' : ' WRONG'}`;
  const notes = [...warnings, ...(followed ? [followed] : [])].join('; ');
  return `${isRight(outcome) ? 'right' : 'WRONG'}  ${program.name}${isNoisy ? ', noisy' : ''}: ${limit?.text ?? 'no limit'} [${notes}]`;
}

export function printScores(outcomes: readonly Outcome[]): void {
  const groups = {
    all: outcomes,
    'held out': outcomes.filter(({ program }) => program.isHeldOut),
    alone: outcomes.filter(({ isNoisy }) => !isNoisy),
    'beside a neighbour': outcomes.filter(({ isNoisy }) => isNoisy),
  };
  const advised = (group: readonly Outcome[]): Outcome[] => group.filter(({ advice }) => advice);
  const count = (group: readonly Outcome[], holds: (outcome: Outcome) => boolean): string =>
    `${group.filter(holds).length} of ${group.length}`;
  const rows = Object.entries(groups).map(([name, group]) => [
    name,
    count(group, isRight),
    count(group, ({ limit }) => (limit?.kind ?? 'unknown') === 'unknown'),
    count(advised(group), isBorneOut),
    count(group, ({ warnings }) => warnings.includes('busy-machine')),
  ]);
  console.log(`${table([['Deployments', 'named rightly', 'cannot tell', 'advice held', 'busy machine'], ...rows])}\n`);
  printChecks([
    [`the limit is named rightly in ${formatPercent(MUST)}`, outcomes.filter(isRight).length >= MUST * outcomes.length],
    [
      `the advice holds in ${formatPercent(MUST)}`,
      outcomes.filter(isBorneOut).length >= MUST * advised(outcomes).length,
    ],
  ]);
}
