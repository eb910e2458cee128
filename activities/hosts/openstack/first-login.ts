import { messageOf } from '../../../shared/errors';
import { HostRefused } from '../errors';
import { LoginRefused, tryLogin } from '../ssh/connect';
import type { Login } from '../ssh/login';
import { pollFor } from './poll';

/** Booting may take this many times as long as a running server may be out of reach. */
const BOOT_PATIENCE = 10;

/**
 * Waits for a new server to let us in, and returns the host key that it showed.
 * It may answer before it has been given its key, so a refusal counts only once it has lasted `patienceMs`.
 */
export async function awaitFirstLogin(
  login: Login,
  checkAlive: () => Promise<unknown>,
  patienceMs: number,
  signal: AbortSignal,
): Promise<string> {
  let refusedAtMs: number | undefined;
  let problem = '';
  const hostKey = await pollFor(BOOT_PATIENCE * patienceMs, signal, async () => {
    try {
      return await tryLogin({ ...login, trustsAnyKey: true });
    } catch (error) {
      if (error instanceof LoginRefused) refusedAtMs ??= Date.now();
      const isEarly = error instanceof LoginRefused && Date.now() < (refusedAtMs ?? 0) + patienceMs;
      if (error instanceof HostRefused && !isEarly) throw error;
      problem = messageOf(error);
      await checkAlive();
      return undefined;
    }
  });
  if (hostKey) return hostKey;
  throw new HostRefused(
    `The new server at ${login.host} never answered over SSH (${problem}). Check security_groups, or give a jump host.`,
  );
}
