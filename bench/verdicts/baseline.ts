import { withoutDrift } from '../../shared/baseline/drift';
import { Random } from '../../shared/numerics/random';
import { mean } from '../../shared/numerics/statistics';
import { formatNumber, formatPercent } from '../../shared/text/quantities';
import { markdownRow, markdownTable } from '../markdown';
import { flags, type Outcome, readSubjects, runStudy, type Subject, withInertSettings } from './baseline-study';
import { type Recording, replay } from './noise';
import { type PartInput, seedsUpTo } from './part';

const BUDGET = 30;
const WIDE_BUDGET = 40;
const DRIFT_REPLAYS = 500;
const DRIFT_BUDGETS = [10, 20, 40];

/** Whole studies with a baseline, through the real planner and conclusion. The slower tables take a part of `seeds`. */
export async function baseline({ folder, recordings, seeds = 100 }: PartInput): Promise<void> {
  const subjects = await readSubjects(folder);
  drifts(subjects, recordings);
  gains(subjects, recordings, seeds);
  falseGains(subjects, recordings, Math.ceil(seeds / 4));
  inertSettings(subjects, recordings, Math.ceil(seeds / 10));
}

function share<Item>(items: readonly Item[], holds: (item: Item) => boolean): string {
  return items.length > 0 ? formatPercent(items.filter(holds).length / items.length) : '';
}

/** The tables take turns. */
function subjectOf(subjects: readonly Subject[], seed: number): Subject {
  return subjects[seed % subjects.length];
}

function isGain({ findings }: Outcome): boolean {
  return findings.baseline?.verdict === 'better';
}

/** The baseline is a random row. */
function gains(subjects: readonly Subject[], recordings: readonly Recording[], seeds: number): void {
  const titles = [
    'Studies',
    'The 90% interval holds the truth',
    'Gains claimed',
    'It holds among those',
    'False among those',
    'Of the possible gain',
  ];
  console.log(`\n${markdownTable(['A random baseline', ...titles])}`);
  for (const recording of recordings) {
    const outcomes = seedsUpTo(seeds).map((seed) => {
      const subject = subjectOf(subjects, seed);
      const [today] = new Random(seed, 'baseline').sample(subject.configurations, 1);
      return runStudy(subject, today, BUDGET, seed, replay(recording, seed));
    });
    const claimed = outcomes.filter(isGain);
    const holds = ({ holdsTruth }: Outcome): boolean => holdsTruth === true;
    const cells = [
      share(
        outcomes.filter(({ holdsTruth }) => holdsTruth !== undefined),
        holds,
      ),
      share(outcomes, isGain),
      share(claimed, holds),
      share(claimed, ({ gain }) => gain <= 0),
      formatPercent(mean(outcomes.map(({ gain }) => gain)) / mean(outcomes.map(({ possibleGain }) => possibleGain))),
    ];
    console.log(markdownRow([recording.name, seeds, ...cells]));
  }
}

/** Nothing is better than the baseline: it is the table's best row, or no setting does anything. */
function falseGains(subjects: readonly Subject[], recordings: readonly Recording[], seeds: number): void {
  console.log(
    `\n${markdownTable(['No gain exists', 'Studies', 'A gain is claimed', 'Keep what you have', 'Cannot tell', 'A change is advised'])}`,
  );
  for (const recording of recordings) {
    for (const isFlat of [false, true]) {
      const findings = seedsUpTo(seeds).map((seed) => {
        const table = subjectOf(subjects, seed);
        const subject = isFlat ? { ...table, truthOf: (): number => 1 } : table;
        return runStudy(subject, subject.best, BUDGET, seed, replay(recording, seed)).findings.baseline;
      });
      const cells = ['better', 'same', 'inconclusive'].map((verdict) =>
        share(findings, (each) => each?.verdict === verdict),
      );
      const changed = share(findings, (each) => Object.keys(each?.changes ?? {}).length > 0);
      console.log(
        markdownRow([`${recording.name}, ${isFlat ? 'no setting matters' : 'the best row'}`, seeds, ...cells, changed]),
      );
    }
  }
}

/** Most settings do nothing, so a configuration that was found by searching differs in about half of them. */
function inertSettings(subjects: readonly Subject[], recordings: readonly Recording[], seeds: number): void {
  const titles = ['Studies', 'Gains claimed', 'Inert settings changed', 'None changed', 'Of the possible gain'];
  console.log(`\n${markdownTable(['Inert settings', ...titles])}`);
  for (const recording of recordings) {
    for (const wide of [flags, (seed: number): Subject => withInertSettings(subjectOf(subjects, seed))]) {
      const outcomes = seedsUpTo(seeds).map((seed) => {
        const subject = wide(seed);
        const [today] = new Random(seed, 'baseline').sample(subject.configurations, 1);
        return runStudy(subject, today, WIDE_BUDGET, seed, replay(recording, seed));
      });
      const counts = outcomes.filter(isGain).map(({ inertChanges }) => inertChanges);
      const cells = [
        share(outcomes, isGain),
        counts.length > 0 ? formatNumber(mean(counts)) : '',
        share(counts, (count) => count === 0),
        formatPercent(mean(outcomes.map(({ gain }) => gain)) / mean(outcomes.map(({ possibleGain }) => possibleGain))),
      ];
      console.log(
        markdownRow([
          `${recording.name}, ${wide === flags ? '21 of 24 flags' : 'a table and 6 more'}`,
          seeds,
          ...cells,
        ]),
      );
    }
  }
}

/**
 * The machine loses half its speed, steadily or at once. A shuffled recording has the same noise and no drift. Only
 * the controls decide whether drift is seen, so one study is planned for each budget, and then meets many replays.
 */
function drifts([subject]: readonly Subject[], recordings: readonly Recording[]): void {
  const paces: Record<string, (part: number) => number> = {
    'slows steadily': (part) => 2 ** part,
    'slows at once': (part) => (part < 0.5 ? 1 : 2),
    'shuffled, no drift': () => 1,
  };
  const studies = DRIFT_BUDGETS.map((budget) => runStudy(subject, subject.configurations[0], budget, 1, () => 1));
  const { name: metric } = subject.metric;
  console.log(
    markdownTable(['Drift is seen (or else noise is)', ...DRIFT_BUDGETS.map((budget) => `Budget ${budget}`)]),
  );
  for (const recording of recordings) {
    for (const [name, pace] of Object.entries(paces)) {
      const cells = studies.map(({ problem, samples }) => {
        const kinds = seedsUpTo(DRIFT_REPLAYS).map((seed) => {
          const factors = pace(1) === 1 ? new Random(seed, 'shuffle').shuffle(recording.factors) : recording.factors;
          const noise = replay({ ...recording, factors }, seed);
          const slowed = samples.map((sample, place) => ({
            ...sample,
            metrics: { [metric]: sample.metrics[metric] * noise() * pace(place / (samples.length - 1)) },
          }));
          return withoutDrift(problem, slowed).warnings[0]?.kind;
        });
        const [drift, noise] = ['drift', 'noise'].map((kind) => share(kinds, (each) => each === kind));
        return `${drift} (${noise})`;
      });
      console.log(markdownRow([`${recording.name}, ${name}`, ...cells]));
    }
  }
}
