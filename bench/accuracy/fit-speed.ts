import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { encodingFor, type Observations, observe, subsetOf } from '../../shared/models/data/observations';
import { gaussianProcess } from '../../shared/models/regressors/gaussian-process';
import { Random } from '../../shared/numerics/random';
import { mean } from '../../shared/numerics/statistics';
import { indexesBelow } from '../../shared/numerics/vectors';
import { madeUpStudy } from './made-up-surface';

const PEER_SCRIPT = join(__dirname, '../../../bench/accuracy/fit_speed.py');
const UNSEEN_ROWS = 500;

export interface FitSpeed {
  readonly cpuSeconds: number;
  /** On rows that it was not fitted to, over their variance: a quicker fit must not be a worse one. */
  readonly nmse: number;
}

/** Fits a Gaussian process to the same samples with Sonde and with scikit-learn, which `python` must have, on one thread. */
export function measureFitSpeed(sampleCount: number, python = 'python3'): { sonde: FitSpeed; scikitLearn: FitSpeed } {
  const { problem, samples } = madeUpStudy(8, sampleCount + UNSEEN_ROWS);
  const { data } = observe(samples, 'time', encodingFor(problem.space, samples, 'log'), 'log') as Observations;
  const rows = indexesBelow(samples.length);
  const [training, unseen] = [subsetOf(data, rows.slice(0, sampleCount)), subsetOf(data, rows.slice(sampleCount))];
  const nmseOf = (means: readonly number[]): number =>
    mean(means.map((value, row) => (value - unseen.targets[row]) ** 2));

  const before = process.cpuUsage();
  const learned = gaussianProcess.fit(training, new Random(1));
  const { user, system } = process.cpuUsage(before);
  const means = gaussianProcess.load(learned, data.columns).means(unseen.rows);

  const input = JSON.stringify({ rows: training.rows, targets: training.targets, unseen: unseen.rows });
  const peer = JSON.parse(execFileSync(python, [PEER_SCRIPT], { input, encoding: 'utf8' })) as {
    cpuSeconds: number;
    means: number[];
  };
  return {
    sonde: { cpuSeconds: (user + system) / 1e6, nmse: nmseOf(means) },
    scikitLearn: { cpuSeconds: peer.cpuSeconds, nmse: nmseOf(peer.means) },
  };
}
