import { recommend } from '../../shared/advice/recommend';
import { goalWarnings } from '../../shared/findings/study-warnings';
import { parseTable } from '../../shared/formats/table';
import { drawSchedule } from '../../shared/loop/schedule';
import { problemOfTable, simulate } from '../../shared/loop/simulate';
import { fitModel } from '../../shared/models/fit-model';
import { predictorOf } from '../../shared/models/predictor';
import { Random } from '../../shared/numerics/random';
import { configurationKey } from '../../shared/space/dimension';
import { admitGiven } from '../../shared/space/space';
import { SAMPLER_NAMES } from '../../shared/study/study';
import { samplerOf } from '../sampling/study';
import { goalOf, measuring, problemOf, samplesOf } from '../support/problems';

const SEEDS = Array.from({ length: 12 }, (_, at) => at + 1);

function adviceFrom(problem, samples, goal) {
  const model = fitModel(problem, samples);
  return recommend({ ...model, space: admitGiven(model.space, goal.given) }, predictorOf(model), goal);
}

const offered = ({ answer, alternatives }) => [answer ?? [], alternatives].flat();
const sampleAt = (configuration, outcome, purpose = 'explore') => ({
  configuration,
  purpose,
  round: 1,
  ...measuring(() => outcome)(configuration),
});

describe('in small, noisy studies in which deployments go wrong at random', () => {
  let studies;
  beforeAll(() => {
    studies = SEEDS.map((seed) => {
      const random = new Random(seed, 'study');
      const problem = problemOf({ nodes: { to: 12 }, disk: ['a', 'b', 'c', 'd', 'e'] }, 4 + (seed % 4) * 5, { seed });
      const timeOf = ({ nodes }) =>
        random.uniform() < 0.1 * (seed % 3)
          ? random.sample(['failed', 'infeasible', 'timeout'], 1)[0]
          : 50 + 60 / nodes;
      const samples = samplesOf(problem, measuring(timeOf, { noise: 0.04, seed, timeoutSeconds: 500 }));
      const advice = [60, 70, 200].map((limit) => ({
        limit,
        ...adviceFrom(problem, samples, goalOf('nodes', [`time <= ${limit}`])),
      }));
      return { samples, advice };
    });
  });

  test('nothing that failed, or was measured to miss the limit, is offered', () => {
    const checked = studies.flatMap(({ samples, advice }) =>
      advice.flatMap((each) => {
        const keys = offered(each).map(({ configuration }) => configurationKey(configuration));
        return samples
          .filter(({ configuration }) => keys.includes(configurationKey(configuration)))
          .map((sample) => ({ ...sample, limit: each.limit }));
      }),
    );
    expect(checked.length).toBeGreaterThan(30);
    expect(checked.filter(({ status, metrics, limit }) => status !== 'ok' || metrics.time > limit)).toEqual([]);
  });

  test('nothing is offered with a number beyond those that ran, or a category that never ran', () => {
    const beyond = studies.flatMap(({ samples, advice }) => {
      const ran = samples.filter(({ status }) => status === 'ok').map(({ configuration }) => configuration);
      const isKnown = ({ nodes, disk }) =>
        ran.some((each) => each.disk === disk) &&
        ran.some((each) => each.nodes <= nodes) &&
        ran.some((each) => each.nodes >= nodes);
      return advice.flatMap(offered).filter(({ configuration }) => !isKnown(configuration));
    });
    expect(studies.flatMap(({ advice }) => advice.flatMap(offered)).map(({ evidence }) => evidence)).toContain(
      'predicted',
    );
    expect(beyond).toEqual([]);
  });
});

describe('a configuration that was deployed more than once', () => {
  const problem = problemOf({ nodes: [1, 2, 3] }, 9);
  const others = [2, 2, 3, 3].map((nodes) => sampleAt({ nodes }, 10));
  const answerAfter = (...samples) =>
    adviceFrom(problem, [...others, ...samples], goalOf('nodes', ['time <= 20'])).answer.configuration.nodes;
  const one = (outcome, purpose?) => sampleAt({ nodes: 1 }, outcome, purpose);

  test('is judged by the median of the deployments that verified it', () => {
    expect(answerAfter(one(21), one(10, 'verify'), one(10, 'verify'))).toBe(1);
    expect(answerAfter(one(10), one(10), one(21, 'verify'))).toBe(2);
  });

  test('is ruled out by one failure, unless that was transient', () => {
    const transient = { ...one('failed'), failure: { message: 'no capacity', isTransient: true } };
    expect(answerAfter(one(10), one(10, 'verify'), one('failed'))).toBe(2);
    expect(answerAfter(one(10), one(10, 'verify'), transient)).toBe(1);
  });
});

test('a given number may lie beyond those that ran', () => {
  const problem = problemOf({ nodes: [1, 2], size: [1, 2, 4, 8] }, 6);
  const samples = [1, 2].flatMap((nodes) => [1, 2, 4].map((size) => sampleAt({ nodes, size }, size / nodes)));
  const { answer } = adviceFrom(problem, samples, goalOf('time', [], { given: { size: 8 } }));
  expect(answer).toMatchObject({ configuration: { nodes: 2, size: 8 }, evidence: 'predicted' });
});

test('advice from a table names only its rows, though a combination that it lacks would be better', () => {
  const rows = [1, 2, 3, 4].flatMap((a) => [1, 2, 3, 4].flatMap((b) => (a + b <= 5 ? `${a},${b},${60 / a / b}` : [])));
  const table = parseTable(['a,b,time', ...rows].join('\n'), 'runs.csv');
  const advice = adviceFrom(problemOfTable('runs', table), table.samples, goalOf('time'));
  const sums = [...offered(advice), advice.promising ?? []].flat().map(({ configuration: { a, b } }) => a + b);
  expect(Math.max(...sums)).toBe(5);
});

test.each([
  ['predicted', 0, 0.95, /never been deployed/],
  ['measured', 3, 0.95, /measured, but not verified/],
  ['verified', 3, 0.6, /close to a limit/],
  ['measured', 0, 0.95, /^$/],
  ['verified', 3, 0.95, /^$/],
])(
  'an answer that is %s, with verify at %i and a chance of %d, is warned of as %s',
  (evidence, verify, chance, said) => {
    const warnings = goalWarnings({
      goal: goalOf('time', [], { verify }),
      answer: { evidence, chance },
      alternatives: [],
    });
    expect(warnings.flatMap(({ kind, message }) => (kind === 'unverified' ? message : [])).join()).toMatch(said);
  },
);

describe('the budget of a study with a goal', () => {
  const goal = goalOf('nodes', ['time <= 30'], { verify: 5 });
  const leaning = (rest) => {
    const { leanFrom, verifyFrom } = drawSchedule(problemOf({ nodes: { to: 500 } }, 55, { goal, ...rest }), []);
    return verifyFrom - leanFrom;
  };

  test('pursues the goal in all of the exploring, only with dta and without a target error', () => {
    expect(SAMPLER_NAMES.filter((name) => leaning({ sampler: samplerOf(name) }) > 0)).toEqual(['dta']);
    expect([leaning({}), leaning({ budget: { deployments: 55, targetError: 0.05 } })]).toEqual([50, 0]);
  });

  test('verifies only with what is left once each configuration has been deployed', () => {
    const { samples } = simulate(
      problemOf({ nodes: { to: 6 } }, 7, { goal }),
      measuring(({ nodes }) => 100 / nodes),
    );
    expect(samples.map(({ purpose }) => purpose)).toEqual([...Array(6).fill('explore'), 'verify']);
  });
});
