import { ApplicationFailure } from '@temporalio/activity';

interface Work {
  readonly deploymentId: string;
  readonly task?: string;
  readonly controller: AbortController;
  readonly ended: Promise<unknown>;
}

/**
 * What this worker is doing for each deployment. The server may give up on an activity that is still running here,
 * after an outage or a terminate, and its successor must not overlap it.
 */
export class RunningWork {
  private readonly running = new Set<Work>();

  /** Stops an earlier attempt of the same task, waits for it to end, and then runs `action`. */
  replace<Result>(
    deploymentId: string,
    task: string,
    action: (replaced: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    return this.start(deploymentId, task, action);
  }

  /** The same, for every task of the deployment. */
  replaceAll<Result>(deploymentId: string, action: () => Promise<Result>): Promise<Result> {
    return this.start(deploymentId, undefined, action);
  }

  private start<Result>(
    deploymentId: string,
    task: string | undefined,
    action: (replaced: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    const earlier = [...this.running].filter(
      (work) => work.deploymentId === deploymentId && (task === undefined || work.task === task),
    );
    for (const { controller } of earlier)
      controller.abort(ApplicationFailure.retryable('a later attempt has taken over'));
    const controller = new AbortController();
    const ended = Promise.allSettled(earlier.map((work) => work.ended)).then(() => action(controller.signal));
    const work = { deploymentId, task, controller, ended };
    this.running.add(work);
    return ended.finally(() => this.running.delete(work));
  }
}
