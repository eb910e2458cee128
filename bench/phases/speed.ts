import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { messageOf } from '../../shared/errors';
import { Random } from '../../shared/numerics/random';
import type { Hmm } from '../../shared/phases/base/model';
import type { Series } from '../../shared/phases/base/series';
import { randomCrbm, windowsOf } from '../../shared/phases/crbm/crbm';
import { CrbmMachine } from '../../shared/phases/crbm/machine';
import { baumWelch } from '../../shared/phases/hmm/baum-welch';
import { gaussianEmissions } from '../../shared/phases/hmm/emissions';
import { stickyChain } from '../../shared/phases/hmm/hmm';
import { HmmObservations } from '../../shared/phases/hmm/observations';
import { PUBLISHED_CRBM } from '../../shared/phases/methods/baselines';
import { formatNumber } from '../../shared/text/quantities';
import { printHeading, printRow } from './print';

interface PeerFigures {
  readonly versions: string;
  readonly crbm: number;
  readonly diagonal: number;
  readonly full: number;
}

const SIZES = {
  columns: 4,
  history: PUBLISHED_CRBM.history,
  hidden: PUBLISHED_CRBM.hidden,
  batch: PUBLISHED_CRBM.batchSize,
  crbmRows: 400 * PUBLISHED_CRBM.batchSize,
  states: 5,
  hmmRows: 100_000,
  visitRows: 100,
  passes: 10,
  repeats: 5,
};

const PEERS = join(__dirname, '..', '..', '..', 'bench', 'phases', 'peers.py');

/** By CPU time, and the best of several repeats, as peers.py does. */
function rowsPerSecond(rows: number, work: () => void): number {
  const seconds = Array.from({ length: SIZES.repeats }, () => {
    const start = process.cpuUsage();
    work();
    const { user, system } = process.cpuUsage(start);
    return (user + system) / 1e6;
  });
  return rows / Math.min(...seconds);
}

function noiseAbout(rows: number, levelOf: (row: number) => number, random: Random): Series {
  const width = SIZES.columns;
  const values = Float32Array.from(
    { length: rows * width },
    (_, at) => levelOf(Math.floor(at / width)) + random.normal(),
  );
  return { width, values, runs: [{ from: 0, to: rows }] };
}

function timeCrbm(random: Random): number {
  const { columns, history, hidden, batch, crbmRows } = SIZES;
  const { values, offsets } = windowsOf(
    noiseAbout(crbmRows, () => 0, random),
    { history, lead: 0, noise: 1 },
  );
  const shape = { context: history * columns, visible: columns, hidden, isAutoregressive: true };
  const machine = new CrbmMachine(randomCrbm(shape, PUBLISHED_CRBM.initialDeviation, random), batch);
  return rowsPerSecond(crbmRows, () =>
    machine.learn({ values, offsets: random.shuffle(offsets) }, PUBLISHED_CRBM, random),
  );
}

function timeBaumWelch(random: Random): number {
  const { columns, states, hmmRows, visitRows, passes } = SIZES;
  const stateOf = (row: number): number => Math.floor(row / visitRows) % states;
  const series = noiseAbout(hmmRows, stateOf, random);
  const order = Array.from({ length: columns }, (_, column) => column);
  const emissions = gaussianEmissions({ varianceFloor: 1e-3, order, weights: order.map(() => 1) });
  const labels = Int32Array.from({ length: hmmRows }, (_, row) => stateOf(row));
  return rowsPerSecond(hmmRows * passes, () => {
    const observations = new HmmObservations(series, 'quadratic', states);
    const coefficients = observations.labelledSums(labels, states).map(emissions.fit);
    let hmm: Hmm = { statistics: emissions.statistics, coefficients, ...stickyChain(states, 4) };
    for (let pass = 0; pass < passes; pass++) hmm = baumWelch(hmm, emissions, observations, 1).hmm;
  });
}

function timePeers(python: string): PeerFigures {
  // These pin OpenBLAS to an older kernel, which would slow numpy unfairly.
  const env = { ...process.env, OPENBLAS_CORETYPE: undefined, OPENBLAS_L2_SIZE: undefined };
  try {
    return JSON.parse(execFileSync(python, [PEERS, JSON.stringify(SIZES)], { env, encoding: 'utf8', stdio: 'pipe' }));
  } catch (error) {
    const advice =
      'Make one with `micromamba create -p peers -c conda-forge numpy hmmlearn`, and pass --python peers/bin/python.';
    throw new Error(
      `The peers need a Python with numpy and hmmlearn. ${advice}\n${messageOf(error).trim().split('\n').at(-1)}`,
    );
  }
}

export function compareSpeed(python: string): void {
  const random = new Random(1);
  const [crbm, hmm] = [timeCrbm(random), timeBaumWelch(random)];
  const peers = timePeers(python);
  printHeading(`Rows a second on one thread, against ${peers.versions}`, ['Work', 'Sonde', 'Peer', 'Ratio']);
  const rows = [
    ['CRBM training; numpy', crbm, peers.crbm],
    ['Baum-Welch, full covariance; hmmlearn, full', hmm, peers.full],
    ['The same; hmmlearn, diagonal', hmm, peers.diagonal],
  ] as const;
  for (const [work, own, peer] of rows)
    printRow(work, formatNumber(own), formatNumber(peer), `${(own / peer).toFixed(2)}×`);
}
