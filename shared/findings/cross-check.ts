import { foldsOf } from '../models/cross-validation';
import { atMost, type Dataset, encodingFor, type Observations, observe, subsetOf } from '../models/data/observations';
import { restore, type Target, toScale } from '../models/data/target';
import { REGRESSORS } from '../models/regressors/kinds';
import type { FittedRegressor } from '../models/regressors/regressor';
import { Random } from '../numerics/random';
import { correlation, fisherZ, mean, median } from '../numerics/statistics';
import { evenlyChosen, indexesBelow, itemsAt } from '../numerics/vectors';
import { type Configuration, valueIn } from '../space/dimension';
import type { Row } from '../space/encoding';
import { boundsOn } from '../study/cutoff';
import type { Sample } from '../study/sample';
import type { MetricSurface } from './surface';

/** These bound the time that checking takes: the samples that are checked, and those that each model is fitted to. */
const MOST_CHECKED = 1000;
const MOST_FITTED = 300;
/** A dimension is averaged out over this many of its sampled values. */
const STAND_INS = 6;

/** One configuration that ran. All values are on the surface's scale. */
export interface Witness {
  readonly configuration: Configuration;
  readonly measured: number;
  /** It was cut off, so `measured` is only what its value is at least. */
  readonly isBound: boolean;
  /** By a model that never saw it. */
  readonly predicted: number;
  readonly row: Row;
  readonly fold: number;
}

/**
 * Tests what the model says against the samples. A model explains its own samples with whatever dimensions are at
 * hand, so each sample is held against a model that was fitted without it, and each configuration counts once.
 */
export class CrossCheck {
  /** Empty when there are too few configurations to hold any out. */
  readonly witnesses: readonly Witness[];
  readonly columns: Dataset['columns'];
  private readonly models: readonly FittedRegressor[];
  private readonly target: Target;

  /** The `wild` samples are no evidence of anything. */
  constructor(
    private readonly surface: MetricSurface,
    wild: ReadonlySet<Sample>,
  ) {
    const { metric, scale, modelled } = surface;
    const { model, sampleGroups } = modelled;
    const random = new Random(0, 'cross-check');
    const pooled = [...sampleGroups.values()].flatMap(({ ok }) => {
      const sound = ok.filter((sample) => !wild.has(sample));
      const value = median(sound.map(({ metrics }) => metrics[metric]));
      return Number.isFinite(value) ? [{ ...sound[0], metrics: { [metric]: value } }] : [];
    });
    const bounds = boundsOn(metric, model.samples).map(
      (sample): Sample => ({ ...sample, status: 'ok', metrics: { [metric]: sample.timeoutSeconds } }),
    );
    const samples = random.sample([...pooled, ...bounds], MOST_CHECKED);
    const encoding = encodingFor(model.space, model.samples, model.inputScale);
    const { data, target, values } = observe(samples, metric, encoding, model.inputScale) as Observations;
    const folds = foldsOf(data, random) ?? [];
    const regressor = REGRESSORS[model.fits[metric].regressor];
    this.columns = data.columns;
    this.target = target;
    this.models = folds.map((fold) => {
      const training = atMost(MOST_FITTED, subsetOf(data, folds.filter((other) => other !== fold).flat()), random);
      return regressor.load(regressor.fit(training, random, 'trial'), data.columns);
    });
    this.witnesses = folds.flatMap((members, fold) =>
      this.predict(fold, itemsAt(data.rows, members)).map((predicted, at) => ({
        configuration: samples[members[at]].configuration,
        measured: toScale(scale, values[members[at]]),
        isBound: bounds.includes(samples[members[at]]),
        predicted,
        row: data.rows[members[at]],
        fold,
      })),
    );
  }

  /** What each witness would be predicted to measure if the dimension were unknown, but for its values among them. */
  predictWithout(axis: number, witnesses: readonly Witness[]): number[] {
    const { name } = this.surface.modelled.space.dimensions[axis];
    const column = this.columns.findIndex((each) => each.axis === axis);
    const byValue = new Map(witnesses.map(({ configuration, row }) => [valueIn(configuration, name), row]));
    const standIns = evenlyChosen(
      [...byValue.values()].sort((left, right) => left[column] - right[column]),
      STAND_INS,
    );
    const predictions = new Map<Witness, number>();
    for (const fold of indexesBelow(this.models.length)) {
      const members = witnesses.filter((witness) => witness.fold === fold);
      const rows = members.flatMap(({ row }) =>
        standIns.map((other) => row.map((cell, at) => (this.columns[at].axis === axis ? other[at] : cell))),
      );
      const values = this.predict(fold, rows);
      for (const [at, member] of members.entries()) {
        predictions.set(member, mean(values.slice(at * standIns.length, (at + 1) * standIns.length)));
      }
    }
    return witnesses.map((witness) => predictions.get(witness) as number);
  }

  private predict(fold: number, rows: readonly Row[]): number[] {
    return this.models[fold].means(rows).map((value) => toScale(this.surface.scale, restore(this.target, value)));
  }
}

/** By how many standard errors `values` follow `claim`, beyond what both owe to `known`: a partial correlation. */
export function supportFor(claim: readonly number[], values: readonly number[], known: readonly number[]): number {
  const [ofClaim, ofValues] = [correlation(claim, known), correlation(values, known)];
  const room = Math.sqrt((1 - ofClaim ** 2) * (1 - ofValues ** 2));
  return room > 1e-9 ? fisherZ((correlation(claim, values) - ofClaim * ofValues) / room, values.length - 1) : 0;
}
