import { join } from 'node:path';
import { mean, median } from '../../shared/numerics/statistics';
import { Checkpointer } from '../../shared/phases/base/checkpoints';
import { findStates } from '../../shared/phases/methods/find-states';
import { labelSeries } from '../../shared/phases/methods/labeller';
import { encode } from '../../shared/phases/readings/encoding';
import { readingsOf } from '../../shared/phases/readings/readings';
import type { PhaseMethod, PhaseSettings } from '../../shared/study/phases';
import { printHeading, printRow } from './print';
import { adjustedRandIndex, matchedAccuracy } from './scores';
import { joined, LABELLED_SETS, type LabelledTrace, readSet } from './traces';

export interface Trial {
  readonly folder: string;
  readonly seeds: readonly number[];
  readonly methods: readonly PhaseMethod[];
}

interface Variant extends PhaseSettings {
  readonly title: string;
  readonly findsCount?: boolean;
}

const VARIANTS: readonly Variant[] = [
  { title: '`crbm-hmm`', method: 'crbm-hmm' },
  { title: '`crbm-hmm`, k not given', method: 'crbm-hmm', findsCount: true },
  { title: '`crbm-hmm`, untrained weights', method: 'crbm-hmm', epochs: 0 },
  { title: '`crbm-hmm`, untrained weights, k not given', method: 'crbm-hmm', epochs: 0, findsCount: true },
  { title: '`hmm`', method: 'hmm' },
  { title: '`hmm`, k not given', method: 'hmm', findsCount: true },
  { title: '`kmeans`', method: 'kmeans' },
  { title: '`crbm-kmeans`', method: 'crbm-kmeans' },
  { title: '`paper`', method: 'paper' },
];

const RHYTHMS = join(__dirname, '..', '..', '..', 'bench', 'phases', 'rhythms');
/** The settings were chosen on the first half of these recordings, without a look at the second. */
const RHYTHM_HALVES = ['tuning', 'held-out'];
const JOINED_TRACES = 50;
const PHASE_COUNTS = [2, 3, 4, 5, 6, 7];
/** The sets whose labels mean the same from one trace to the next. */
const SPLIT_SETS = ['sparkml-splice', 'hibench-splice', 'recorded'];
const TRAINING_SHARE = 2 / 3;

function variantsOf({ methods }: Trial): Variant[] {
  return VARIANTS.filter(({ method }) => methods.some((wanted) => wanted === method));
}

/** A model for each trace; the mean over traces; the median over seeds. */
function score(traces: readonly LabelledTrace[], variant: Variant, seeds: readonly number[]): [number, number] {
  const bySeed = seeds.map((seed) =>
    traces.map((trace) => {
      const phases = variant.findsCount ? undefined : new Set(trace.truth).size;
      const { states } = findStates(readingsOf([trace]), { ...variant, phases, seed, checkpoints: new Checkpointer() });
      return [adjustedRandIndex(states, trace.truth), matchedAccuracy(states, trace.truth)];
    }),
  );
  const summary = (at: number): number => median(bySeed.map((scores) => mean(scores.map((pair) => pair[at]))));
  return [summary(0), summary(1)];
}

export function compareMethods(trial: Trial): void {
  const sets = LABELLED_SETS.map((set) => readSet(trial.folder, set));
  printHeading('ARI, with a model for each trace', ['Method', ...LABELLED_SETS, 'Mean', 'Mean matched accuracy']);
  for (const variant of variantsOf(trial)) {
    const scores = sets.map((traces) => score(traces, variant, trial.seeds));
    const indices = scores.map(([index]) => index);
    printRow(variant.title, ...indices, mean(indices), mean(scores.map(([, accuracy]) => accuracy)));
  }
}

/** Our own recordings, whose phases have equal means. `rhythms/record.ts` makes them. */
export function scoreRhythms(trial: Trial): void {
  const halves = RHYTHM_HALVES.map((half) => readSet(RHYTHMS, half));
  printHeading('ARI on phases of equal means and different rhythms', ['Method', ...RHYTHM_HALVES]);
  for (const variant of variantsOf(trial)) {
    printRow(variant.title, ...halves.map((traces) => score(traces, variant, trial.seeds)[0]));
  }
}

export function scoreJoined(trial: Trial): void {
  const trace = joined(readSet(trial.folder, 'recorded'), JOINED_TRACES);
  printHeading(`\`recorded\`, repeated and joined into one trace of ${JOINED_TRACES}`, [
    'Method',
    'ARI',
    'Matched accuracy',
  ]);
  for (const variant of variantsOf(trial).filter(({ method }) => method === 'crbm-hmm' || method === 'hmm')) {
    printRow(variant.title, ...score([trace], variant, trial.seeds));
  }
}

/** The paper's Table V: one model for the first two thirds of a set's traces, scored on those and on the rest. */
export function scoreSplits({ folder, methods, seeds: [seed] }: Trial): void {
  const sets = SPLIT_SETS.map((set) => readSet(folder, set));
  const title = `Matched accuracy (and ARI), train / test, mean of ${SPLIT_SETS.join(', ')}`;
  printHeading(title, ['Method', ...PHASE_COUNTS.map((phases) => `k = ${phases}`)]);
  for (const method of methods) {
    const cells = PHASE_COUNTS.map((phases) => {
      const scores = sets.map((traces) => scoreSplit(traces, { method, phases }, seed));
      const [train, test, trainIndex, testIndex] = scores[0].map((_, at) =>
        mean(scores.map((own) => own[at])).toFixed(2),
      );
      return `${train} / ${test} (${trainIndex} / ${testIndex})`;
    });
    printRow(`\`${method}\``, ...cells);
  }
}

function scoreSplit(traces: readonly LabelledTrace[], settings: PhaseSettings, seed: number): number[] {
  const cut = Math.round(TRAINING_SHARE * traces.length);
  const parts = [traces.slice(0, cut), traces.slice(cut)];
  const { encoding, labeller, states } = findStates(readingsOf(parts[0]), {
    ...settings,
    seed,
    checkpoints: new Checkpointer(),
  });
  const found = [states, labelSeries(encode(readingsOf(parts[1]), encoding), labeller)];
  return [matchedAccuracy, adjustedRandIndex].flatMap((measure) =>
    parts.map((part, at) =>
      measure(
        found[at],
        part.flatMap(({ truth }) => truth),
      ),
    ),
  );
}
