import type { Host, HostRequest } from '../../activities/hosts/host';
import { createLocalProvider } from '../../activities/hosts/local/provider';
import { withScratchFolder } from '../rig';

/** Lends `action` a local host, and a folder on the same filesystem. Both are gone afterwards. */
export function withScratchHost<Result>(action: (host: Host, folder: string) => Promise<Result>): Promise<Result> {
  return withScratchFolder(async (home) => {
    const provider = createLocalProvider({ home, environment: process.env });
    const spec = { kind: 'local' } as const;
    const names = { name: 'bench', deployment: 'bench', studyId: 'bench' };
    const request: HostRequest<'local'> = { ...names, expiresAtMs: Date.now(), spec, snapshotPaths: [], fleet: [] };
    try {
      return await action(
        await provider.create(request, { files: async () => [] }, new AbortController().signal),
        home,
      );
    } finally {
      await provider.destroy(request);
    }
  });
}

/** The wall time of a script that must succeed, in seconds. */
export async function timeScript(host: Host, command: string, env: Record<string, string> = {}): Promise<number> {
  const { exitStatus, wallSeconds } = await host.run({ id: 'bench', command, env });
  if (exitStatus !== 0) throw new Error(`Exit status ${exitStatus} from: ${command}`);
  return wallSeconds;
}
