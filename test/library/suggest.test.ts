import { simulate } from '../../shared/loop/simulate';
import { suggestRound } from '../../shared/loop/suggest';
import { parseProblem } from '../../shared/study/file/parse';
import { project } from '../support/sonde';

const STUDY = { space: { x: { min: 1, max: 12 }, mode: ['a', 'b'] }, budget: 16, metrics: ['y'] };

function measure({ x, mode }) {
  const y = (x - 4) ** 2 + (mode === 'a' ? 10 : 20);
  return { status: 'ok', metrics: { y }, repeats: { y: [y] } };
}

/** Asks and measures to the end, as a user would. The rows keep no purpose. */
function follow(problem, count) {
  const rows = [];
  const sizes = new Set();
  for (;;) {
    const { choices, samples } = suggestRound(problem, [], rows, count);
    if (choices.length === 0) return { samples, sizes };
    sizes.add(choices.length);
    rows.push(
      ...choices.map(({ configuration }) => ({
        configuration,
        ...measure(configuration),
        purpose: 'explore',
        round: 0,
      })),
    );
  }
}

test.each([
  ['a goal', { goal: { minimize: 'y' } }],
  ['a baseline', { baseline: { x: 12, mode: 'b' } }],
  ['compare', { compare: 'mode' }],
])('with %s, a table alone leads to the choices of a study that keeps its state', (_, keys) => {
  const problem = parseProblem({ ...STUDY, ...keys });
  const configurationsOf = ({ samples }) => samples.map(({ configuration }) => configuration);
  expect(configurationsOf(follow(problem))).toEqual(configurationsOf(simulate(problem, measure)));
});

test('a count of one never splits a pair', () => {
  expect([...follow(parseProblem({ ...STUDY, compare: 'mode' }), 1).sizes]).toEqual([2]);
});

test('sonde suggest starts from an empty table, repeats no row, and ends with the header alone', async () => {
  const study = { ...STUDY, space: { x: [1, 2, 3], mode: ['a', 'b,c'] }, budget: 5 };
  const place = project({ 'study.json': JSON.stringify(study), 'runs.csv': '' });
  const suggest = (...flags) => place.sonde('suggest', 'study.json', '--data', 'runs.csv', ...flags);
  const [header, ...first] = (await suggest('--count', '3')).stdout.trim().split('\n');
  expect([header, new Set(first).size]).toEqual(['x,mode', 3]);

  const table = `x,mode,y\n${first[0]},5\n${first[1]},\n7,a,1\n${first[2]},6\n`;
  place.write('runs.csv', table);
  const { stdout, stderr } = await suggest('--count', '4');
  const second = stdout.trim().split('\n').slice(1);
  expect([second.length, new Set([...first, ...second]).size]).toEqual([2, 5]);
  expect(stderr).toMatch(/left out 1 row .* line 4\. The first is x=7 mode=a/);

  place.write('runs.csv', `${table}${second.map((row) => `${row},7\n`).join('')}`);
  expect(await suggest()).toMatchObject({
    status: 0,
    stdout: 'x,mode\n',
    stderr: expect.stringMatching(/has 5 runs, and the budget allows no more.*4 ok, 1 failed/s),
  });
  expect(place.has('.sonde')).toBe(false);
});
