// The covariance function, one point against a row of others.
// shared/models/gaussian-process/kernel.ts explains the function, and lays out `points`: a matrix with a column for
// each point, whose rows are the two amplitudes and then, for each encoded column, the rows named below.
// `settings` has two numbers for each encoded column: 1 if it is a category, and its share.
import { addPair, both, decayRow, maternPolynomial, mul, mulAdd, sub } from './lanes';

const AMPLITUDE_ROWS: usize = 2;
const ROWS_PER_COLUMN: usize = 4;
/** After the smooth coordinate come the rough one (for a category, its index), and e to plus and to minus that. */
export const ROUGH: usize = 1;
export const GROWTH: usize = 2;
export const DECAY: usize = 3;

/** The rows of `scratch`. */
export const DISTANCE: usize = 0;
export const PRODUCT: usize = 1;
export const FALLOFF: usize = 2;

export function columnStart(column: usize, rowBytes: usize): usize {
  return (AMPLITUDE_ROWS + column * ROWS_PER_COLUMN) * rowBytes;
}

function accumulateNumber(
  own: usize,
  ownRowBytes: usize,
  others: usize,
  rowBytes: usize,
  bytes: usize,
  share: f64,
  scratch: usize,
): void {
  const smooth = v128.load64_splat(own);
  const rough = v128.load64_splat(own + ROUGH * ownRowBytes);
  const growth = v128.load64_splat(own + GROWTH * ownRowBytes);
  const decay = v128.load64_splat(own + DECAY * ownRowBytes);
  const shares = both(share);
  const rest = both(1 - share);
  for (let at: usize = 0; at < bytes; at += 16) {
    const other = others + at;
    const gap = sub(smooth, v128.load(other));
    addPair(scratch + DISTANCE * rowBytes + at, mul(gap, gap));
    // e^-|a - b| is the lesser of e^a e^-b and e^-a e^b, which spares an exponential for each pair.
    const falloff = f64x2.pmin(
      mul(growth, v128.load(other + DECAY * rowBytes)),
      mul(decay, v128.load(other + GROWTH * rowBytes)),
    );
    const distance = f64x2.abs(sub(rough, v128.load(other + ROUGH * rowBytes)));
    const factor = mulAdd(mulAdd(distance, shares, shares), falloff, rest);
    const product = scratch + PRODUCT * rowBytes + at;
    v128.store(product, mul(v128.load(product), factor));
  }
}

function accumulateCategory(
  own: usize,
  ownRowBytes: usize,
  others: usize,
  rowBytes: usize,
  bytes: usize,
  share: f64,
  scratch: usize,
): void {
  const smooth = v128.load64_splat(own);
  const index = v128.load64_splat(own + ROUGH * ownRowBytes);
  for (let at: usize = 0; at < bytes; at += 16) {
    const other = v128.load(others + at);
    const differs = f64x2.ne(index, v128.load(others + ROUGH * rowBytes + at));
    addPair(scratch + DISTANCE * rowBytes + at, v128.and(differs, mulAdd(other, other, mul(smooth, smooth))));
    const product = scratch + PRODUCT * rowBytes + at;
    v128.store(product, mul(v128.load(product), sub(both(1), v128.and(differs, both(share)))));
  }
}

/** Fills `scratch` for one point against the first `bytes` of the others. */
export function compare(
  own: usize,
  ownRowBytes: usize,
  others: usize,
  rowBytes: usize,
  bytes: usize,
  settings: usize,
  columns: usize,
  scratch: usize,
): void {
  const roughAmplitude = v128.load64_splat(own + ownRowBytes);
  for (let at: usize = 0; at < bytes; at += 16) {
    v128.store(scratch + DISTANCE * rowBytes + at, both(0));
    v128.store(scratch + PRODUCT * rowBytes + at, mul(roughAmplitude, v128.load(others + rowBytes + at)));
  }
  for (let column: usize = 0; column < columns; column++) {
    const ownColumn = own + columnStart(column, ownRowBytes);
    const otherColumn = others + columnStart(column, rowBytes);
    const share = load<f64>(settings + column * 16, 8);
    if (load<f64>(settings + column * 16) === 1)
      accumulateCategory(ownColumn, ownRowBytes, otherColumn, rowBytes, bytes, share, scratch);
    else accumulateNumber(ownColumn, ownRowBytes, otherColumn, rowBytes, bytes, share, scratch);
  }
  for (let at: usize = 0; at < bytes; at += 16) {
    const distance = f64x2.sqrt(v128.load(scratch + DISTANCE * rowBytes + at));
    v128.store(scratch + DISTANCE * rowBytes + at, distance);
    v128.store(scratch + FALLOFF * rowBytes + at, distance);
  }
  decayRow(scratch + FALLOFF * rowBytes, bytes);
}

function covarianceRow(cells: usize, own: usize, others: usize, rowBytes: usize, bytes: usize, scratch: usize): void {
  const amplitude = v128.load64_splat(own);
  for (let at: usize = 0; at < bytes; at += 16) {
    const falloff = mul(mul(amplitude, v128.load(others + at)), v128.load(scratch + FALLOFF * rowBytes + at));
    const rough = v128.load(scratch + PRODUCT * rowBytes + at);
    v128.store(cells + at, mulAdd(maternPolynomial(v128.load(scratch + DISTANCE * rowBytes + at)), falloff, rough));
  }
}

/** A row for each of `points`, a column for each of `others`. When the two are the same, the lower triangle alone. */
export function covariance(
  result: usize,
  points: usize,
  count: usize,
  others: usize,
  size: usize,
  settings: usize,
  columns: usize,
  scratch: usize,
): void {
  for (let row: usize = 0; row < count; row++) {
    const bytes = (points === others ? row + 1 : size) * 8;
    compare(points + row * 8, count * 8, others, size * 8, bytes, settings, columns, scratch);
    covarianceRow(result + row * size * 8, points + row * 8, others, size * 8, bytes, scratch);
  }
}
