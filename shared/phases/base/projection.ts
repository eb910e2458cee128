import { EigenvalueDecomposition, Matrix } from 'ml-matrix';
import { mean } from '../../numerics/statistics';
import { blankLike, columnOf, type NumberTable, rowCountOf, type Series } from './series';

/** An affine map: for each output, a constant and then a factor for each input. */
export type Projection = NumberTable;

export function project(series: Series, projection: Projection): Series {
  const { values, width } = series;
  const projected = blankLike(series, projection.length);
  const rows = rowCountOf(series);
  for (const [output, factors] of projection.entries()) {
    for (let row = 0; row < rows; row++) {
      let total = factors[0];
      for (let input = 0; input < width; input++) total += factors[input + 1] * values[row * width + input];
      projected.values[row * projected.width + output] = total;
    }
  }
  return projected;
}

/** The covariance of each row with the row `lag` before it, made symmetric. */
function laggedCovariance(series: Series, lag: number): { means: number[]; covariance: Matrix } {
  const { values, width } = series;
  const means = Array.from({ length: width }, (_, column) => mean(columnOf(series, column)));
  const products = new Float64Array(width * width);
  const earlier = new Float64Array(width);
  for (const { from, to } of series.runs) {
    for (let row = from + lag; row < to; row++) {
      for (let j = 0; j < width; j++) earlier[j] = values[(row - lag) * width + j] - means[j];
      for (let i = 0; i < width; i++) {
        const later = values[row * width + i] - means[i];
        for (let j = 0; j < width; j++) products[i * width + j] += later * earlier[j];
      }
    }
  }
  const matrix = Matrix.from1DArray(width, width, products);
  return { means, covariance: matrix.add(matrix.transpose()).div(2 * rowCountOf(series)) };
}

/**
 * The directions along which most variance persists for `lag` rows. Phases last, so these hold them and leave out
 * noise. Each output is centred, and scaled down if its variance would pass 1.
 */
export function persistentDirections(series: Series, count: number, lag: number): Projection {
  const { means, covariance } = laggedCovariance(series, 0);
  const { eigenvectorMatrix } = new EigenvalueDecomposition(laggedCovariance(series, lag).covariance, {
    assumeSymmetric: true,
  });
  return Array.from({ length: Math.min(count, series.width) }, (_, rank) => {
    const direction = eigenvectorMatrix.getColumnVector(series.width - 1 - rank);
    direction.div(Math.sqrt(Math.max(1, direction.dot(covariance.mmul(direction)))));
    return [-direction.dot(Matrix.columnVector(means)), ...direction.to1DArray()];
  });
}

/** Whitening adds this share of the mean variance to each direction, so that the faintest ones are not blown up. */
const RIDGE_SHARE = 0.01;
/** This is above the rounding of float32, so that a flat series stays flat. */
const LEAST_VARIANCE = 1e-9;

/**
 * The directions that change least in `lag` rows for their size, as in slow feature analysis (Wiskott and Sejnowski,
 * 2002). Unlike `persistentDirections`, it finds a faint lasting signal beside a loud passing one. Each output is
 * centred, and its deviation is about its autocorrelation at that lag, so one that does not last fades away.
 */
export function slowDirections(series: Series, count: number, lag: number): Projection {
  const { means, covariance } = laggedCovariance(series, 0);
  const ridge = (RIDGE_SHARE * covariance.trace()) / series.width + LEAST_VARIANCE;
  const axes = new EigenvalueDecomposition(covariance, { assumeSymmetric: true });
  const whitening = axes.eigenvectorMatrix.mulRowVector(axes.realEigenvalues.map((size) => (size + ridge) ** -0.5));
  const lasting = whitening.transpose().mmul(laggedCovariance(series, lag).covariance).mmul(whitening);
  const { eigenvectorMatrix, realEigenvalues } = new EigenvalueDecomposition(lasting, { assumeSymmetric: true });
  return Array.from({ length: Math.min(count, series.width) }, (_, rank) => {
    const at = series.width - 1 - rank;
    const direction = whitening.mmul(eigenvectorMatrix.getColumnVector(at)).mul(Math.max(0, realEigenvalues[at]));
    return [-direction.dot(Matrix.columnVector(means)), ...direction.to1DArray()];
  });
}
