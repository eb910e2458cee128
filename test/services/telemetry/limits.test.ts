import { devProject } from '../../support/sonde';

// Sleep is the one limit that no load on the machine can change.
test('a study ends by saying what limits its phases, and keeps that in its results', async () => {
  const place = await devProject({});
  place.write('study.json', { space: { seconds: [3, 4] }, budget: 2, parallel: 2, run: 'sleep "$seconds"' });
  const { status, stdout } = await place.sonde('run', 'study.json', '--no-worker', '--out', 'out');
  expect(status).toBe(0);
  expect(stdout).toMatch(/\nPhases: .*\n {2}\S+ +It is asleep for \d+% of the time/s);
  const { limit, phases } = JSON.parse(place.read('out/result.json')).phases;
  expect(limit.kind).toBe('waiting');
  expect(phases[0].usage.map(({ column }) => column)).not.toContain('net_in_mb_s');
});
