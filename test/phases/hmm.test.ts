import fc from 'fast-check';
import { determinant, inverse, Matrix } from 'ml-matrix';
import { drawByWeight, Random } from '../../shared/numerics/random';
import { sum } from '../../shared/numerics/statistics';
import { runsOfLengths } from '../../shared/phases/base/series';
import { baumWelch, expectationsOf } from '../../shared/phases/hmm/baum-welch';
import { bernoulliEmissions, gaussianEmissions } from '../../shared/phases/hmm/emissions';
import { stickyChain } from '../../shared/phases/hmm/hmm';
import { HmmObservations } from '../../shared/phases/hmm/observations';
import { viterbi } from '../../shared/phases/hmm/viterbi';

const seriesOf = (rows, lengths = [rows.length]) => ({
  width: rows[0].length,
  values: Float32Array.from(rows.flat()),
  runs: runsOfLengths(lengths),
});
const plainGaussian = (order) => gaussianEmissions({ varianceFloor: 1e-9, order, weights: order.map(() => 1) });
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

function randomCase(seed, states, length) {
  const random = new Random(seed);
  const logShares = () => {
    const weights = times(states, () => 0.02 + random.uniform() ** 3);
    return weights.map((weight) => Math.log(weight / sum(weights)));
  };
  const coefficients = times(states, () => times(3, () => random.normal()));
  const hmm = { statistics: 'linear', coefficients, logStart: logShares(), logTransition: times(states, logShares) };
  const rows = times(length, () => [random.normal(), random.normal()]);
  const paths = times(states ** length, (code) => {
    const path = times(length, (step) => Math.floor(code / states ** step) % states);
    const logs = path.map((state, step) => {
      const [constant, first, second] = coefficients[state];
      const entry = step === 0 ? hmm.logStart[state] : hmm.logTransition[path[step - 1]][state];
      return entry + constant + first * rows[step][0] + second * rows[step][1];
    });
    return { path, weight: Math.exp(sum(logs)) };
  });
  return { hmm, rows, paths };
}

function forSmallModels(check) {
  const arbitraries = [fc.nat(), fc.integer({ min: 1, max: 5 }), fc.integer({ min: 1, max: 4 })];
  fc.assert(
    fc.property(...arbitraries, (...sizes) => check(randomCase(...sizes))),
    { seed: 1, numRuns: 60 },
  );
}

test('Viterbi finds the likeliest of all paths, in each run alone', () => {
  forSmallModels(({ hmm, rows, paths }) => {
    const observations = new HmmObservations(seriesOf([...rows, ...rows], [rows.length, rows.length]), 'linear', 5);
    const { path } = paths.reduce((best, next) => (next.weight > best.weight ? next : best));
    expect([...viterbi(hmm, observations.logLikelihoods(hmm.coefficients), observations.runs)]).toEqual([
      ...path,
      ...path,
    ]);
  });
});

test('the likelihood, the posteriors and the expected moves equal sums over all paths', () => {
  forSmallModels(({ hmm, rows, paths }) => {
    const states = hmm.logStart.length;
    const { logLikelihood, posteriors, moves } = expectationsOf(
      hmm,
      new HmmObservations(seriesOf(rows), 'linear', states),
    );
    const total = sum(paths.map(({ weight }) => weight));
    const expected = (count) => sum(paths.map(({ path, weight }) => weight * count(path))) / total;
    expect(logLikelihood).toBeCloseTo(Math.log(total), 4);
    for (let state = 0; state < states; state++) {
      for (let step = 0; step < rows.length; step++) {
        expect(posteriors.values[step * posteriors.stride + state]).toBeCloseTo(
          expected((path) => path[step] === state),
          4,
        );
      }
      const fromFirst = (path) => path.filter((to, step) => to === state && path[step - 1] === 0).length;
      expect(moves[state]).toBeCloseTo(expected(fromFirst), 4);
    }
  });
});

test.each([[[0, 1, 2]], [[2, 0, 1]]])(
  'Gaussian emissions in the order %j give the multivariate normal density',
  (order) => {
    const random = new Random(1);
    const rows = times(50, () => times(3, () => random.normal())).map(([a, b, c]) => [a + 2, a - b, 0.5 * c + b]);
    const observations = new HmmObservations(seriesOf(rows), 'quadratic', 1);
    const coefficients = observations.labelledSums(new Int32Array(50), 1).map(plainGaussian(order).fit);
    const centred = new Matrix(rows).center('column');
    const covariance = centred.transpose().mmul(centred).div(50);
    const distance = centred.getRowVector(0).mmul(inverse(covariance)).dot(centred.getRowVector(0));
    const expected = -(3 * Math.log(2 * Math.PI) + Math.log(determinant(covariance)) + distance) / 2;
    expect(observations.logLikelihoods(coefficients).values[0]).toBeCloseTo(expected, 3);
  },
);

describe('Baum-Welch, on many runs from a known model', () => {
  const transition = [
    [0.95, 0.05],
    [0.2, 0.8],
  ];

  function fit(emissions, emit, guesses) {
    const random = new Random(2);
    const rows = times(100, () => {
      let state = 0;
      return times(80, (step) => {
        if (step > 0) state = drawByWeight(transition[state], random);
        return emit(state, random);
      });
    }).flat();
    const observations = new HmmObservations(seriesOf(rows, new Array(100).fill(80)), emissions.statistics, 2);
    const fits = [
      { hmm: { statistics: emissions.statistics, coefficients: guesses.map(emissions.fit), ...stickyChain(2, 1) } },
    ];
    for (let pass = 0; pass < 40; pass++) fits.push(baumWelch(fits[pass].hmm, emissions, observations, 1));
    for (let pass = 2; pass <= 40; pass++)
      expect(fits[pass].logLikelihood).toBeGreaterThan(fits[pass - 1].logLikelihood - 0.05);
    const { hmm } = fits[40];
    expect(hmm.logTransition.flat().map(Math.exp)).toEqual(transition.flat().map((share) => expect.closeTo(share, 1)));
    expect(Math.exp(hmm.logStart[0])).toBeGreaterThan(0.9);
    return hmm.coefficients;
  }

  test('never loses likelihood, and recovers Gaussian means and variances', () => {
    const emit = (state, random) => [state === 0 ? random.normal() : 3 + 0.5 * random.normal()];
    const coefficients = fit(plainGaussian([0]), emit, [
      [1, 1, 3],
      [1, 2, 6],
    ]);
    const moments = coefficients.flatMap(([, linear, square]) => [-linear / square / 2, -1 / square / 2]);
    expect(moments).toEqual([0, 1, 3, 0.25].map((moment) => expect.closeTo(moment, 1)));
  });

  test('never loses likelihood, and recovers Bernoulli probabilities', () => {
    const chances = [
      [0.9, 0.2, 0.1],
      [0.1, 0.7, 0.9],
    ];
    const emit = (state, random) => chances[state].map((chance) => Number(random.uniform() < chance));
    const coefficients = fit(bernoulliEmissions, emit, [
      [10, 6, 5, 4],
      [10, 4, 5, 6],
    ]);
    const found = coefficients.flatMap(([, ...logits]) => logits.map((logit) => 1 / (1 + Math.exp(-logit))));
    expect(found).toEqual(chances.flat().map((chance) => expect.closeTo(chance, 1)));
  });
});
