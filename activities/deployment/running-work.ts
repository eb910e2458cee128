/** One task of a deployment, or without `task`, all of them. */
interface Scope {
  readonly deploymentId: string;
  readonly task?: string;
}

interface Work extends Scope {
  readonly controller: AbortController;
  readonly ended: Promise<unknown>;
}

/**
 * What this worker is doing for each deployment. The server may give up on an activity that is still running here,
 * after an outage or a terminate, and its successor must not overlap it.
 */
export class RunningWork {
  private readonly running = new Set<Work>();

  constructor(private readonly abortReason: () => Error) {}

  /** Stops the earlier work in the scope, waits for it to end, and then runs `action`. */
  replace<Result>({ deploymentId, task }: Scope, action: (replaced: AbortSignal) => Promise<Result>): Promise<Result> {
    const earlier = [...this.running].filter(
      (work) => work.deploymentId === deploymentId && (task === undefined || work.task === task),
    );
    for (const { controller } of earlier) controller.abort(this.abortReason());
    const controller = new AbortController();
    const ended = Promise.allSettled(earlier.map((work) => work.ended)).then(() => action(controller.signal));
    const work = { deploymentId, task, controller, ended };
    this.running.add(work);
    return ended.finally(() => this.running.delete(work));
  }
}
