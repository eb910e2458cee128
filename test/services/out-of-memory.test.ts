import { project } from '../support/sonde';

test("a step that passes its host's memory limit makes the configuration infeasible, with no retry", async () => {
  const place = project();
  place.write('study.yaml', {
    space: { memory: [64] },
    budget: 1,
    hosts: { default: { kind: 'local', memory_mb: 'memory' } },
    run: [process.execPath, '-e', 'Buffer.alloc(500e6, 1)'],
  });
  const { status, stdout } = await place.sonde('deploy', 'study.yaml', '--json');
  expect([status, JSON.parse(stdout)]).toMatchObject([
    1,
    {
      status: 'infeasible',
      attempts: { 'main.run': 1 },
      failure: { message: expect.stringContaining('out of memory') },
    },
  ]);
});
