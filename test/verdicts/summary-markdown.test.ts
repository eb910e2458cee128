import { conclude } from '../../shared/loop/conclude';
import { simulate } from '../../shared/loop/simulate';
import { summaryMarkdown } from '../../shared/report/summary-markdown';
import { measuring, problemOf } from '../support/problems';

function findingsOf(dimensions, budget, rest) {
  const problem = problemOf(dimensions, budget, rest);
  const timeOf = ({ build }) => (build === dimensions.build[0] ? 10 : 13);
  return conclude(problem, simulate(problem, measuring(timeOf)).samples).findings;
}

const compare = { dimension: 'build', tolerance: 0.03 };

test('a comparison leads with its verdict, and has a row for each metric', () => {
  const blocks = summaryMarkdown(findingsOf({ build: ['old', 'new'] }, 40, { compare })).split('\n\n');
  expect(blocks[1]).toBe('**Worse:** build=new is worse than build=old: time +30% (90%: +30% to +30%).');
  expect(blocks[3]).toContain('| time | worse | 10 | 13 | +30% | +30% to +30% | 3% |');
});

test("users' text makes no markup, link or mention", () => {
  const name = '<b>*a*</b> [x](y) _u_ p99_ms a|b `c` @team https://example.com\n# title';
  const findings = findingsOf({ build: ['old', '![i](j)'] }, 40, { compare, name });
  const warnings = ['1. one', '/merge now'].map((message) => ({ kind: 'any', message }));
  const text = summaryMarkdown({ ...findings, warnings });
  expect(text.split('\n')[1]).toBe(
    '### \\<b\\>\\*a\\*\\</b\\> \\[x\\](y) \\_u\\_ p99_ms a\\|b \\`c\\` `@team` `https://example.com` `#` title',
  );
  expect(text).toContain('build="!\\[i\\](j)"');
  expect(text).toContain('- **Warning:** 1\\. one\n- **Warning:** \\/merge now');
});

test('any other study leads with its answer, in a block that no value can close', () => {
  const findings = findingsOf({ build: ['```', 'new'] }, 2);
  expect(summaryMarkdown(findings)).toMatch(/### test\n\n````text\ntime .*```.*\n````\n/s);
  const baseline = { verdict: 'same', metrics: {}, changes: {}, text: 'Keep what you have: 2 * x.' };
  expect(summaryMarkdown({ ...findings, baseline }).split('\n\n')[1]).toBe('Keep what you have: 2 \\* x.');
});

test('what limits each phase is folded under the answer', () => {
  const phases = { phases: [{ name: 'disk-heavy', share: 1, limit: { text: 'It waits for the disk.' } }], effects: [] };
  expect(summaryMarkdown(findingsOf({ build: ['old', 'new'] }, 2), phases)).toContain(
    '<summary>Phases</summary>\n\n```text\nPhases: disk-heavy 100%\n  disk-heavy  It waits for the disk.\n```',
  );
});
