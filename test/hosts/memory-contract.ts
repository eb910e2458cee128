import type { Host, HostProvider, HostRequest } from '../../activities/hosts/host';
import { eventually } from '../support/eventually';
import { NO_FILES, requestFor, runOn } from '../support/hosts';
import type { HostFixture } from './contract';

const EAT_MEMORY = `awk 'BEGIN { for (text = "x"; length(text) < 5e8; ) text = text text }'`;

/** The part of the host contract about a memory limit. The fixture's hosts must have one, of about 64 MB. */
export function describeMemoryContract(title: string, setUp: () => HostFixture | Promise<HostFixture>): void {
  describe(`${title} reports a kill for memory`, () => {
    let provider: HostProvider;
    let request: HostRequest;
    let host: Host;

    beforeAll(async () => {
      const fixture = await setUp();
      provider = await fixture.newProvider();
      request = requestFor(fixture.spec);
      host = await provider.create(request, NO_FILES, new AbortController().signal);
    });
    afterAll(async () => {
      await provider.destroy(request);
      await provider.close();
    });

    test("of a job's own process, and does not blame the next job", async () => {
      expect(await runOn(host, `exec ${EAT_MEMORY}`)).toMatchObject({ ending: 'out-of-memory', exitStatus: 137 });
      expect(await runOn(host, 'true')).toMatchObject({ ending: 'exited', exitStatus: 0 });
    });

    test('of a child in a pipeline, though the job exits with 0', async () => {
      const result = await runOn(host, ['sh', '-c', `true | ${EAT_MEMORY} | cat`]);
      expect(result).toMatchObject({ ending: 'out-of-memory', exitStatus: 0 });
    });

    test("of a service's own process", async () => {
      await host.startService({ id: 'greedy', command: `exec ${EAT_MEMORY}`, env: {} });
      await eventually(async () => !(await host.serviceState('greedy')).isRunning);
      expect(await host.serviceState('greedy')).toEqual({ isRunning: false, exitStatus: 137, isOutOfMemory: true });
    });

    test("of a service's child, though the service runs on", async () => {
      const command = `until test -e go; do sleep 0.05; done; ${EAT_MEMORY} || echo lost; exec sleep 600`;
      await host.startService({ id: 'parent', command, env: {} });
      expect(await host.serviceState('parent')).toEqual({ isRunning: true });
      await runOn(host, 'touch go');
      await eventually(async () => (await host.serviceOutput('parent')).log.includes('lost'));
      expect(await host.serviceState('parent')).toEqual({ isRunning: true, isOutOfMemory: true });
    });
  });
}
