import { randomBytes } from 'node:crypto';
import type { Host, HostRequest, RunOptions, Source } from '../../activities/hosts/host';
import type { Command } from '../../shared/study/study';

export const NO_FILES: Source = { files: async () => [] };

export function requestFor(spec: HostRequest['spec'], snapshotPaths: string[] = []): HostRequest {
  const deployment = `test-${randomBytes(5).toString('hex')}`;
  const name = `${deployment}-main-1`;
  const fleet = [{ spec, names: [name] }];
  return { name, deployment, studyId: 'contract', expiresAtMs: Date.now() + 3_600_000, spec, snapshotPaths, fleet };
}

type Options = RunOptions & { id?: string; env?: Record<string, string> };

export async function runOn(host: Host, command: Command, { id = 'job', env = {}, ...options }: Options = {}) {
  const output = { stdout: '', stderr: '' };
  const onOutput = (stream: 'stdout' | 'stderr', text: string) => {
    output[stream] += text;
    options.onOutput?.(stream, text);
  };
  return { ...(await host.run({ id, command, env }, { ...options, onOutput })), ...output };
}

/** The stdout of a script that must succeed. */
export async function outputOf(host: Host, script: string, id = 'check'): Promise<string> {
  const { exitStatus, stdout, stderr } = await runOn(host, script, { id });
  if (exitStatus !== 0) throw new Error(`Exit status ${exitStatus} from: ${script}\n${stderr}`);
  return stdout;
}
