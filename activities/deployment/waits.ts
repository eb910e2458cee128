import pLimit from 'p-limit';
import { formatSeconds } from '../../shared/text/quantities';
import type { Wait } from './journal';
import type { LaunchContext } from './launch-context';

/** A worker that is killed during a wait loses at most this much of it. */
const SAVE_INTERVAL_MS = 5000;

/**
 * Runs `create`, and notes each of its waits for room: in the study's status, in the deployment's logs, and in the
 * journal, from which the sample learns how long it was not deployed.
 */
export async function notingWaits(
  context: LaunchContext,
  task: string,
  create: (onWait: (what?: string) => void) => Promise<unknown>,
): Promise<void> {
  const { journal, deps, launch, secrets } = context;
  const key = { studyId: launch.studyId, deploymentId: launch.deploymentId, step: task, attempt: 1 };
  const startedAtMs = Date.now();
  const inOrder = pLimit(1);
  let text = '';
  let current: { readonly what: string; readonly fromMs: number } | undefined;

  const save = (): void => {
    if (!current) return;
    const [wait, log] = [
      { fromMs: current.fromMs, toMs: Date.now() },
      { ...key, startedAtMs, text },
    ];
    // A store that is busy now must not cost the host its place.
    void inOrder(() => Promise.all([journal.saveWait(task, wait), deps.store.logs.put(log)])).catch(() => undefined);
  };
  const onWait = (said?: string): void => {
    const what = said && secrets.mask(said);
    if (what === current?.what) return;
    const fromMs = current?.fromMs ?? Date.now();
    text += `[sonde: ${what ? `waiting for ${what}` : `waited ${formatSeconds((Date.now() - fromMs) / 1000)}`}]\n`;
    if (what) current = { what, fromMs };
    save();
    if (!what) current = undefined;
    context.onWait(what);
  };

  const saving = setInterval(save, SAVE_INTERVAL_MS);
  try {
    await create(onWait);
  } finally {
    clearInterval(saving);
    onWait();
    await inOrder(() => undefined);
  }
}

/** The time for which any host waited. Replicas wait side by side, so overlaps count once. */
export function secondsWaited(waits: readonly Wait[]): number {
  let [totalMs, reachedMs] = [0, 0];
  for (const { fromMs, toMs } of waits.toSorted((left, right) => left.fromMs - right.fromMs)) {
    totalMs += Math.max(0, toMs - Math.max(fromMs, reachedMs));
    reachedMs = Math.max(reachedMs, toMs);
  }
  return totalMs / 1000;
}
