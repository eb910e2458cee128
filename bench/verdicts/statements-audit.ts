import type { Table } from '../../shared/formats/table';
import type { Model } from '../../shared/models/model';
import { predictorOf } from '../../shared/models/predictor';
import { extent, mean, quantile, sum, unbiasedVariance, variance } from '../../shared/numerics/statistics';
import { groupBy } from '../../shared/numerics/vectors';
import { type Configuration, configurationKey, isNumeric, type Value } from '../../shared/space/dimension';
import { parseExpression } from '../../shared/space/expression';
import type { Findings, Rule, Trend } from '../../shared/study/findings';
import type { Sample } from '../../shared/study/sample';

/** The name of the dimension that is added to a table, and that changes nothing. */
export const INERT = 'inert';

const LARGE_SHARE = 0.05;
const SURE_CHANCE = 0.9;
/** With fewer pairs of rows that differ in one dimension alone, the table does not show that dimension's own effect. */
const LEAST_PAIRS = 10;
/** A number with more values is cut into this many groups to compare means. */
const MOST_GROUPS = 8;
/** In log units: what nine tenths of a flat region's rows lie within, and how far a "lowest" may be from the lowest. */
const FLAT = 0.3;
const TIE = 0.02;
/** The share of a region's rows that must fail, by what is said of it. */
const LEAST_FAILING = { always: 0.8, often: 0.25 };

/** For each kind of check, whether it held, each time that it applied. */
export type Outcomes = Record<string, boolean[]>;

interface Row {
  readonly configuration: Configuration;
  /** The logarithm of the metric. */
  readonly value: number;
}

/** Holds what a study said against the whole of the table that it sampled. It takes nothing from Sonde's models. */
export class Audit {
  private readonly rows: readonly Row[];
  private readonly shares: ReadonlyMap<string, number>;

  constructor(private readonly table: Table) {
    const [{ name: metric }] = table.metrics;
    this.rows = table.samples
      .filter(({ status }) => status === 'ok')
      .map(({ configuration, metrics }) => ({ configuration, value: Math.log(metrics[metric]) }));
    const names = table.space.dimensions.map(({ name }) => name);
    const effects = names.map((name) => this.effectOf(name));
    this.shares = new Map(
      names.map((name, axis) => [name, effects[axis] / Math.max(sum(effects), variance(valuesOf(this.rows)))]),
    );
  }

  check(model: Model, findings: Findings): Outcomes {
    const { importance = [], rules = [] } = Object.values(findings.metrics)[0] ?? {};
    const large = importance.filter(({ dimension }) => Number(this.shares.get(dimension)) > LARGE_SHARE);
    const small = importance.filter((each) => !large.includes(each));
    const { samples } = this.table;
    const chances = samples.some(({ status }) => status !== 'ok') ? this.chancesOfUnseen(model) : [];
    return {
      largeCalledNone: large.map(({ effect }) => effect === 'none'),
      largeSeen: large.map(({ effect }) => effect === 'seen'),
      smallCalledNone: small.filter(({ effect }) => effect !== 'seen').map(({ effect }) => effect === 'none'),
      inertCalledLarge: importance
        .filter(({ dimension }) => dimension === INERT)
        .map(({ share }) => share > LARGE_SHARE),
      contradicted: rules.flatMap((rule) => rule.trends.map((trend) => this.contradicts(rule, trend))),
      hasTrend: [rules.some(({ trends }) => trends.length > 0)],
      notFlat: rules.flatMap((rule) => this.flatClaims(rule)),
      sureRuns: chances.filter(({ chance }) => chance >= SURE_CHANCE).map(({ runs }) => runs),
      runningIsSure: chances.filter(({ runs }) => runs).map(({ chance }) => chance >= SURE_CHANCE),
      hasRegion: chances.length > 0 ? [findings.failureRegions !== undefined] : [],
      regionRuns: (findings.failureRegions ?? []).map(
        ({ conditions, frequency }) =>
          mean(within(conditions, samples).map(({ status }) => Number(status !== 'ok'))) < LEAST_FAILING[frequency],
      ),
      driftSuspected: [findings.warnings.some(({ kind }) => kind.endsWith('drift'))],
    };
  }

