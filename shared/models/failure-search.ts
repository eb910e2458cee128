import { Random } from '../numerics/random';
import { extent, mean, sum } from '../numerics/statistics';
import { countWhile, evenlyChosen, indexesBelow } from '../numerics/vectors';
import {
  type Configuration,
  configurationKey,
  type Dimension,
  isNumeric,
  type Value,
  valueIn,
} from '../space/dimension';
import type { SpaceDefinition } from '../space/space';
import { FAILING_STATUSES, type FailingStatus, isConclusive, type Sample, type SampleStatus } from '../study/sample';

/** These keep the parts few and short enough to read. */
const MOST_PARTS = 4;
const MOST_CONDITIONS = 3;
/** These bound the time of the search. */
const MOST_SAMPLES = 2000;
const MOST_THRESHOLDS = 24;
const BEAM = 10;
const CHANCE_DRAWS = 1000;
const NEGLIGIBLE_LUCK = 1e-3;
/** At least this share of a part's samples must have failed. */
const LEAST_PURITY = 0.85;

export interface Test {
  readonly name: string;
  readonly operator: '<=' | '>=' | '==' | '!=';
  readonly operand: Value;
  /** For a limit: the nearest number beyond it that ran, where the other tests hold. The true edge lies between. */
  readonly clear?: number;
}

/** A part of the space in which deployments ended in one way other than `ok`. */
export interface FailingPart {
  readonly status: FailingStatus;
  /** All hold. */
  readonly tests: readonly Test[];
  /** How many configurations were deployed here, how many ended with `status`, and how many `ok`. */
  readonly deployed: number;
  readonly failed: number;
  readonly ran: number;
  /** At most the chance that failures which have nothing to do with the settings would give a part as good. */
  readonly luck: number;
}

/** Covers the failures of each status with one part after another, as long as a part's luck is below `mostLuck`. */
export function findFailingParts(space: SpaceDefinition, samples: readonly Sample[], mostLuck: number): FailingPart[] {
  // A configuration that was deployed again is no new evidence of a part.
  const keyOf = ({ configuration, status }: Sample): string => configurationKey(configuration) + status;
  const distinct = [...new Map(samples.filter(isConclusive).map((sample) => [keyOf(sample), sample])).values()];
  const random = new Random(0, 'failures');
  const searched = random.sample(distinct, MOST_SAMPLES);
  const ran = searched.filter(({ status }) => status === 'ok');
  return FAILING_STATUSES.flatMap((status) => {
    const parts: FailingPart[] = [];
    let left = searched.filter((sample) => sample.status === status);
    while (left.length > 1 && ran.length > 0 && parts.length < MOST_PARTS) {
      const part = new PartSearch(space.dimensions, left, ran).find(mostLuck, random);
      if (!part) break;
      const inside = distinct.filter(({ configuration }) => isInside(part, configuration));
      const countOf = (wanted: SampleStatus): number => inside.filter((sample) => sample.status === wanted).length;
      const deployed = new Set(inside.map(({ configuration }) => configurationKey(configuration))).size;
      const tests = part.tests.map((test) => ({ ...test, clear: clearOf(test, part.tests, ran) }));
      parts.push({ ...part, tests, status, deployed, failed: countOf(status), ran: countOf('ok') });
      left = left.filter(({ configuration }) => !isInside(part, configuration));
    }
    return parts;
  });
}

export function isInside({ tests }: Pick<FailingPart, 'tests'>, configuration: Configuration): boolean {
  return tests.every((test) => passes(test, configuration));
}

/** The chance that a configuration is in the part, if each edge may lie anywhere between its limit and what ran. */
export function chanceOfBeingInside({ tests }: FailingPart, configuration: Configuration): number {
  return tests.reduce((chance, test) => {
    if (passes(test, configuration)) return chance;
    const { name, operand, clear = Number.NaN } = test;
    const nearness = (clear - Number(valueIn(configuration, name))) / (clear - Number(operand));
    return nearness > 0 ? chance * nearness : 0;
  }, 1);
}

function clearOf(test: Test, tests: readonly Test[], ran: readonly Sample[]): number | undefined {
  if (test.operator === '==' || test.operator === '!=') return undefined;
  const beyond = ran
    .filter(({ configuration }) => tests.every((each) => passes(each, configuration) === (each !== test)))
    .flatMap(({ configuration }) => valueIn(configuration, test.name) ?? []);
  return beyond.length > 0 ? extent(beyond.map(Number))[test.operator === '<=' ? 0 : 1] : undefined;
}

function passes({ name, operator, operand }: Test, configuration: Configuration): boolean {
  const value = valueIn(configuration, name);
  if (value === undefined) return false;
  if (operator === '==' || operator === '!=') return (value === operand) === (operator === '==');
  return operator === '<=' ? value <= operand : value >= operand;
}

function testsOf(dimension: Dimension, samples: readonly Sample[]): Test[] {
  const { name } = dimension;
  const values = [...new Set(samples.flatMap(({ configuration }) => valueIn(configuration, name) ?? []))];
  const test = (operator: Test['operator'], operand: Value): Test => ({ name, operator, operand });
  if (isNumeric(dimension) && values.length > 1) {
    values.sort((left, right) => Number(left) - Number(right));
    return evenlyChosen(indexesBelow(values.length - 1), MOST_THRESHOLDS).flatMap((at) => [
      test('<=', values[at]),
      test('>=', values[at + 1]),
    ]);
  }
  return values.flatMap((value) => (values.length > 2 ? [test('==', value), test('!=', value)] : [test('==', value)]));
}

