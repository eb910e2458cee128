import { reusedFromTable } from '../../shared/loop/table-reuse';
import { parseStudy, parseStudyText } from '../../shared/study/file/parse';
import { headStartOf, isSameQuestion, withMore } from '../../shared/study/more';
import { refusalOf, reuseSources } from '../../shared/study/reuse';
import type { Sample } from '../../shared/study/sample';
import { withoutComments } from '../../shared/study/shell-comments';
import type { Study } from '../../shared/study/study';

function studyWith(keys: object): Study {
  return parseStudy({ space: { n: [1, 2] }, budget: 3, metrics: { t: { unit: 'ms' } }, run: 'bench', ...keys });
}

describe('comments', () => {
  test.each([
    ['a\nb', "# why\na   # this\n\n  # it's so\nb\n"],
    ['cd "$(dirname "$0")"\nb', 'cd "$(dirname "$0")" # here\nb'],
    ['cat <<EOF\nx\nEOF\nb', 'cat <<EOF # text\nx\nEOF\n# then\nb'],
    ['x=$(\n  a\n)', 'x=$(\n  a # (one\n)'],
    ['cat <<< "$x"\nb', 'cat <<< "$x"\n# c\nb'],
  ])('%j does what %j does', (left, right) => {
    expect(withoutComments(right)).toBe(withoutComments(left));
  });

  test.each([
    "cat > a.c <<-'EOF'\n#define N 1\n\tEOF",
    "echo 'a\n# 1\n'",
    'echo "$(echo "a # 1")"',
    'echo a#1',
    'echo $#1',
    'echo \\ #1',
    "echo $'\\' # 1'",
    'echo "\'" \'" # 1\'',
    ['echo $', '{x:- #1}'].join(''),
    'echo $(a)#1',
    '#!/bin/python1',
    '#SBATCH -N 1',
  ])('the 1 in %j is no comment', (script) => {
    expect(withoutComments(script.replace('1', '2'))).not.toBe(withoutComments(script));
  });
});

test.each([
  [{ run: '# quicker\nbench' }, {}, undefined],
  [
    { run: 'bench -v' },
    {},
    'the step main.run changed. If its samples still hold, list {from: "old", changed: ok} under reuse.',
  ],
  [{ run: 'bench -v' }, { changed: 'ok' }, undefined],
  [{ space: { n: [1], m: [5, 6] }, run: 'x' }, { changed: 'ok' }, 'list {from: "old", assume: {m: 5}, changed: ok}'],
  [{ space: { n: [1], m: [5, 6] } }, { assume: { m: 6 } }, undefined],
  [{ space: { n: [1], m: [5, 6] }, run: 'x' }, { assume: { m: 6 } }, 'assume: {m: 6}, changed: ok}'],
  [{ space: { m: [5] } }, { changed: 'ok', assume: { m: 5 } }, 'Keep n in the space'],
  [{ metrics: { t: { unit: 's' } } }, { changed: 'ok' }, 'the metric t was in ms'],
  [{ metrics: { t: { unit: 'ms', json: 'a' } } }, {}, 'the json of the metric t changed'],
  [{ metrics: ['u'] }, { changed: 'ok' }, 'the metric u was not measured'],
])('after %j, reuse with %j is refused by: %s', (keys, entry, words) => {
  const study = studyWith({ ...keys, reuse: { from: 'old', ...entry } });
  const refusal = refusalOf(
    reuseSources(study)[0],
    { study: studyWith({}), fileDigests: {} },
    { study, fileDigests: {} },
  );
  expect(refusal).toEqual(words && expect.stringContaining(words));
});

test('an assumed value must be one of its dimension, and a source is listed once', () => {
  expect(() => studyWith({ reuse: [{ from: 'a', assume: { n: 3 } }] })).toThrow(/reuse\[0\].assume.n: "n" is never 3/);
  expect(() => studyWith({ reuse: ['a', { from: 'a', changed: 'ok' }] })).toThrow(
    /reuse\[1\]: lists "a" a second time/,
  );
});

test("a table's equal rows all count, and a warning names those that do not", () => {
  const { samples, warnings } = reusedFromTable('n,t\n1,5\n1,5\n3,5\n2,\n', studyWith({}), { from: 'a.csv' });
  expect(new Set(samples.map((sample) => JSON.stringify(sample))).size).toBe(2);
  expect(warnings).toMatchObject([{ message: expect.stringMatching(/a.csv: left out 2 rows .*4.*5/) }]);
  expect(() => reusedFromTable('x,t\n1,5\n', studyWith({}), { from: 'a.csv' })).toThrow(
    '{from: "a.csv", assume: {n: 1}}',
  );
});

test('a study that goes on has its caps on time and cost afresh, and no target error', () => {
  const study = studyWith({ cost: 2, budget: { deployments: 3, time: '1h', cost: 5, target_error: '5%' } });
  const sample: Sample = {
    configuration: { n: 1 },
    purpose: 'explore',
    round: 2,
    status: 'ok',
    metrics: {},
    repeats: {},
    deployedSeconds: 1800,
  };
  const more = withMore(study, 10, headStartOf(study, [sample, sample]));
  expect(more.budget).toEqual({ deployments: 12, timeMs: 7_200_000, cost: 7 });
  expect([isSameQuestion(study, more), isSameQuestion(study, { ...more, repeats: 3 })]).toEqual([true, false]);
});

describe('--set', () => {
  const TEXT = 'space: {n: &both [1, 2], m: *both}\nbudget: 3\ntimeout: 1m\nsteps:\n  - {id: bench, run: x}\n';
  const set = (...overrides: string[]): Study => parseStudyText(TEXT, 's.yaml', undefined, overrides);

  test('replaces, adds and removes keys, and leaves scripts and variables as text', () => {
    const study = set(
      'space.n[0]=7',
      'budget.time=1h',
      'env.V=1.10',
      'steps.bench.run=echo a: [b # c',
      'timeout=',
      'seed=2',
      'seed=3',
    );
    expect(study).toMatchObject({
      space: { dimensions: [{ values: [2, 7] }, { values: [1, 2] }] },
      budget: { deployments: 3, timeMs: 3_600_000 },
      env: { V: '1.10' },
      seed: 3,
      components: [{ steps: [{ command: 'echo a: [b # c', timeoutMs: undefined }] }],
    });
  });

  test.each([
    ['budget', '--set budget: is not of the form KEY=VALUE'],
    ['budgt=4', '--set budgt=4: budgt: is not a key here. Did you mean "budget"?'],
    ['n=2', "write --set 'space.n=[2]'"],
    ['steps.bench.timeout=soon', '--set steps.bench.timeout=soon: steps[0].timeout: must be a duration'],
    ['steps.banch.run=y', 'steps has no "banch". Did you mean "bench"?'],
    ['timeot=', 'there is no key "timeot" to remove'],
    ['space.n=[1', '--set space.n=[1: '],
    ['__proto__.budget=1', '--set __proto__.budget=1: '],
  ])('%s is refused', (override, words) => {
    expect(() => set(override)).toThrow(words);
  });
});
