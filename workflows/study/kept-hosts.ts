import { CancellationScope, condition } from '@temporalio/workflow';
import { messageOf, rootCause } from '../../shared/errors';
import type { Configuration } from '../../shared/space/dimension';
import { tearDown } from '../cleanup';
import type { Progress } from './progress';

/** Idle hosts wait as long as their slowest deployment took, which is what replacing them would cost, and at least this. */
const LEAST_IDLE_MS = 60_000;

/** Hosts that a deployment has left up. The ledger lists them under its id until the next one takes them over. */
interface Idle {
  readonly deploymentId: string;
  readonly configuration: Configuration;
  readonly sinceMs: number;
}

/** The hosts that wait between two deployments of a study: at most one set for each of its `parallel` lanes. */
export class KeptHosts {
  /** What each lane ran last, whether or not its hosts are still up, so that a fault does not change the next order. */
  readonly latest: (Configuration | null)[] = [];
  private readonly idle = new Map<number, Idle>();
  private readonly releasing = new Set<number>();
  private patienceMs = LEAST_IDLE_MS;
  private isClosed = false;

  constructor(private readonly progress: Progress) {}

  /** They are released unless a deployment takes them soon. */
  keep(lane: number, deploymentId: string, configuration: Configuration, deployedSeconds: number): void {
    const hosts = { deploymentId, configuration, sinceMs: Date.now() };
    const isTaken = (): boolean => this.idle.get(lane) !== hosts;
    this.idle.set(lane, hosts);
    this.patienceMs = Math.max(this.patienceMs, Math.ceil(1000 * deployedSeconds));
    void CancellationScope.nonCancellable(async () => {
      await condition(() => isTaken() || this.areUnwanted, this.patienceMs);
      if (isTaken()) return;
      this.releasing.add(lane);
      await this.release(deploymentId);
      this.charge(lane);
      this.releasing.delete(lane);
    });
  }

  /** The lane's next deployment waits for this, since a teardown might undo its work. */
  isReleasing(lane: number): boolean {
    return this.releasing.has(lane);
  }

  /** Returns the id of the deployment that left the lane's hosts, if they are up. */
  take(lane: number, next: Configuration): string | undefined {
    const hosts = this.idle.get(lane);
    this.charge(lane);
    this.latest[lane] = next;
    return hosts?.deploymentId;
  }

  /** Destroys what the ledger lists under the deployment. */
  async release(deploymentId: string): Promise<void> {
    const { leaks } = await CancellationScope.nonCancellable(() => tearDown(deploymentId)).catch((error: unknown) => ({
      leaks: [{ deploymentId, resource: 'the kept hosts', reason: messageOf(rootCause(error)) }],
    }));
    this.progress.addLeaks(leaks);
  }

  /** For the end of a run, when no deployment is running. */
  async releaseAll(): Promise<void> {
    this.isClosed = true;
    if (this.idle.size > 0) await CancellationScope.nonCancellable(() => condition(() => this.idle.size === 0));
  }

  /** A deployment that waits for a machine of its pool may be waiting for these very hosts. */
  private get areUnwanted(): boolean {
    const { isPaused, halt, isWaitingForHosts } = this.progress;
    return this.isClosed || isPaused || halt !== undefined || isWaitingForHosts;
  }

  /** Ends the lane's idle time, which counts toward the cost budget. */
  private charge(lane: number): void {
    const hosts = this.idle.get(lane);
    if (hosts) this.progress.addIdleTime(hosts.configuration, (Date.now() - hosts.sinceMs) / 1000);
    this.idle.delete(lane);
  }
}
