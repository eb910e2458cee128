// The parts of the host contract that need root or openssl, on a local host and on remote ones of this machine.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { createCgroups, planLimits, removeCgroups } from '../../../activities/hosts/local/limits';
import { inspectMachine } from '../../../activities/hosts/local/machine';
import { createScriptProvider } from '../../../activities/hosts/script/provider';
import { localHosts, providerIn } from '../../hosts/local/fixture';
import { describeMemoryContract } from '../../hosts/memory-contract';
import { afterFile } from '../../support/cleanup';
import { temporaryFolder } from '../../support/folders';
import { requestFor, runOn } from '../../support/hosts';
import { makeCertificate } from './support/certificate';
import { listen } from './support/sshd';
import { newContext, specOf, tracked } from './support/worker';

const local = localHosts();

function shellSpec(exec, env) {
  const create = 'echo address=127.0.0.1 >> "$SONDE_OUTPUT"';
  return specOf({ kind: 'script', create, exec, destroy: 'true', env, folder: temporaryFolder() });
}

async function remoteHost(exec, env) {
  const worker = tracked(createScriptProvider(await newContext()));
  return { host: await worker.create(requestFor(shellSpec(exec, env))), end: () => worker.end() };
}

describeMemoryContract('A local host', () => ({
  spec: { kind: 'local', memory_mb: 64 },
  newProvider: () => providerIn(local.home),
}));

describeMemoryContract('A machine whose login has a control group', async () => {
  const limits = planLimits({ kind: 'local', memory_mb: 64 }, `login-${randomUUID()}`, inspectMachine({}), []);
  createCgroups(limits);
  afterFile(() => removeCgroups(limits));
  const context = await newContext();
  const spec = shellSpec('echo $$ > "$PROCS"; exec sh', { PROCS: join(limits.memory.cgroup, 'cgroup.procs') });
  return { spec, newProvider: () => createScriptProvider(context) };
});

test("a job on a shared machine is not blamed for a stranger's kill", async () => {
  const [{ host, end }, stranger] = [await remoteHost('exec sh'), await local.create({ limits: { memory_mb: 32 } })];
  const go = join(temporaryFolder(), 'go');
  let greedy;
  const onOutput = () => {
    greedy ??= runOn(stranger.host, 'tail /dev/zero || touch "$go"', { env: { go } });
  };
  const result = await runOn(host, 'echo begun; until test -e "$go"; do sleep 0.05; done', { env: { go }, onOutput });
  expect([result.ending, (await greedy).ending]).toEqual(['exited', 'out-of-memory']);
  await end();
});

test('a self-signed certificate is accepted locally, by curl and by wget', async () => {
  const server = createServer(makeCertificate(), ({ url }, response) =>
    response.writeHead(url === '/' ? 200 : 503).end(),
  );
  const url = `https://127.0.0.1:${await listen(server)}`;
  afterFile(() => server.close());
  const TOOLS = temporaryFolder();
  execFileSync('/bin/busybox', ['--install', '-s', TOOLS]);
  execFileSync('ln', ['-s', '/usr/bin/openssl', TOOLS]);
  const remotes = [await remoteHost('exec sh'), await remoteHost('PATH=$TOOLS exec sh', { TOOLS })];
  for (const { host } of [await local.create(), ...remotes]) {
    expect([await host.answersHttp(url), await host.answersHttp(`${url}/down`)]).toEqual([true, false]);
  }
  for (const { end } of remotes) await end();
});
