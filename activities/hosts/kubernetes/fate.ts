// Reads from a pod's status and events why it has ended, or will never start.
import type { CoreV1Event, V1ContainerStatus, V1Pod } from '@kubernetes/client-node';
import { MAIN_CONTAINER } from '../../../shared/study/hosts/kubernetes';
import { HostInfeasible, HostLost, HostRefused } from '../host';

const PULL_FAILURES = ['ErrImagePull', 'ImagePullBackOff', 'ErrImageNeverPull', 'InvalidImageName'];
/** The kubelet gives every failure of a pull the same reason, so only the words tell which may pass. */
const PASSING_PULL_FAILURE =
  /too ?many ?requests|QPS exceeded|unexpected EOF|connection reset|timeout|bad gateway|service unavailable|internal server/i;
/** The kubelet may not yet have heard of a secret or a config map that exists. */
const STALE_CACHE = /failed to sync \w+ cache/;
/** runc's words for a limit that leaves no room even to start. */
const TOO_LITTLE_MEMORY = /OOM-killed|memory limit too low|unable to set memory limit/;

export function mainStatusOf({ status }: V1Pod): V1ContainerStatus | undefined {
  return status?.containerStatuses?.find(({ name }) => name === MAIN_CONTAINER);
}

/** Undefined while the pod runs, or may still start. */
export function endOf(pod: V1Pod): Error | undefined {
  const { metadata = {}, status = {} } = pod;
  const subject = `The pod ${metadata.name}`;
  // These come first: a runtime also calls a container OOMKilled that lost only a process, long before it was stopped.
  const disruption = status.conditions?.find((each) => each.type === 'DisruptionTarget' && each.status === 'True');
  if (disruption) return new HostLost(`${subject} was evicted: ${disruption.message}`);
  if (metadata.deletionTimestamp) return new HostLost(`${subject} was deleted.`);
  if (status.phase === 'Failed' && status.reason) {
    return new HostLost(`${subject} was ended (${status.reason}): ${status.message}`);
  }
  const failedInit =
    status.phase === 'Failed' && status.initContainerStatuses?.find(({ state }) => state?.terminated?.exitCode);
  const container = mainStatusOf(pod)?.state?.terminated ? mainStatusOf(pod) : failedInit;
  if (!container) return status.phase === 'Failed' ? new HostLost(`${subject} has failed.`) : undefined;
  const { reason, exitCode, message = '' } = container.state?.terminated ?? {};
  if (reason === 'OOMKilled' || TOO_LITTLE_MEMORY.test(message)) {
    return new HostInfeasible(`${subject} ran out of memory and was killed.`);
  }
  if (container === failedInit) {
    return new HostRefused(`${subject} cannot start: its container "${container.name}" exited with ${exitCode}.`);
  }
  if (reason === 'StartError') return new HostRefused(`${container.image} cannot be started with sh: ${message}`);
  return new HostLost(`${subject} has stopped, with status ${exitCode}.`);
}

/** Of a pod that has a node and does not run yet. A plain Error is one that may pass, and so is tried again. */
export function obstacleOf({ metadata, status }: V1Pod, events: readonly CoreV1Event[]): Error | undefined {
  const subject = `The pod ${metadata?.name}`;
  const warnings = events.filter(({ type }) => type === 'Warning');
  const warningLike = (pattern: RegExp): string | undefined =>
    warnings.findLast(({ message = '' }) => pattern.test(message))?.message;
  for (const { image, state } of [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])]) {
    const { reason = '', message = '' } = state?.waiting ?? {};
    if (PULL_FAILURES.includes(reason)) {
      // Between two tries, the status may say only that the kubelet is backing off.
      const cause = reason === 'ImagePullBackOff' ? warningLike(/^Failed to pull/) : message;
      if (cause === undefined) continue;
      const text = `The image ${image} cannot be pulled: ${cause}`;
      return PASSING_PULL_FAILURE.test(cause.replaceAll(image, '')) ? new Error(text) : new HostRefused(text);
    }
    if (reason === 'CreateContainerConfigError' && !STALE_CACHE.test(message)) {
      return new HostRefused(`${subject} cannot start: ${message}`);
    }
  }
  if (warningLike(TOO_LITTLE_MEMORY)) return new HostInfeasible(`${subject} has too little memory to start.`);
  const missing = warningLike(/^MountVolume.*((secret|configmap) "\S+" not found|non-existent|type check failed)/);
  return missing ? new HostRefused(`${subject} cannot start: ${missing}`) : undefined;
}

/** What the kubelet last failed at, such as attaching a volume, unless it has got further since. */
export function stallOf(events: readonly CoreV1Event[]): string | undefined {
  const isStall = ({ reason = '' }: CoreV1Event): boolean => /^Failed(?!Scheduling)|NetworkNotReady/.test(reason);
  const latest = events.findLast((event) => event.type === 'Normal' || isStall(event));
  return latest && isStall(latest) ? latest.message : undefined;
}