  /** The total effect, from rows that differ in this dimension alone. Where there are too few, the main effect. */
  private effectOf(name: string): number {
    const lines = linesAlong(name, this.rows);
    if (lines.length >= LEAST_PAIRS) {
      return mean(lines.map((line) => variance(valuesOf(line))));
    }
    const groups = this.groupsOf(name, this.rows);
    const noise = mean(groups.filter(({ length }) => length > 1).map((group) => unbiasedVariance(valuesOf(group))));
    const means = groups.flatMap((group) => new Array<number>(group.length).fill(mean(valuesOf(group))));
    return Math.max(0, variance(means) - (noise * (groups.length - 1)) / this.rows.length);
  }

  /** The rows by their value of the dimension, in ascending order if it is a number. */
  private groupsOf(name: string, rows: readonly Row[]): Row[][] {
    const groups = [...groupBy(rows, ({ configuration }) => configuration[name]).values()];
    if (!this.table.space.dimensions.some((each) => each.name === name && isNumeric(each))) return groups;
    groups.sort(([left], [right]) => Number(left.configuration[name]) - Number(right.configuration[name]));
    if (groups.length <= rows.length / MOST_GROUPS || groups.length <= MOST_GROUPS) return groups;
    return [...groupBy(groups.flat(), (_, at) => Math.floor((at * MOST_GROUPS) / rows.length)).values()];
  }

  /**
   * A direction must hold both between the means of the region's rows, and between rows that differ in that dimension
   * alone.
   */
  private contradicts({ conditions }: Rule, { dimension, kind, from, to, change }: Trend): boolean {
    if (dimension === INERT) return true;
    const rows = within(conditions, this.rows);
    const groups = this.groupsOf(dimension, rows);
    const meanAt = (value: Value): number =>
      mean(
        valuesOf(groups.find((group) => group.some(({ configuration }) => configuration[dimension] === value)) ?? []),
      );
    const steps = linesAlong(dimension, rows).flatMap((line) => {
      const [start, end] = [from, to].map((value) =>
        line.find(({ configuration }) => configuration[dimension] === value),
      );
      return start && end ? [end.value - start.value] : [];
    });
    const sign = Math.sign(change);
    const isExtreme = kind === 'lowest' || kind === 'highest';
    const isBeaten = isExtreme && groups.some((group) => sign * (mean(valuesOf(group)) - meanAt(to)) > TIE);
    return (
      isBeaten || !(sign * (meanAt(to) - meanAt(from)) > 0) || (steps.length >= LEAST_PAIRS && sign * mean(steps) <= 0)
    );
  }

  /** For each claim of flatness, whether the table denies it. */
  private flatClaims({ conditions, isFlat, flatIn }: Rule): boolean[] {
    const rows = within(conditions, this.rows);
    if (isFlat) return [quantile(valuesOf(rows), 0.95) - quantile(valuesOf(rows), 0.05) > FLAT];
    return flatIn.map((name) => {
      const [low, high] = extent(this.groupsOf(name, rows).map((group) => mean(valuesOf(group))));
      return high - low > FLAT;
    });
  }

  private chancesOfUnseen(model: Model): { chance: number; runs: boolean }[] {
    const seen = new Set(model.samples.map(({ configuration }) => configurationKey(configuration)));
    const unseen = this.table.samples.filter(({ configuration }: Sample) => !seen.has(configurationKey(configuration)));
    const chances = predictorOf(model).feasibility(unseen.map(({ configuration }) => configuration));
    return chances.map((chance, row) => ({ chance, runs: unseen[row].status === 'ok' }));
  }
}

function valuesOf(rows: readonly Row[]): number[] {
  return rows.map(({ value }) => value);
}

/** The sets of rows that differ in one dimension alone. */
function linesAlong(name: string, rows: readonly Row[]): Row[][] {
  const keyOf = ({ configuration }: Row): string => JSON.stringify({ ...configuration, [name]: 0, [INERT]: 0 });
  return [...groupBy(rows, keyOf).values()].filter(({ length }) => length > 1);
}

function within<Item extends Pick<Row, 'configuration'>>(
  conditions: readonly string[],
  items: readonly Item[],
): Item[] {
  const tests = conditions.map(parseExpression);
  return items.filter(({ configuration }) =>
    tests.every(({ evaluate }) => evaluate((name) => configuration[name]) === true),
  );
}
