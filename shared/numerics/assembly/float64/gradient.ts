// The gradient of the covariance function, which lays out the arguments in the same way.
import { columnStart, compare, DECAY, DISTANCE, FALLOFF, GROWTH, PRODUCT, ROUGH } from './covariance';
import { add, addOne, addPair, both, maternPolynomial, mul, mulAdd, sub, total } from './lanes';

/** Also turns `scratch` into what each column needs: the weighted slope by distance, and the weighted product. */
function differentiateAmplitudes(
  slopes: usize,
  points: usize,
  rowBytes: usize,
  bytes: usize,
  weights: usize,
  scratch: usize,
): void {
  const amplitude = v128.load64_splat(points + bytes);
  let smoothTotal = both(0);
  let roughTotal = both(0);
  for (let at: usize = 0; at < bytes; at += 16) {
    const weight = v128.load(weights + at);
    const distance = v128.load(scratch + DISTANCE * rowBytes + at);
    const falloff = mul(
      mul(mul(amplitude, v128.load(points + at)), v128.load(scratch + FALLOFF * rowBytes + at)),
      weight,
    );
    const smooth = mul(maternPolynomial(distance), falloff);
    const rough = mul(v128.load(scratch + PRODUCT * rowBytes + at), weight);
    v128.store(scratch + DISTANCE * rowBytes + at, mul(mulAdd(distance, both(-1.0 / 3), both(-1.0 / 3)), falloff));
    v128.store(scratch + PRODUCT * rowBytes + at, rough);
    smoothTotal = add(smoothTotal, smooth);
    roughTotal = add(roughTotal, rough);
  }
  addOne(slopes, total(smoothTotal));
  addOne(slopes + rowBytes, total(roughTotal));
}

/** Returns the slope by the column's share. */
function differentiateNumber(
  slopes: usize,
  points: usize,
  rowBytes: usize,
  bytes: usize,
  share: f64,
  scratch: usize,
): f64 {
  const smooth = v128.load64_splat(points + bytes);
  const rough = v128.load64_splat(points + ROUGH * rowBytes + bytes);
  const growth = v128.load64_splat(points + GROWTH * rowBytes + bytes);
  const decay = v128.load64_splat(points + DECAY * rowBytes + bytes);
  let smoothTotal = both(0);
  let roughTotal = both(0);
  let shareTotal = both(0);
  for (let at: usize = 0; at < bytes; at += 16) {
    const other = points + at;
    const smoothSlope = mul(v128.load(scratch + DISTANCE * rowBytes + at), sub(v128.load(other), smooth));
    addPair(slopes + at, smoothSlope);
    smoothTotal = sub(smoothTotal, smoothSlope);

    const falloff = f64x2.pmin(
      mul(growth, v128.load(other + DECAY * rowBytes)),
      mul(decay, v128.load(other + GROWTH * rowBytes)),
    );
    const gap = sub(rough, v128.load(other + ROUGH * rowBytes));
    const drop = sub(mulAdd(f64x2.abs(gap), falloff, falloff), both(1));
    const otherFactors = f64x2.div(v128.load(scratch + PRODUCT * rowBytes + at), mulAdd(drop, both(share), both(1)));
    const roughSlope = mul(mul(otherFactors, both(share)), mul(gap, falloff));
    addPair(slopes + ROUGH * rowBytes + at, roughSlope);
    roughTotal = sub(roughTotal, roughSlope);
    shareTotal = mulAdd(otherFactors, drop, shareTotal);
  }
  addOne(slopes + bytes, total(smoothTotal));
  addOne(slopes + ROUGH * rowBytes + bytes, total(roughTotal));
  return total(shareTotal);
}

/** Returns the slope by the column's share. */
function differentiateCategory(
  slopes: usize,
  points: usize,
  rowBytes: usize,
  bytes: usize,
  share: f64,
  scratch: usize,
): f64 {
  const index = v128.load64_splat(points + ROUGH * rowBytes + bytes);
  let smoothTotal = both(0);
  let shareTotal = both(0);
  for (let at: usize = 0; at < bytes; at += 16) {
    const differs = f64x2.ne(index, v128.load(points + ROUGH * rowBytes + at));
    const slope = v128.and(differs, v128.load(scratch + DISTANCE * rowBytes + at));
    addPair(slopes + at, mul(slope, v128.load(points + at)));
    smoothTotal = add(smoothTotal, slope);
    shareTotal = add(shareTotal, v128.and(differs, v128.load(scratch + PRODUCT * rowBytes + at)));
  }
  addOne(slopes + bytes, total(smoothTotal) * load<f64>(points + bytes));
  return total(shareTotal) / (share - 1);
}

/**
 * Adds up the slopes of Σ weights[i][j] × covariance[i][j] over i > j: by each share in `shareSlopes`, and by each
 * coordinate in `slopes`, which is laid out as `points` is. Its amplitude rows start with the slopes by the log variances.
 * The diagonal of `weights` must be 0.
 */
export function covarianceGradient(
  slopes: usize,
  shareSlopes: usize,
  weights: usize,
  points: usize,
  size: usize,
  settings: usize,
  columns: usize,
  scratch: usize,
): void {
  const rowBytes = size * 8;
  for (let row: usize = 1; row < size; row++) {
    const bytes = row * 8;
    compare(points + bytes, rowBytes, points, rowBytes, bytes, settings, columns, scratch);
    differentiateAmplitudes(slopes, points, rowBytes, bytes, weights + row * rowBytes, scratch);
    for (let column: usize = 0; column < columns; column++) {
      const start = columnStart(column, rowBytes);
      const share = load<f64>(settings + column * 16, 8);
      const slope =
        load<f64>(settings + column * 16) === 1
          ? differentiateCategory(slopes + start, points + start, rowBytes, bytes, share, scratch)
          : differentiateNumber(slopes + start, points + start, rowBytes, bytes, share, scratch);
      addOne(shareSlopes + column * 8, slope);
    }
  }
}
