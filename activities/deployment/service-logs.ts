import { CappedLog } from '../../shared/deployment/capped-log';
import { PIECE_LENGTH, type Secrets } from '../../shared/deployment/secrets';
import type { Dependencies } from '../dependencies';
import { type Host, LOG_TAIL_BYTES } from '../hosts/host';
import type { StepLog } from '../store/store';
import type { ServiceUndo, Undo } from './ledger';
import { readSecrets } from './read-secrets';

type Access = Pick<Dependencies, 'store' | 'hosts' | 'environment'>;

/** The end of what each of a deployment's services has printed so far. One that cannot be reached is left out. */
export async function readServiceLogs(access: Access, deploymentId: string): Promise<StepLog[]> {
  const entries = await access.store.ledger.list<Undo>({ deploymentId });
  const services = entries.flatMap(({ undo }) => (undo.kind === 'service' ? undo : []));
  const logs = await Promise.allSettled(
    services.map(async (service) => {
      const provider = await access.hosts.of(service.request.spec.kind);
      return readServiceLog(access, await provider.open(service.request), service);
    }),
  );
  return logs.flatMap((log) => (log.status === 'fulfilled' ? log.value : []));
}

export async function readServiceLog(
  access: Access,
  host: Host,
  { jobId, log, secretNames }: ServiceUndo,
): Promise<StepLog> {
  const capped = new CappedLog();
  capped.append(maskedLog((await host.serviceOutput(jobId)).log, readSecrets(secretNames, access.environment)));
  return { ...log, text: capped.text };
}

/** Where the host has cut a log, its first characters may be too little of a secret to recognise, so they are left out. */
export function maskedLog(log: string, secrets: Secrets): string {
  return secrets.mask(log, Buffer.byteLength(log) >= LOG_TAIL_BYTES ? PIECE_LENGTH : 0);
}
