import { isInputError } from '../../shared/errors';
import { parseProblemText, parseStudyText } from '../../shared/study/file/parse';
import type { Study } from '../../shared/study/study';

const SPACE = `space:
  engine: [disk, memory]
  pool: [8, 2]
  sync: {values: [1, 2, 3], when: "engine == 'disk'"}
budget: 20
`;
const BASELINE = 'baseline: {engine: disk, pool: 2, sync: 1}\n';

function parse(keys: string): Study {
  return parseStudyText(`${SPACE}${keys}${keys.includes('steps:') ? '' : '\nrun: "true"'}`, 's.yaml');
}

function problemsOf(keys: string): readonly string[] {
  try {
    parse(keys);
    return [];
  } catch (error) {
    if (!isInputError(error)) throw error;
    return error.problems;
  }
}

test('an included configuration takes from the baseline the dimensions that it leaves out and that exist', () => {
  expect(parse(`${BASELINE}include: [{pool: 8}, {engine: memory}]`).include).toEqual([
    { engine: 'disk', pool: 8, sync: 1 },
    { engine: 'memory', pool: 2 },
  ]);
});

test("the baseline takes the goal's given values, and the goal may name its metrics", () => {
  const goal = 'goal: {minimize: wall_s / baseline.wall_s, given: {pool: 8}}';
  expect(parse(`baseline: {engine: memory}\n${goal}`).baseline).toEqual({ engine: 'memory', pool: 8 });
});

test('the value written first is "before", even when it is the larger number', () => {
  const { compare, space } = parse('compare: pool');
  expect(compare).toEqual({ dimension: 'pool', tolerance: 0.03 });
  expect(space.dimensions[1]).toMatchObject({ values: [8, 2] });
  expect(parse('').space.dimensions[1]).toMatchObject({ values: [2, 8] });
  expect(parse('compare: {dimension: pool, tolerance: 5%}\ninclude: [{engine: memory}]')).toMatchObject({
    compare: { tolerance: 0.05 },
    include: [{ engine: 'memory', pool: 8 }],
  });
});

test('a step keeps its uses and artifacts', () => {
  const [step] = parse('steps: [{id: a, run: x, uses: [], artifacts: "out/*.{svg,log}"}]').components[0].steps;
  expect(step).toMatchObject({ uses: [], artifacts: ['out/*.{svg,log}'] });
});

test('only a study that Sonde does not deploy may lack steps', () => {
  expect(parseProblemText(SPACE, 's.yaml').budget.deployments).toBe(20);
  expect(() => parseStudyText(SPACE, 's.yaml')).toThrow(/run: is missing/);
});

test.each([
  ['baseline: {engine: memory, pool: 3}\ninclude: [{}]', /^s.yaml:6: baseline: "pool" is never 3. Its values are 2, 8/],
  ['baseline: {engine: disk, pool: 2}', /baseline: "sync" needs a value/],
  [`${BASELINE}constraints: [pool > 2]`, /baseline: it breaks the constraint "pool > 2"/],
  [`${BASELINE}goal: {minimize: wall_s, given: {pool: 8}}`, /baseline.pool: is 2, but the goal is given 8/],
  [`${BASELINE}goal: {minimize: wall_s / baseline.wall}`, /Did you mean "baseline.wall_s"/],
  ['goal: {minimize: wall_s / baseline.wall_s}', /uses the baseline, but the study has none/],
  [`${BASELINE}constraints: [pool > baseline.pool]`, /constraints\[0\].*"baseline.pool" is unknown/],
  ['compare: sync', /compare: "sync" needs exactly two values, before and after, but has 1, 2, 3/],
  ['compare: engine', /space.sync.when: must not name "engine"/],
  ['compare: pool\ngoal: {minimize: wall_s}', /goal: cannot stand beside compare/],
  [`${BASELINE}compare: pool`, /baseline: cannot stand beside compare/],
  ['compare: engin', /Did you mean "engine"/],
  ['compare: {dimension: pool, tolerance: 3}', /compare.tolerance: must be like 0.05 or 5%/],
  ['steps: [{id: a, run: x, uses: [pol]}]', /steps\[0\].uses: there is no dimension "pol". Did you mean "pool"/],
  ['snapshot: false\nsteps: [{id: a, run: x, uses: []}]', /steps\[0\].uses: needs snapshots/],
  ...['/etc/x', '../x', 'a/../../x', '~/x', '{a,..}/x', '{a,/b}'].map((pattern): [string, RegExp] => [
    `steps: [{id: a, run: x, artifacts: ["${pattern}"]}]`,
    /artifacts\[0\]: must stay inside the replica's folder/,
  ]),
])('%j is one mistake, with its place', (keys, message) => {
  expect(problemsOf(keys)).toEqual([expect.stringMatching(message)]);
});
