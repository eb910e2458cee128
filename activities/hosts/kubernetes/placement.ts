import type { V1Node, V1Pod } from '@kubernetes/client-node';
import { messageOf } from '../../../shared/errors';
import { formatSeconds } from '../../../shared/text/quantities';
import { HostInfeasible, HostLost, HostRefused, type HostRequest, type Waiting } from '../host';
import { pollCluster } from '../poll';
import { isOwn, statusOf } from '../provisioning';
import { definitionOf } from './definition';
import { isPassing } from './namespace';
import type { Pod } from './pod';
import { demandsOf, neverFitsNodes, neverFitsQuota, readScheduler } from './room';

/** The Cluster Autoscaler looks at waiting pods every 10 s, and Karpenter gathers them for up to 10 s. */
const NODE_WAIT_MS = 20_000;
const ROOM_WAIT_MS = 10 * 60_000;
/** The events by which those two say that a node is on its way. */
const NODE_IS_COMING = ['TriggeredScaleUp', 'Nominated'];
/** How a LimitRange refuses a size. */
const OUT_OF_RANGE = /(maximum|minimum) \S+ usage per/;

/** Makes a pod and waits until it has a node, for as long as there is hope of one. */
export class Placement {
  private unscheduledSinceMs?: number;
  private othersLastSeenMs = Date.now();

  constructor(
    private readonly pod: Pod,
    private readonly request: HostRequest<'kubernetes'>,
    private readonly waiting: Waiting,
  ) {}

  async run(): Promise<void> {
    await pollCluster(() => this.tryToCreate(), Number.POSITIVE_INFINITY, this.waiting.signal);
    await pollCluster(() => this.isScheduled(), Number.POSITIVE_INFINITY, this.waiting.signal);
  }

  private async tryToCreate(): Promise<boolean> {
    const { pod, request } = this;
    const found = await pod.namespace.pod(request.name);
    if (found && !isOwn(found.metadata?.labels, pod.tags)) {
      throw new HostRefused(`A pod named ${request.name} exists, and is not this study's.`);
    }
    try {
      return Boolean(found ?? (await pod.namespace.createPod(definitionOf(request, pod.tags))));
    } catch (error) {
      const [status, message] = [statusOf(error), messageOf(error).replace(/^pods "\S+" is forbidden: /, '')];
      if (status === undefined || isPassing(status)) throw error;
      const place = `the namespace "${pod.namespace.name}"`;
      if (OUT_OF_RANGE.test(message)) throw new HostInfeasible(`The pod's size is not allowed in ${place}: ${message}`);
      // A quota's use is unknown for a moment after it is made.
      if (!/exceeded quota|status unknown for quota/.test(message)) {
        throw new HostRefused(`Kubernetes refused to create a pod in ${place}: ${message}`);
      }
      if (neverFitsQuota(message, demandsOf(request))) {
        throw new HostInfeasible(`The deployment needs more than the whole quota of ${place}: ${message}`);
      }
      return await this.waitFor(`room in the quota of ${place}`, message);
    }
  }

  private async isScheduled(): Promise<boolean> {
    const found = await this.pod.living();
    if (found.spec?.nodeName) return true;
    const { message } = found.status?.conditions?.find(({ type }) => type === 'PodScheduled') ?? {};
    if (!message) {
      this.checkPatience('a scheduler', 'none has looked at it');
      return false;
    }
    const { reasons, nodes } = readScheduler(message);
    this.unscheduledSinceMs ??= Date.now();
    if (Date.now() - this.unscheduledSinceMs >= (this.request.spec.node_wait ?? NODE_WAIT_MS)) {
      const advice = 'If the cluster adds nodes on demand, raise "node_wait".';
      if (await this.isNodeComing(found)) return await this.waitFor('a new node', reasons);
      if (nodes === 'unsuitable') throw new HostRefused(`No node suits the pod: ${reasons}. ${advice}`);
      if (nodes === 'too small' || neverFitsNodes(await this.nodes(), demandsOf(this.request))) {
        throw new HostInfeasible(`The deployment does not fit even on empty nodes: ${reasons}. ${advice}`);
      }
    }
    return await this.waitFor(`a node (${reasons})`, reasons);
  }

  private async isNodeComing(found: V1Pod): Promise<boolean> {
    return (await this.pod.namespace.eventsOf(found)).some(({ reason = '' }) => NODE_IS_COMING.includes(reason));
  }

  /** Listing them is optional, since it takes a role for the whole cluster. The server's cache is fresh enough. */
  private nodes(): Promise<V1Node[]> {
    return this.pod.namespace
      .list<V1Node>('/api/v1/nodes', { resourceVersion: '0' })
      .catch((error) => (statusOf(error) === 403 ? [] : Promise.reject(error)));
  }

  /** The pods of other deployments will go, so the time that they hold room does not use up `room_wait`. */
  private async waitFor(what: string, cause: string): Promise<false> {
    const { namespace, tags } = this.pod;
    const others = await namespace.pods(
      `sonde.store=${tags['sonde.store']},sonde.deployment!=${tags['sonde.deployment']}`,
    );
    const holdsRoom = ({ spec, status }: V1Pod): boolean => Boolean(spec?.nodeName) && status?.phase !== 'Failed';
    if (others.some(holdsRoom)) this.othersLastSeenMs = Date.now();
    else this.checkPatience(what.replace(/ \(.*/s, ''), cause);
    this.waiting.onWait?.(what);
    return false;
  }

  private checkPatience(what: string, cause: string): void {
    const limitMs = this.request.spec.room_wait ?? ROOM_WAIT_MS;
    if (Date.now() - this.othersLastSeenMs < limitMs) return;
    throw new HostLost(`The pod waited its "room_wait" of ${formatSeconds(limitMs / 1000)} for ${what}: ${cause}.`);
  }
}
