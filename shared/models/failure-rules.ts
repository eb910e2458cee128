// The chance of running, averaged over all the sets of a few short rules that could explain the failures so far. Among a
// hundred settings a smooth model needs hundreds of samples to see that two of them decide; this needs about fifteen.
import { drawByWeight, type Random } from '../numerics/random';
import { evenlyChosen, indexesBelow } from '../numerics/vectors';
import type { EncodedColumn, Row } from '../space/encoding';

// The constants from here to the blank line are checked by `npm run bench:tuning -- DIR --only failures`.
/** A deployment fails if it passes both tests of any one rule. */
const RULES = 4;
/** Before any sample: the chance that a rule has no effect, and that it has no second test. */
const CHANCE_OF_NO_TEST = 0.7;
/** The chance that a deployment fails where a rule says so. */
const RULE_STRENGTH = 0.98;
/** The chances of failing for no reason that are considered. */
const BASE_RATES = [0.01, 0.03, 0.1, 0.3, 0.6];

/** Gibbs sampling runs this many chains, and keeps each one's sweeps after the first few. */
const CHAINS = 4;
const SWEEPS = 14;
const WARM_UP_SWEEPS = 4;
const MOST_BINS = 24;

type Test = (row: Row) => boolean;

/** Without a first test it never holds, and without a second the first decides. */
type Rule = [Test | undefined, Test | undefined];

/** `failed` says of each row whether its deployment did. */
export function learnFailureRules(
  columns: readonly EncodedColumn[],
  rows: readonly Row[],
  failed: readonly boolean[],
  random: Random,
): (row: Row) => number {
  const tests = new Tests(columns, rows);
  const draws: { rules: Rule[]; baseRate: number }[] = [];
  for (let chain = 0; chain < CHAINS; chain++) {
    const rules = indexesBelow(RULES).map((): Rule => [undefined, undefined]);
    let baseRate = BASE_RATES[2];
    for (let sweep = 0; sweep < SWEEPS; sweep++) {
      const evidence = failed.map(
        (hasFailed) => logLikelihood(hasFailed, RULE_STRENGTH) - logLikelihood(hasFailed, baseRate),
      );
      for (const rule of rules) {
        // A sample that another rule covers says nothing of this one.
        const open = evidence.map((each, at) =>
          rules.some((other) => other !== rule && holds(other, rows[at])) ? 0 : each,
        );
        const where = (test: Test): number[] => open.map((each, at) => (test(rows[at]) ? each : 0));
        rule[0] = tests.draw(rule[1] ? where(rule[1]) : open, false, random);
        rule[1] = tests.draw(where(rule[0] ?? (() => false)), true, random);
      }
      baseRate = drawBaseRate(
        failed.filter((_, at) => !rules.some((rule) => holds(rule, rows[at]))),
        random,
      );
      if (sweep >= WARM_UP_SWEEPS)
        draws.push({ rules: rules.filter(([first]) => first).map((rule) => [...rule]), baseRate });
    }
  }
  return (row) => {
    let total = 0;
    for (const { rules, baseRate } of draws) total += rules.some((rule) => holds(rule, row)) ? RULE_STRENGTH : baseRate;
    return 1 - total / draws.length;
  };
}

function holds([first, second]: Rule, row: Row): boolean {
  return (first?.(row) ?? false) && (second?.(row) ?? true);
}

function logLikelihood(hasFailed: boolean, rate: number): number {
  return Math.log(hasFailed ? rate : 1 - rate);
}

function drawBaseRate(unexplained: readonly boolean[], random: Random): number {
  const logs = BASE_RATES.map((rate) => unexplained.reduce((total, each) => total + logLikelihood(each, rate), 0));
  return BASE_RATES[drawByLogWeight(Float64Array.from(logs), random)];
}

function drawByLogWeight(logs: Float64Array, random: Random): number {
  let largest = Number.NEGATIVE_INFINITY;
  for (let at = 0; at < logs.length; at++) largest = Math.max(largest, logs[at]);
  for (let at = 0; at < logs.length; at++) logs[at] = Math.exp(logs[at] - largest);
  return drawByWeight(logs, random);
}

/** One column's sampled values in ascending groups. A number is cut between two groups, and a category at one. */
interface Bins {
  readonly column: number;
  readonly isOrdered: boolean;
  readonly ofRow: readonly number[];
  readonly lows: readonly number[];
  readonly highs: readonly number[];
  readonly cutCount: number;
}

/** Every test of one column that tells some samples from others. All columns are equally likely to matter. */
class Tests {
  private readonly bins: readonly Bins[];
  /** Each cut gives two tests, one for each side. */
  private readonly cuts: readonly { readonly bins: Bins; readonly bin: number }[];

  constructor(columns: readonly EncodedColumn[], rows: readonly Row[]) {
    this.bins = columns.map((_, column) => binsOf(columns, rows, column)).filter(({ lows }) => lows.length > 1);
    this.cuts = this.bins.flatMap((bins) => indexesBelow(bins.cutCount).map((bin) => ({ bins, bin })));
  }

  /** A test, or none, by its prior and by the `evidence` of the rows that pass it. With none, all rows pass or none do. */
  draw(evidence: readonly number[], doAllPassNone: boolean, random: Random): Test | undefined {
    const total = evidence.reduce((sum, each) => sum + each, 0);
    const logs = new Float64Array(2 * this.cuts.length + 1);
    let next = 0;
    for (const { ofRow, lows, isOrdered, cutCount } of this.bins) {
      const sums = lows.map(() => 0);
      for (let row = 0; row < evidence.length; row++) sums[ofRow[row]] += evidence[row];
      const prior = Math.log((1 - CHANCE_OF_NO_TEST) / (this.bins.length * 2 * cutCount));
      for (let bin = 0, inside = 0; bin < cutCount; bin++) {
        inside = sums[bin] + (isOrdered ? inside : 0);
        logs[next++] = prior + inside;
        logs[next++] = prior + total - inside;
      }
    }
    logs[next] = Math.log(CHANCE_OF_NO_TEST) + (doAllPassNone ? total : 0);
    const drawn = drawByLogWeight(logs, random);
    if (drawn === next) return undefined;
    const { bins, bin } = this.cuts[drawn >> 1];
    const { column, lows, highs } = bins;
    const isInside = drawn % 2 === 0;
    if (!bins.isOrdered) return (row) => (row[column] === lows[bin]) === isInside;
    const limit = highs[bin] + random.uniform() * (lows[bin + 1] - highs[bin]);
    return (row) => row[column] <= limit === isInside;
  }
}

function binsOf(columns: readonly EncodedColumn[], rows: readonly Row[], column: number): Bins {
  const isOrdered = columns[column].kind === 'number';
  const values = [...new Set(rows.map((row) => row[column]))].sort((left, right) => left - right);
  const lows = isOrdered ? evenlyChosen(values, MOST_BINS) : values;
  const highs = lows.map((_, bin) => values.findLast((value) => !(value >= lows[bin + 1])) as number);
  const ofRow = rows.map((row) => lows.findLastIndex((low) => low <= row[column]));
  return { column, isOrdered, ofRow, lows, highs, cutCount: isOrdered ? lows.length - 1 : lows.length };
}
