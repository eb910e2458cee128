import { executeChild, proxyActivities } from '@temporalio/workflow';

const { nothing } = proxyActivities<{ nothing(): Promise<void> }>({ startToCloseTimeout: '1m' });

export interface Child {
  readonly type: string;
  readonly taskQueue: string;
  readonly workflowId: string;
  readonly args: unknown[];
}

/** The least that Temporal takes for five steps. */
export async function bare(): Promise<void> {
  for (let step = 0; step < 5; step++) await nothing();
}

/** Runs the children one after another, and returns the milliseconds that each took. */
export async function timeChildren(children: readonly Child[]): Promise<number[]> {
  const times: number[] = [];
  for (const { type, ...options } of children) {
    const startedAtMs = Date.now();
    await executeChild(type, options);
    times.push(Date.now() - startedAtMs);
  }
  return times;
}
