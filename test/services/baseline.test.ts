import { project } from '../support/sonde';

test('a study with a baseline says how much better its answer is, and its model answers relative goals', async () => {
  const study = {
    space: { workers: [1, 2, 4], label: ['red', 'blue'] },
    baseline: { workers: 1, label: 'red' },
    goal: { maximize: 'rps', require: ['p99 <= 2.5 * baseline.p99'] },
    budget: 13,
    parallel: 2,
    telemetry: false,
    metrics: ['rps', 'p99'],
    run: 'printf "rps=%s\\np99=%s\\n" $((100 * workers)) $((10 * workers)) >> "$SONDE_METRICS"',
  };
  const { sonde, read } = project({ 'study.json': JSON.stringify(study) });
  const answer = "2.0× today's rps, by changing 1 of 2 settings: workers=2.";
  expect(await sonde('run', 'study.json', '--out', 'out')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining(answer),
  });
  expect(JSON.parse(read('out/result.json')).baseline).toMatchObject({
    verdict: 'better',
    changes: { workers: 2 },
    metrics: { rps: { change: expect.closeTo(1, 9) } },
  });
  expect(read('out/samples.csv').match(/,control,/g)).toHaveLength(5);

  expect((await sonde('recommend', 'out')).stdout).toContain(answer);
  const kept = await sonde('recommend', 'out', '--maximize', 'rps', '--require', 'p99 <= baseline.p99', '--json');
  expect(JSON.parse(kept.stdout).answer.configuration).toEqual(study.baseline);
});