interface Candidate {
  /** Indexes of tests, ascending. */
  readonly chosen: readonly number[];
  /** Indexes of samples, ascending, so that those which failed come first. */
  readonly members: readonly number[];
  readonly failed: number;
  /** That so many of its samples would have failed by chance. */
  readonly chance: number;
}

/** A beam search for the few conditions that best set the failed samples apart, by Fisher's exact test. */
class PartSearch {
  private readonly samples: readonly Sample[];
  private readonly tests: readonly Test[];
  /** For each test and sample, 1 if it passes. */
  private readonly passing: readonly Uint8Array[];
  private readonly logFactorials = [0];

  constructor(
    dimensions: readonly Dimension[],
    private readonly failures: readonly Sample[],
    ran: readonly Sample[],
  ) {
    this.samples = [...failures, ...ran];
    this.tests = dimensions.flatMap((dimension) => testsOf(dimension, this.samples));
    this.passing = this.tests.map((test) =>
      Uint8Array.from(this.samples, (each) => Number(passes(test, each.configuration))),
    );
    for (let count = 1; count <= this.samples.length; count++) {
      this.logFactorials.push(this.logFactorials[count - 1] + Math.log(count));
    }
  }

  /** Undefined unless some part is nearly all failures, and is unlikely to be the luck of a long search. */
  find(mostLuck: number, random: Random): Pick<FailingPart, 'tests' | 'luck'> | undefined {
    let beam: Candidate[] = [{ chosen: [], members: indexesBelow(this.samples.length), failed: 0, chance: 1 }];
    let [best, bestLuck]: [Candidate | undefined, number] = [undefined, mostLuck];
    for (let length = 1; length <= MOST_CONDITIONS; length++) {
      const narrower = new Map(beam.flatMap((each) => this.narrow(each)).map((each) => [each.chosen.join(), each]));
      const ranked = [...narrower.values()].sort((left, right) => left.chance - right.chance);
      const pure = ranked.find(({ failed, members }) => failed >= LEAST_PURITY * members.length);
      const luck: number = pure && pure.chance < (best?.chance ?? 1) ? this.luckOf(pure, random) : Infinity;
      if (luck < bestLuck) [best, bestLuck] = [pure, luck];
      beam = ranked.slice(0, BEAM);
    }
    const failed = best?.members.slice(0, best.failed) ?? [];
    return best && { tests: best.chosen.map((index) => this.tightened(this.tests[index], failed)), luck: bestLuck };
  }

  private narrow(wider: Candidate): Candidate[] {
    return this.passing.flatMap((passing, index) => {
      const members = wider.members.filter((member) => passing[member]);
      const failed = countWhile(members.length, (at) => members[at] < this.failures.length);
      if (failed < 2 || members.length === wider.members.length) return [];
      const chosen = [...wider.chosen, index].sort((left, right) => left - right);
      return [{ chosen, members, failed, chance: this.tails(members.length, failed).at(-1) ?? 1 }];
    });
  }

  /**
   * The chance that some part with as many conditions looks as good by luck. It is Bonferroni's bound, but counts
   * for each part only the chances that its size allows (Tarone, 1990), averaged over a random draw of parts.
   */
  private luckOf({ chosen, chance }: Candidate, random: Random): number {
    const partCount = chosen.reduce((count, _, at) => (count * (this.tests.length - at)) / (at + 1), 1);
    if (partCount * chance < NEGLIGIBLE_LUCK) return partCount * chance;
    const chances = indexesBelow(CHANCE_DRAWS).map(() => {
      const drawn = chosen.map(() => this.passing[random.below(this.passing.length)]);
      const size = sum(this.samples.map((_, member) => Number(drawn.every((passing) => passing[member]))));
      return this.tails(size, 0).findLast((tail) => tail <= chance) ?? 0;
    });
    return partCount * Math.max(mean(chances), chance / CHANCE_DRAWS);
  }

  /** The chance of at least so many failures among `size` samples, from the most that there can be down to `least`. */
  private tails(size: number, least: number): number[] {
    const [total, failures] = [this.samples.length, this.failures.length];
    const logChoose = (count: number, taken: number): number =>
      this.logFactorials[count] - this.logFactorials[taken] - this.logFactorials[count - taken];
    const tails: number[] = [];
    for (let failed = Math.min(size, failures); failed >= Math.max(least, size - (total - failures)); failed--) {
      const logWays = logChoose(failures, failed) + logChoose(total - failures, size - failed);
      tails.push((tails.at(-1) ?? 0) + Math.exp(logWays - logChoose(total, size)));
    }
    return tails;
  }

  /** A limit goes no further than a value that was seen to fail. */
  private tightened(test: Test, failed: readonly number[]): Test {
    if (test.operator === '==' || test.operator === '!=') return test;
    const [low, high] = extent(failed.map((member) => Number(valueIn(this.samples[member].configuration, test.name))));
    return { ...test, operand: test.operator === '<=' ? high : low };
  }
}
