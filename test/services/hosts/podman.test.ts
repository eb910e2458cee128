// Docker's own engine runs the whole contract. This is the short check that podman serves as well.
import { createDockerProvider } from '../../../activities/hosts/docker/provider';
import { describeMemoryContract } from '../../hosts/memory-contract';
import { eventually } from '../../support/eventually';
import { outputOf, requestFor } from '../../support/hosts';
import { IMAGE, startEngine } from './support/engine';
import { deploymentOf, newContext, specOf, tracked } from './support/worker';

let podman;

const specWith = (fields) => specOf({ kind: 'docker', image: IMAGE, endpoint: podman.endpoint, ...fields });

beforeAll(async () => {
  podman = await startEngine('podman');
  await podman.addImage(IMAGE);
});

describeMemoryContract('A container of podman', async () => {
  const context = await newContext();
  return { spec: specWith({ memory_mb: 64 }), newProvider: () => createDockerProvider(context) };
});

test('containers of podman reach each other, restore their files, count their own use and leave nothing', async () => {
  const worker = tracked(createDockerProvider(await newContext()));
  const [server, client] = await Promise.all(deploymentOf(specWith({ cpus: 1 }), 2).map((each) => worker.create(each)));
  await server.startService({ id: 'web', command: 'echo hello > index.html; exec httpd -f -p 80', env: {} });
  await eventually(() => client.answersHttp(`http://${server.address}/`));
  await server.snapshot('step');
  await outputOf(server, 'rm index.html');
  await server.restore('step');
  expect(await outputOf(server, 'cat index.html')).toBe('hello\n');
  expect((await server.readCounters()).find(({ name }) => name === 'memory_mb').isMachineWide).toBe(false);
  await worker.expectRefusal(requestFor(specWith({ user: 'nobody-here' })), /nobody-here/);
  await worker.end();
  expect(await podman.resources()).toEqual([]);
});
