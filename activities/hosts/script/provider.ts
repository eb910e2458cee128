import { type SealedText, Secrets } from '../../../shared/deployment/secrets';
import { HostLost, HostRefused } from '../errors';
import type { HostContext, HostProvider, HostRequest, Source } from '../host';
import { createLocalProvider } from '../local/provider';
import { type Note, noteOn } from '../provisioning/note';
import { PATIENCE_MS, type Route, ShellHosts } from '../remote/hosts';
import { Desk, type Variables } from './desk';
import { openShell } from './exec';

type Request = HostRequest<'script'>;

export function createScriptProvider(context: HostContext, patienceMs = PATIENCE_MS): HostProvider<'script'> {
  const hosts = new ShellHosts(context.store, patienceMs);
  const local = createLocalProvider(context);
  const deskOf = (request: Request): Desk => new Desk(request, local, context.home);
  const outputsOf = (request: Request): Note<Variables> => outputsNote(request, context);

  function routeTo(request: Request, outputs: Variables): Route {
    const { stateFolder, variables } = deskOf(request);
    const connect: Route['connect'] = async () =>
      openShell(request.spec.exec, stateFolder, { ...outputs, ...variables }, context.environment);
    return { request, address: outputs.address, connect, folder: request.spec.folder };
  }

  async function runCreate(request: Request, source: Source, signal: AbortSignal): Promise<Variables> {
    const desk = deskOf(request);
    await desk.furnish(source);
    await outputsOf(request).write({});
    const lines = [...(await desk.create(signal)).matchAll(/^\s*([a-z]\w*)=(.*)$/gm)];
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
      // `destroy` may only hand the machine back. If it is out of reach already, there is nothing to clear.
      if (outputs?.address) await hosts.clear(routeTo(request, outputs), { patienceMs: 0 }).catch(() => undefined);
      if (outputs) await deskOf(request).destroy(outputs);
      await outputsOf(request).remove();
      await deskOf(request).remove();
    },
    async close() {
      hosts.close();
      await local.close();
    },
  };
}

/** What `create` wrote, which is empty until it has succeeded. It is stored sealed; 0.1.0 stored plain text. */
function outputsNote({ name, secretNames = [] }: Request, { store, environment }: HostContext): Note<Variables> {
  const secrets = new Secrets(new Map(secretNames.map((secret) => [secret, environment[secret] ?? ''])));
  const note = noteOn<Record<string, string | SealedText>>(store, name);
  const unsealed = (stored: Record<string, string | SealedText>): Variables =>
    Object.fromEntries(Object.entries(stored).map(([key, value]) => [key, secrets.unseal([value].flat())]));
  return {
    read: () => note.read().then((stored) => stored && unsealed(stored)),
    require: () => note.require().then(unsealed),
    write: (outputs) =>
      note.write(Object.fromEntries(Object.entries(outputs).map(([key, value]) => [key, secrets.seal(value)]))),
    remove: note.remove,
  };
}
