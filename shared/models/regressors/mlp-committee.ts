import { minimise, type Objective } from '../../numerics/lbfgs';
import { mean } from '../../numerics/statistics';
import { type EncodedColumn, featuresOf, type Row } from '../../space/encoding';
import { atMost } from '../data/observations';
import type { Regressor } from './regressor';

const NETWORKS = 4;
const HIDDEN_UNITS = 10;
const MAX_ROWS = 2000;
const WEIGHT_DECAY = 0.01;
const LIMITS = { maxSteps: 100, tolerance: 1e-4 };

/**
 * The mean of several perceptrons with one hidden layer, which differ in their first weights.
 * A network is a flat list: for each hidden unit, its input weights and then its output weight; last, the output's bias.
 */
export const mlpCommittee: Regressor<number[][]> = {
  fit(data, random) {
    const { rows, targets } = atMost(MAX_ROWS, data, random);
    const inputs = rows.map((row) => inputsOf(data.columns, row));
    const length = HIDDEN_UNITS * (inputs[0].length + 1) + 1;
    return Array.from({ length: NETWORKS }, () => {
      const start = Array.from({ length }, () => 0.5 * random.normal());
      return Array.from(minimise(penalisedError(inputs, targets), start, LIMITS));
    });
  },
  load(learned, columns) {
    const networks = learned.map((weights) => Float64Array.from(weights));
    const hidden = new Float64Array(HIDDEN_UNITS);
    const vote = (inputs: Float64Array): number => mean(networks.map((weights) => forward(weights, inputs, hidden)));
    return { means: (rows) => rows.map((row) => vote(inputsOf(columns, row))) };
  },
};

/** The features from -1 to 1, and a constant for the bias. */
function inputsOf(columns: readonly EncodedColumn[], row: Row): Float64Array {
  return Float64Array.from([...featuresOf(columns, row).map((feature) => 2 * feature - 1), 1]);
}

/** Leaves the activations in `hidden`. They are x / √(1 + x²): shaped like tanh, and several times quicker. */
function forward(weights: Float64Array, inputs: Float64Array, hidden: Float64Array): number {
  let output = weights[weights.length - 1];
  for (let unit = 0, at = 0; unit < HIDDEN_UNITS; unit++) {
    let total = 0;
    for (let input = 0; input < inputs.length; input++) total += weights[at++] * inputs[input];
    hidden[unit] = total / Math.sqrt(1 + total * total);
    output += weights[at++] * hidden[unit];
  }
  return output;
}

function penalisedError(allInputs: readonly Float64Array[], targets: readonly number[]): Objective {
  const hidden = new Float64Array(HIDDEN_UNITS);
  return (weights, gradient) => {
    let loss = 0;
    for (let row = 0; row < targets.length; row++) {
      const inputs = allInputs[row];
      const residual = forward(weights, inputs, hidden) - targets[row];
      loss += (residual * residual) / 2;
      gradient[weights.length - 1] += residual;
      for (let unit = 0, at = 0; unit < HIDDEN_UNITS; unit++) {
        const slack = 1 - hidden[unit] * hidden[unit];
        const pull = residual * weights[at + inputs.length] * slack * Math.sqrt(slack);
        for (let input = 0; input < inputs.length; input++) gradient[at++] += pull * inputs[input];
        gradient[at++] += residual * hidden[unit];
      }
    }
    for (let at = 0; at < weights.length; at++) {
      loss += (WEIGHT_DECAY * weights[at] * weights[at]) / 2;
      gradient[at] += WEIGHT_DECAY * weights[at];
    }
    return loss;
  };
}
