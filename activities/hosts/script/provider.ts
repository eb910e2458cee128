import type { SealedText } from '../../../shared/deployment/secrets';
import { type HostContext, HostLost, type HostProvider, HostRefused, type HostRequest, type Source } from '../host';
import { createLocalProvider } from '../local/provider';
import { type HostRecord, hostRecord, knownSecrets } from '../provisioning';
import { LOST_AFTER_MS, RemoteHosts, type Route } from '../remote/hosts';
import { openShell, ScriptRunner, type ScriptVariables } from './script-runner';

type Request = HostRequest<'script'>;

export function createScriptProvider(context: HostContext, lostAfterMs = LOST_AFTER_MS): HostProvider<'script'> {
  const hosts = new RemoteHosts(context.store, lostAfterMs);
  const local = createLocalProvider(context);
  const runnerOf = (request: Request): ScriptRunner => new ScriptRunner(request, local, context.home);
  const outputsOf = (request: Request): HostRecord<ScriptVariables> => outputsRecord(request, context);

  function routeTo(request: Request, outputs: ScriptVariables): Route {
    const { stateFolder, variables } = runnerOf(request);
    const connect: Route['connect'] = async () =>
      openShell(request.spec.exec, stateFolder, { ...outputs, ...variables }, context.environment);
    return { request, address: outputs.address, connect, folder: request.spec.folder };
  }

  async function runCreate(request: Request, source: Source, signal: AbortSignal): Promise<ScriptVariables> {
    const runner = runnerOf(request);
    await runner.copyFiles(source);
    await outputsOf(request).write({});
    const lines = [...(await runner.create(signal)).matchAll(/^\s*([a-z]\w*)=(.*)$/gm)];
    const outputs = Object.fromEntries(lines.map(([, name, value]) => [name, value.trim()]));
    await outputsOf(request).write(outputs);
    if (outputs.address) return outputs;
    throw new HostRefused('The host\'s create script must append a line address=… to "$SONDE_OUTPUT".');
  }

  return {
    async create(request, source, signal) {
      signal.throwIfAborted();
      const earlier = await outputsOf(request).read();
      const outputs = earlier?.address ? earlier : await runCreate(request, source, signal);
      return await hosts.prepare(routeTo(request, outputs), source, signal).catch((error) => {
        throw error instanceof HostLost ? new HostRefused(`${error.message}\nCheck the host's exec script.`) : error;
      });
    },
    async open(request) {
      const outputs = await outputsOf(request).require();
      if (!outputs.address) throw new HostLost(`The host ${request.name} was never created.`);
      return await hosts.open(routeTo(request, outputs));
    },
    async destroy(request) {
      const outputs = await outputsOf(request).read();
      // The script may only hand the machine back, so the host's folder is cleared first, if it can be reached.
      if (outputs?.address) await hosts.clear(routeTo(request, outputs), { lostAfterMs: 0 }).catch(() => undefined);
      if (outputs) await runnerOf(request).destroy(outputs);
      await outputsOf(request).remove();
      await runnerOf(request).remove();
    },
    async close() {
      hosts.close();
      await local.close();
    },
  };
}

/** What `create` wrote, which is empty until it has succeeded. It is stored sealed; 0.1.0 stored plain text. */
function outputsRecord(
  { name, secretNames = [] }: Request,
  { store, environment }: HostContext,
): HostRecord<ScriptVariables> {
  const secrets = knownSecrets(secretNames, environment);
  const record = hostRecord<Record<string, string | SealedText>>(store, name);
  const unsealed = (stored: Record<string, string | SealedText>): ScriptVariables =>
    Object.fromEntries(Object.entries(stored).map(([key, value]) => [key, secrets.unseal([value].flat())]));
  return {
    read: () => record.read().then((stored) => stored && unsealed(stored)),
    require: () => record.require().then(unsealed),
    write: (outputs) =>
      record.write(Object.fromEntries(Object.entries(outputs).map(([key, value]) => [key, secrets.seal(value)]))),
    remove: record.remove,
  };
}
