import { setTimeout } from 'node:timers/promises';
import { startRecording } from '../../../activities/telemetry/recorder';
import { Secrets } from '../../../shared/deployment/secrets';
import { localHosts } from '../../hosts/local/fixture';
import { eventually } from '../../support/eventually';

const { create } = localHosts();

async function recordWith(queries: Record<string, string>) {
  const { host } = await create();
  const [port] = await host.freePorts(1);
  const url = `http://127.0.0.1:${port}`;
  const command = `echo {} > config.yml; exec prometheus --config.file=config.yml --storage.tsdb.path=data --web.listen-address=127.0.0.1:${port}`;
  await host.startService({ id: 'prometheus', command, env: {} });
  await eventually(() => host.answersHttp(`${url}/-/ready`));
  const problems: string[] = [];
  const settings = { prometheus: { url, queries } };
  const startSeconds = Date.now() / 1000;
  const onProblem = (problem: string) => problems.push(problem);
  const recording = await startRecording({
    name: 'main-1',
    host,
    settings,
    env: {},
    secrets: new Secrets(new Map()),
    secretOf: () => undefined,
    onProblem,
  });
  await setTimeout(1000);
  const trace = await recording.stop();
  return { startSeconds, problems, t: [...(trace?.t ?? [])], columns: trace?.columns ?? [] };
}

test("Prometheus's columns line up with the trace's rows, and one with no data is reported", async () => {
  const { startSeconds, t, columns, problems } = await recordWith({ clock: 'time()', nothing: 'absent_metric' });
  const clock = columns.find(({ name }) => name === 'clock')?.values ?? [];
  expect(t.length).toBeGreaterThan(1);
  for (const [row, seconds] of t.entries()) expect(Math.abs(clock[row] - startSeconds - seconds)).toBeLessThan(0.09);
  expect(problems).toEqual(['telemetry.prometheus found no data for nothing.']);
});

test("a query that Prometheus refuses is reported, and the host's own columns are kept", async () => {
  const { columns, problems } = await recordWith({ broken: 'rate(' });
  expect(problems).toEqual([expect.stringMatching(/^telemetry.prometheus failed: .*parse error/s)]);
  expect(columns.map(({ name }) => name)).toContain('cpu_cores');
});
