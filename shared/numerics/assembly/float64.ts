// The Gaussian process's kernels. They are called through shared/numerics/float64-workspace.ts.
export { covariance } from './float64/covariance';
export { covarianceGradient } from './float64/gradient';
export { cholesky, downdate, multiplyVector, solveRows, squareRows, subtractGram } from './float64/matrix';

export function heapBase(): usize {
  return __heap_base;
}
