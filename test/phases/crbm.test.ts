import { Random } from '../../shared/numerics/random';
import { sum } from '../../shared/numerics/statistics';
import { Checkpointer } from '../../shared/phases/base/checkpoints';
import { mapParts, randomCrbm, windowsOf } from '../../shared/phases/crbm/crbm';
import { CrbmMachine } from '../../shared/phases/crbm/machine';
import { trainingLoop } from '../../shared/phases/crbm/train';

const SHAPE = { context: 3, visible: 2, hidden: 3, isAutoregressive: true };
const [CONTEXT, VISIBLE] = [
  [0.5, -1, 0.3],
  [1.2, -0.7],
];
const STATES = Array.from({ length: 8 }, (_, code) => [code & 1, (code >> 1) & 1, code >> 2]);

const times = (vector, table) => table[0].map((_, column) => sum(table.map((row, at) => vector[at] * row[column])));
const copies = (count) => ({ values: Float32Array.from([...CONTEXT, ...VISIBLE]), offsets: new Array(count).fill(0) });

function someCrbm() {
  const random = new Random(3);
  return mapParts(randomCrbm(SHAPE, 1, random), (table) =>
    table.map((row) => row.map(() => Math.fround(0.6 * random.normal()))),
  );
}

/** e^-energy, for each hidden state. */
function weightsOfStates(crbm, visible) {
  const [visibleBias, hiddenBias] = [crbm.toVisible, crbm.toHidden].map((table) => times([1, ...CONTEXT], table));
  const drive = times(visible, crbm.weights);
  const distance = sum(visible.map((value, at) => (value - visibleBias[at]) ** 2)) / 2;
  return STATES.map((state) => Math.exp(sum(state.map((on, at) => on * (hiddenBias[at] + drive[at]))) - distance));
}

const freeEnergy = (crbm, visible) => -Math.log(sum(weightsOfStates(crbm, visible)));

/** Where the Gibbs chain stands after so many steps, with the chance of each place. */
function chainEnds(crbm, visible, steps) {
  if (steps === 0) return [{ visible, chance: 1 }];
  const weights = weightsOfStates(crbm, visible);
  return STATES.flatMap((state, at) => {
    const mean = times([1, ...CONTEXT], crbm.toVisible).map(
      (bias, unit) => bias + sum(state.map((on, hidden) => on * crbm.weights[unit][hidden])),
    );
    return chainEnds(crbm, mean, steps - 1).map((end) => ({
      ...end,
      chance: (end.chance * weights[at]) / sum(weights),
    }));
  });
}

test('the code is the probability of each hidden unit, as summing over all hidden states gives it', () => {
  const crbm = someCrbm();
  const weights = weightsOfStates(crbm, VISIBLE);
  const expected = times(weights, STATES).map((weight) => expect.closeTo(weight / sum(weights), 5));
  expect([...new CrbmMachine(crbm, 4).encode(copies(5)).values.subarray(12)]).toEqual(expected);
});

test.each([1, 2])('a step of CD-%i follows the finite-difference gradient of the gap in free energy', (gibbsSteps) => {
  const crbm = someCrbm();
  const machine = new CrbmMachine(crbm, 40_000);
  machine.learn(copies(40_000), { rate: 1, momentum: 0, gibbsSteps }, new Random(1));
  const ends = chainEnds(crbm, VISIBLE, gibbsSteps);
  const gap = (name, row, column, nudge) => {
    const nudged = structuredClone(crbm);
    nudged[name][row][column] += nudge;
    return sum(ends.map(({ visible, chance }) => chance * freeEnergy(nudged, visible))) - freeEnergy(nudged, VISIBLE);
  };
  for (const [name, table] of Object.entries(machine.save().velocities)) {
    for (const [row, steps] of table.entries()) {
      for (const [column, step] of steps.entries()) {
        const slope = (gap(name, row, column, 1e-5) - gap(name, row, column, -1e-5)) / 2e-5;
        expect(Math.abs(step - slope)).toBeLessThan(0.015);
      }
    }
  }
});

test('momentum carries the last step on', () => {
  const crbm = someCrbm();
  const machine = new CrbmMachine(crbm, 1);
  machine.restore(crbm, crbm);
  machine.learn(copies(1), { rate: 0, momentum: 0.5, gibbsSteps: 1 }, new Random(1));
  expect(machine.save().crbm.weights.flat()).toEqual(
    crbm.weights.flat().map((weight) => expect.closeTo(1.5 * weight, 5)),
  );
});

describe('training', () => {
  const plan = {
    rate: 0.01,
    momentum: 0.9,
    gibbsSteps: 1,
    batchSize: 16,
    epochs: 500,
    patience: 5,
    judgeBy: 'predict',
  };
  const random = new Random(1);
  const values = Float32Array.from({ length: 400 }, (_, row) => 3 * Math.sin(row / 2) + 0.1 * random.normal());
  const examples = windowsOf({ width: 1, values, runs: [{ from: 0, to: 400 }] }, { history: 4, lead: 0, noise: 1 });
  const initial = randomCrbm({ context: 4, visible: 1, hidden: 8, isAutoregressive: false }, 0.01, random);

  test('teaches the hidden units to predict a wave, and stops early', () => {
    const loop = trainingLoop(initial, examples, plan, 1);
    const [onProgress, untrainedError] = [jest.fn(), loop.start().bestError];
    expect(new Checkpointer({ onProgress }).run(loop).bestError).toBeLessThan(0.1 * untrainedError);
    expect(onProgress.mock.calls.length).toBeLessThan(200);
  });

  test('keeps the last good machine when it diverges', () => {
    const wild = { ...plan, rate: 1e30 };
    expect(new Checkpointer().run(trainingLoop(initial, examples, wild, 1)).best).toEqual(initial);
  });
});

test('every row has a window, mirrored at the ends of its own run', () => {
  const series = {
    width: 1,
    values: Float32Array.of(1, 2, 3, 9),
    runs: [
      { from: 0, to: 3 },
      { from: 3, to: 4 },
    ],
  };
  const { values, offsets } = windowsOf(series, { history: 2, lead: 1, noise: 1 });
  expect(offsets.map((offset) => values.subarray(offset, offset + 3).join(''))).toEqual(['212', '123', '232', '999']);
});
