import path from 'node:path';
import { gatherPriors } from '../../activities/study/priors';
import { explore } from '../../client/explore';
import { conclude } from '../../shared/loop/conclude';
import { priorOfStudy, priorOfText } from '../../shared/loop/priors';
import { simulate, unseenErrors } from '../../shared/loop/simulate';
import { type Observations, observe } from '../../shared/models/data/observations';
import { fitModel } from '../../shared/models/fit-model';
import { HyperparameterLayout } from '../../shared/models/gaussian-process/hyperparameters';
import { Kernel } from '../../shared/models/gaussian-process/kernel';
import { negativeLogLikelihood } from '../../shared/models/gaussian-process/likelihood';
import type { Model } from '../../shared/models/model';
import { parseModel } from '../../shared/models/model-file';
import { encodingWithPriors } from '../../shared/models/prior';
import { Float64Workspace } from '../../shared/numerics/float64-workspace';
import { Random } from '../../shared/numerics/random';
import { summarise } from '../../shared/report/text/summary';
import type { Prior } from '../../shared/study/prior';
import type { Sample } from '../../shared/study/sample';
import type { Problem } from '../../shared/study/study';
import { temporaryFolder } from '../support/folders';
import { goalOf, measuring, problemOf, samplesOf, spaceOf } from '../support/problems';

type Job = { a: number; b: number; mode: string };

const DIMENSIONS = { a: [1, 2, 3, 4, 5, 6, 7, 8], b: [1, 2, 3, 4, 5, 6], mode: ['x', 'y'] };
/** Too rugged for a dozen samples. It is least at a=6 b=2 mode=y. */
const before = ({ a, b, mode }: Job): number =>
  [5, 9, 3, 8, 4, 1, 7, 6][a - 1] * [3, 1, 4, 2, 5, 3][b - 1] * (mode === 'x' ? 2 : 1);
const now = (job: Job): number => 40 * before(job) ** 0.8 * (1 + job.b / 20);

const study: Problem = problemOf(DIMENSIONS, 12);
const whole: Problem = problemOf(DIMENSIONS, 96);
const earlier: Sample[] = samplesOf(problemOf(DIMENSIONS, 60, { seed: 7 }), measuring(before));
const priorOf = (from: string, samples: Sample[]): Prior => priorOfStudy(study, from, { ...study, samples });
const useful = priorOf('old', earlier);
const values = new Random(3).shuffle(earlier.map(({ metrics }) => metrics));
const useless = priorOf(
  'noise',
  earlier.map((sample, row) => ({ ...sample, metrics: values[row] })),
);
const samples: Sample[] = samplesOf(study, measuring(now, { noise: 0.02 }));
const errorOf = (model: Model): number => unseenErrors(model, samplesOf(whole, measuring(now))).time;

const alone = fitModel(study, samples);
const { model, findings } = conclude({ ...study, priors: [useless, useful] }, samples);

test('a related study lowers the error, and the findings tell it from a useless one', () => {
  expect(errorOf(model)).toBeLessThan(errorOf(alone) / 3);
  const [noise, old] = findings.metrics.time.priors ?? [];
  expect([noise.verdict, noise.trust < 0.1, old.verdict, old.trust > 0.7]).toEqual(['unproven', true, 'trusted', true]);
  expect(summarise(findings)).toMatch(/The prior noise is unproven.*The prior old is trusted/);
});

test('a useless prior does little harm', () => {
  expect(errorOf(fitModel({ ...study, priors: [useless] }, samples))).toBeLessThan(1.15 * errorOf(alone));
});

test('a prior that points the wrong way is called so', () => {
  const reversed = priorOf(
    'reversed',
    earlier.map((each) => ({ ...each, metrics: { time: 1 / each.metrics.time } })),
  );
  const { priors } = conclude({ ...study, priors: [reversed] }, samples).findings.metrics.time;
  expect(priors).toEqual([{ from: 'reversed', trust: 0, verdict: 'contradicted' }]);
});

test('samples that are both reused and in a prior are pointed out', () => {
  const reused = earlier.slice(0, 6).map((sample): Sample => ({ ...sample, purpose: 'reuse' }));
  expect(conclude({ ...study, priors: [useful] }, reused).findings.metrics.time.accuracy).toContain('are in old too');
  expect(findings.metrics.time.accuracy).not.toContain('are in old too');
});

