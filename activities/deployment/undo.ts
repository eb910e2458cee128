import { messageOf } from '../../shared/errors';
import type { Dependencies } from '../dependencies';
import { type Host, HostLost } from '../hosts/host';
import { faultOfJob } from './faults';
import type { ServiceUndo, TeardownUndo, Undo } from './ledger';
import { readSecrets } from './read-secrets';
import { readServiceLog } from './service-logs';
import { Transcript } from './transcript';

const TEARDOWN_TIMEOUT_MS = 10 * 60_000;

/** Destroys what one entry of the ledger stands for. */
export async function undo(deps: Dependencies, what: Undo, signal: AbortSignal): Promise<void> {
  const provider = await deps.hosts.of(what.request.spec.kind);
  if (what.kind === 'host') return provider.destroy(what.request);
  try {
    const host = await provider.open(what.request);
    await (what.kind === 'service' ? stopService(deps, host, what) : runTeardown(deps, host, what, signal));
  } catch (error) {
    // A service cannot outlive its host, which is destroyed next.
    if (what.kind === 'service') return;
    if (!(error instanceof HostLost)) throw error;
    throw new HostLost(`its host is gone, so undo the step by hand (${messageOf(error)})`);
  }
}

async function stopService(deps: Dependencies, host: Host, service: ServiceUndo): Promise<void> {
  await host.stop(service.jobId);
  await deps.store.logs.put(await readServiceLog(deps, host, service));
}

async function runTeardown(deps: Dependencies, host: Host, teardown: TeardownUndo, signal: AbortSignal): Promise<void> {
  const { jobId, command, log, secretNames } = teardown;
  const secrets = readSecrets(secretNames, deps.environment);
  const env = Object.fromEntries(Object.entries(teardown.env).map(([name, value]) => [name, secrets.unseal(value)]));
  const transcript = new Transcript(
    deps.store,
    { ...log, step: `${log.step}.teardown`, startedAtMs: Date.now() },
    secrets,
  );
  const limits = { timeoutMs: TEARDOWN_TIMEOUT_MS };
  await host.stop(jobId);
  const result = await host.run({ id: jobId, command, env }, { ...limits, signal, onOutput: transcript.write });
  const fault = faultOfJob(result, limits);
  transcript.end(fault?.message);
  // Losing its log is no reason to run a teardown twice.
  await transcript.save().catch(() => undefined);
  if (fault) throw new Error(fault.describe('it', transcript.excerpt).message);
}
