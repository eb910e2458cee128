import { wasmBase64 } from './generated/float64';

/** Matrices are passed by address, and booleans as 0 or 1. Each is described in assembly/float64. */
type KernelName =
  | 'cholesky'
  | 'covariance'
  | 'covarianceGradient'
  | 'downdate'
  | 'heapBase'
  | 'multiplyVector'
  | 'solveRows'
  | 'squareRows'
  | 'subtractGram';

type Kernels = Record<KernelName, (...values: number[]) => number> & { readonly memory: WebAssembly.Memory };

/** Row-major, in a workspace's memory. Both sides are multiples of 4, as the kernels need. */
export interface Matrix {
  readonly address: number;
  readonly height: number;
  readonly width: number;
}

const MODULE = new WebAssembly.Module(Uint8Array.from(atob(wasmBase64), (character) => character.charCodeAt(0)));
const PAGE_BYTES = 65_536;
const CACHE_LINE_BYTES = 64;

function roundUp(value: number, unit: number): number {
  return Math.ceil(value / unit) * unit;
}

/** Memory for matrices of doubles, and the SIMD kernels that work on them. The garbage collector frees it whole. */
export class Float64Workspace {
  readonly kernels = new WebAssembly.Instance(MODULE).exports as unknown as Kernels;
  private top = this.kernels.heapBase();

  /** Of zeros, padded. It may move the memory, which empties every view that `cells` has given. */
  matrix(height: number, width: number): Matrix {
    const matrix = {
      address: roundUp(this.top, CACHE_LINE_BYTES),
      height: roundUp(height, 4),
      width: roundUp(width, 4),
    };
    this.top = matrix.address + 8 * matrix.height * matrix.width;
    const { memory } = this.kernels;
    const missingBytes = this.top - memory.buffer.byteLength;
    if (missingBytes > 0) memory.grow(Math.ceil(missingBytes / PAGE_BYTES));
    this.cells(matrix).fill(0);
    return matrix;
  }

  /** A matrix whose first row holds the values. */
  vector(values: ArrayLike<number>): Matrix {
    const matrix = this.matrix(1, values.length);
    this.cells(matrix).set(values);
    return matrix;
  }

  cells({ address, height, width }: Matrix): Float64Array {
    return new Float64Array(this.kernels.memory.buffer, address, height * width);
  }

  /** Takes back the memory of every matrix that `work` makes. */
  scoped<Result>(work: () => Result): Result {
    const { top } = this;
    try {
      return work();
    } finally {
      this.top = top;
    }
  }

  /** Replaces the lower triangle by its Cholesky factor L. False when the matrix is not positive definite. */
  cholesky(matrix: Matrix): boolean {
    return this.kernels.cholesky(matrix.address, matrix.width) !== 0;
  }

  /** Replaces each row x by L⁻¹x. */
  solveRows(rows: Matrix, factor: Matrix, form?: 'upper'): void {
    this.kernels.solveRows(rows.address, rows.height, factor.address, factor.width, Number(form === 'upper'));
  }

  /** The transpose of L⁻¹: upper triangular, and its product with its own transpose is the inverse of L Lᵀ. */
  invertFactor(factor: Matrix): Matrix {
    const inverse = this.matrix(factor.width, factor.width);
    const cells = this.cells(inverse);
    for (let row = 0; row < factor.width; row++) cells[row * factor.width + row] = 1;
    this.solveRows(inverse, factor, 'upper');
    return inverse;
  }

  /** Takes X Xᵀ from the lower triangle of `target`. */
  subtractGram(target: Matrix, rows: Matrix, form?: 'upper'): void {
    this.kernels.subtractGram(target.address, rows.address, rows.height, rows.width, Number(form === 'upper'));
  }

  multiplyVector(rows: Matrix, vector: Matrix): Float64Array {
    return this.byRow(rows, (result) =>
      this.kernels.multiplyVector(result, rows.address, rows.height, rows.width, vector.address),
    );
  }

  /** Each row's sum of squares. */
  squareRows(rows: Matrix): Float64Array {
    return this.byRow(rows, (result) => this.kernels.squareRows(result, rows.address, rows.height, rows.width));
  }

  /** Takes v vᵀ from the lower triangle of a symmetric matrix. Returns each row's weighted squares, off the diagonal. */
  downdate(matrix: Matrix, vector: Matrix, weights: Matrix): Float64Array {
    return this.byRow(matrix, (result) =>
      this.kernels.downdate(result, matrix.address, matrix.width, vector.address, weights.address),
    );
  }

  private byRow({ height }: Matrix, fill: (address: number) => void): Float64Array {
    return this.scoped(() => {
      const result = this.matrix(1, height);
      fill(result.address);
      return this.cells(result).slice(0, height);
    });
  }
}
