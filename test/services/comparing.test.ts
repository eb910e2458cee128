import fs from 'node:fs';
import path from 'node:path';
import { project } from '../support/sonde';

test('a comparison runs in pairs, stops once it has found the worst place, and fails the command', async () => {
  const study = {
    space: { commit: ['main', 'candidate'], size: [1, 2] },
    compare: 'commit',
    budget: 40,
    parallel: 2,
    telemetry: false,
    metrics: ['ms'],
    run: 'ms=100; if [ "$commit$size" = candidate2 ]; then ms=130; fi; echo "ms=$ms" >> "$SONDE_METRICS"',
  };
  const place = project({ 'study.json': JSON.stringify(study) });
  const { status, stdout } = await place.sonde('run', 'study.json', '--out', 'out');
  expect([status, stdout]).toEqual([1, expect.stringMatching(/^Worse: commit=candidate .* at size=2: ms \+30%/)]);

  const read = (name) => fs.readFileSync(path.join(place.folder, 'out', name), 'utf8');
  expect(JSON.parse(read('result.json'))).toMatchObject({
    stoppedBy: 'decided',
    comparison: { verdict: 'worse', where: { size: 2 }, metrics: { ms: { change: expect.closeTo(0.3, 9) } } },
  });
  expect(read('summary.md')).toContain('**Worse:**');

  // Its model also serves `sonde compare`.
  expect((await place.sonde('compare', 'out', 'out', '--strict')).stdout).toMatch(/^Same/);
});
