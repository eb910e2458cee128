import type { DeploymentResult, KeptDeployment, Leak } from '../contracts/deployment';
import { describeConfiguration } from '../space/dimension';
import { formatNumber } from '../text/quantities';

/** The status, and then the metrics or what went wrong. */
export function describeOutcome({ status, metrics, failure }: KeptDeployment | DeploymentResult): string {
  const values = Object.entries(metrics).map(([name, value]) => `${name} ${formatNumber(value)}`);
  return `${status}: ${failure?.message ?? values.join(', ')}`;
}

export function describeKept(kept: KeptDeployment): string {
  const hosts = kept.hosts.map(
    ({ replica, address, ports, folder }) =>
      `  ${[replica, address, describeConfiguration(ports), folder].filter(Boolean).join('  ')}`,
  );
  return [describeOutcome(kept), 'It stays up until Ctrl-C:', ...hosts].join('\n');
}

export function describeLeak({ deploymentId, resource, reason }: Leak): string {
  return `Could not destroy ${resource} of ${deploymentId}: ${reason}`;
}