test('the model file stands alone, and only one with priors has the new version', () => {
  expect(errorOf(parseModel(JSON.stringify(model), 'model.json'))).toBe(errorOf(model));
  expect([alone.version, model.version]).toEqual([1, 2]);
  expect(() => parseModel(JSON.stringify({ ...model, priors: undefined }), 'model.json')).toThrow('is damaged');
});

test('a model passes on what it took from its own priors, and they do not nest', () => {
  const { prior } = priorOfText(study, 'model.json', JSON.stringify(model));
  const others = samplesOf({ ...study, seed: 5 }, measuring(now));
  expect(errorOf(fitModel({ ...study, priors: [prior] }, others))).toBeLessThan(errorOf(alone) / 2);
  expect(JSON.stringify(prior)).not.toContain('priorCells');
});

test('the gradient by the trust in each prior agrees with finite differences', () => {
  const encoding = encodingWithPriors(model, samples, 'log');
  const { data } = observe(samples, 'time', encoding, 'log') as Observations;
  const layout = new HyperparameterLayout(data.columns, data.priorCells);
  const [start, workspace] = [layout.mostLikely(), new Float64Workspace()];
  const objective = (at: number[], gradient = new Float64Array(at.length)): number =>
    negativeLogLikelihood(new Kernel(layout, at, workspace), data, gradient);
  const gradient = new Float64Array(start.length);
  objective(start, gradient);
  const slopes = start.map(
    (value, slot) => (objective(start.with(slot, value + 1e-5)) - objective(start.with(slot, value - 1e-5))) / 2e-5,
  );
  expect([...gradient]).toEqual(slopes.map((slope) => expect.closeTo(slope, 4)));
});

test('a search starts where the prior was best, within what is given, though its sizes were others', () => {
  const small = problemOf({ ...DIMENSIONS, size: [1] }, 60, { seed: 7 });
  const large = problemOf({ ...DIMENSIONS, size: [100, 200] }, 1, {
    goal: goalOf('time', [], { given: { mode: 'x' } }),
  });
  const prior = priorOfStudy(large, 'small', { ...small, samples: samplesOf(small, measuring(before)) });
  const [first] = simulate({ ...large, priors: [prior] }, measuring(now)).samples;
  expect(first.configuration).toMatchObject({ a: 6, b: 2, mode: 'x' });
});

test.each([
  [
    { space: spaceOf({ a: [1, 2], c: [1, 2], mode: [1, 2] }) },
    'this study lacks "c"; it lacks "b"; "mode" is a number there',
  ],
  [
    { metrics: [{ name: 'tps', better: 'higher' }] },
    'no metric in common with this study: it has "tps", and this has "time"',
  ],
  [{ samples: earlier.slice(0, 2) }, 'measured 2 configurations'],
])('an unrelated study is refused: %#', (change, message) => {
  expect(() => priorOfStudy(study, 'old', { ...study, samples: earlier, ...(change as object) })).toThrow(message);
});

describe('files', () => {
  const rows = earlier.map(({ configuration: { a, b, mode }, metrics }) => `${a};${b};${mode};${metrics.time}`);
  const folder = temporaryFolder({
    'runs.csv': `\ufeffa;b;mode;time\r\n${rows.join('\r\n')}\r\n`,
    'narrow.csv': 'a,b,time\n1,1,1\n',
    'tps.csv': 'a,b,mode,tps\n1,1,x,1\n',
    'cut.json': JSON.stringify(alone).slice(0, 200),
    'results/model.json': JSON.stringify(alone),
  });

  test('explore takes a table and a folder of results, for the metrics that they have', async () => {
    const prior = ['runs.csv', 'results'].map((name) => path.join(folder, name));
    const { result } = await explore({ space: DIMENSIONS, budget: 10, metrics: ['time', 'heat'], prior }, (job) => ({
      time: now(job as Job),
      heat: Number(job.a),
    }));
    expect(result.metrics.time.priors).toMatchObject([{ from: prior[0], verdict: 'trusted' }, { from: prior[1] }]);
    expect(result.metrics.heat).not.toHaveProperty('priors');
  });

  test('every entry that is wrong is named', async () => {
    const names = ['narrow.csv', 'tps.csv', 'cut.json', 'missing.json', 'an-id.1'];
    const words = ['column named "mode"', 'no metric in common', 'cut short', 'no such file', 'sonde export'];
    await expect(gatherPriors(study, names, { folder })).rejects.toMatchObject({
      problems: names.map((name, at) => expect.stringMatching(`^prior: .*${name}.*${words[at]}`)),
    });
  });
});
