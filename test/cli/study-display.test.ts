import { StudyDisplay } from '../../cli/terminal/study-display';
import type { StudyStatus } from '../../shared/contracts/study';
import type { Configuration } from '../../shared/space/dimension';

const TODAY = { a: 1, b: 1, c: 1, d: 1, e: 1, f: 1, g: 1 };

/** The settings that each sample's line shows, when the first sample is the best. */
function settingsShown(configurations: readonly Configuration[], baseline?: Configuration): string[] {
  const write = jest.spyOn(process.stderr, 'write').mockReturnValue(true);
  const { isTTY } = process.stderr;
  process.stderr.isTTY = false;
  const status: StudyStatus = {
    ...{ stage: 'sampling', round: 1, running: 0, budget: { deployments: 9 } },
    spent: { deployments: 0, timeMs: 0, cost: 0 },
    counts: { ok: 0, infeasible: 0, timeout: 0, failed: 0 },
    best: { configuration: configurations[0], objective: 'y', value: 1, evidence: 'measured' },
    recent: configurations.map((configuration, index) => ({
      number: index + 1,
      configuration,
      purpose: 'explore',
      status: 'ok',
      metrics: {},
    })),
  };
  new StudyDisplay(baseline).show(status);
  const lines = write.mock.calls.map(([line]) => String(line).split('  ')[1]);
  process.stderr.isTTY = isTTY;
  write.mockRestore();
  return lines;
}

test('with many dimensions, a line shows what differs from the baseline, or else from the best so far', () => {
  expect(settingsShown([{ ...TODAY, c: 2 }, TODAY], TODAY)).toEqual(['as the baseline, but c=2', 'as the baseline']);
  expect(settingsShown([TODAY, { ...TODAY, g: 3 }])).toEqual(['a=1 b=1 c=1 d=1 e=1 f=1 g=1', 'as #1, but g=3']);
});

test('with few dimensions, a line shows them all', () => {
  expect(settingsShown([{ a: 1, b: 2 }], { a: 1, b: 1 })).toEqual(['a=1 b=2']);
});
