import { setTimeout as sleep } from 'node:timers/promises';
import type { Readiness } from '../../shared/study/study';
import { formatSeconds } from '../../shared/text/quantities';
import type { Host, Job } from '../hosts/host';
import { probeIdOf } from './attempt';
import { faultOfExit, StepFault } from './faults';

const FIRST_PAUSE_MS = 20;
const LONGEST_PAUSE_MS = 500;

/** Returns once the service is ready. Throws a StepFault as soon as it dies, or when its time is up. */
export async function awaitReady(
  host: Host,
  job: Job,
  ready: Readiness | undefined,
  signal: AbortSignal,
): Promise<void> {
  if (!ready) return;
  const decided = new AbortController();
  const until = AbortSignal.any([signal, decided.signal]);
  // These race, since a probe that hangs must not hide the death of the service.
  const watches = [
    poll(() => probe(host, job, ready, until), until),
    poll(() => assertRunning(host, job).then(() => false), until),
    sleep(ready.timeoutMs, undefined, { signal: until }).then(() => {
      throw new StepFault('error', `was not ready within ${formatSeconds(ready.timeoutMs / 1000)}`);
    }),
  ];
  try {
    await Promise.race(watches);
  } finally {
    decided.abort();
    await Promise.allSettled(watches);
  }
  // Something else may have answered on its port.
  await assertRunning(host, job);
}

async function assertRunning(host: Host, job: Job): Promise<void> {
  const { isRunning, exitStatus, isOutOfMemory } = await host.serviceState(job.id);
  if (isRunning) return;
  const { kind, message } = faultOfExit(exitStatus, isOutOfMemory);
  throw new StepFault(kind, `${message} before it was ready`, exitStatus);
}

async function poll(isDone: () => Promise<boolean>, signal: AbortSignal): Promise<void> {
  for (let pauseMs = FIRST_PAUSE_MS; !(await isDone()); pauseMs = Math.min(1.5 * pauseMs, LONGEST_PAUSE_MS)) {
    await sleep(pauseMs, undefined, { signal });
  }
}

async function probe(host: Host, job: Job, ready: Readiness, signal: AbortSignal): Promise<boolean> {
  if (ready.kind === 'run') {
    const { exitStatus } = await host.run({ id: probeIdOf(job.id), command: ready.command, env: job.env }, { signal });
    return exitStatus === 0;
  }
  const port = typeof ready.port === 'string' ? Number(job.env[ready.port]) : ready.port;
  if (ready.kind === 'port') return host.isListening(port as number);
  if (port === undefined) return host.answersHttp(ready.url);
  // A service may listen on only one of the two.
  for (const address of new Set(['127.0.0.1', host.address])) {
    if (await host.answersHttp(`http://${address.includes(':') ? `[${address}]` : address}:${port}${ready.url}`))
      return true;
  }
  return false;
}
