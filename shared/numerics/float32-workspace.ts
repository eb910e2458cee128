import { wasmBase64 } from './generated/float32';
import type { Random } from './random';

const FLOAT_BYTES = 4;
const LANES = 4;
const PAGE_BYTES = 65_536;

const compiled = new WebAssembly.Module(Uint8Array.from(atob(wasmBase64), (character) => character.charCodeAt(0)));

type KernelName = 'heapBase' | 'multiply' | 'sigmoid' | 'exponentiateRows' | 'sampleBernoulli' | 'combine';

/** See assembly/float32.ts for the arguments. */
type Kernels = Record<KernelName, (...numbers: number[]) => number> & { readonly memory: WebAssembly.Memory };

/** Row-major, in a workspace's memory. A row takes `stride` floats, of which those beyond `columns` stay zero. */
export interface Float32Matrix {
  readonly address: number;
  readonly rows: number;
  readonly columns: number;
  readonly stride: number;
}

/** A run of a matrix's rows, sharing its memory. */
export function rowsOf(matrix: Float32Matrix, from: number, to: number): Float32Matrix {
  return { ...matrix, address: matrix.address + from * widthOf(matrix), rows: to - from };
}

/** A matrix of as many rows and at most as many columns, reusing the memory. Its contents are undefined. */
export function withColumns(matrix: Omit<Float32Matrix, 'columns' | 'stride'>, columns: number): Float32Matrix {
  return { address: matrix.address, rows: matrix.rows, columns, stride: Math.ceil(columns / LANES) * LANES };
}

function widthOf(matrix: Float32Matrix): number {
  return matrix.stride * FLOAT_BYTES;
}

/** Matrices kept in WebAssembly memory, and the SIMD kernels on them. All are freed together with the workspace. */
export class Float32Workspace {
  private readonly kernels = new WebAssembly.Instance(compiled).exports as Kernels;
  private nextAddress = this.kernels.heapBase();

  /** A matrix of zeros. Making one invalidates every earlier `view`. */
  matrix(rows: number, columns: number): Float32Matrix {
    const matrix = withColumns({ address: this.nextAddress, rows }, columns);
    this.nextAddress += rows * widthOf(matrix);
    const { memory } = this.kernels;
    const shortfall = this.nextAddress - memory.buffer.byteLength;
    if (shortfall > 0) memory.grow(Math.ceil(shortfall / PAGE_BYTES));
    return matrix;
  }

  view(matrix: Float32Matrix): Float32Array {
    return new Float32Array(this.kernels.memory.buffer, matrix.address, matrix.rows * matrix.stride);
  }

  write(matrix: Float32Matrix, rows: readonly (readonly number[])[]): void {
    const view = this.view(matrix);
    for (const [index, row] of rows.entries()) view.set(row, index * matrix.stride);
  }

  read(matrix: Float32Matrix): number[][] {
    const view = this.view(matrix);
    const { rows, columns, stride } = matrix;
    return Array.from({ length: rows }, (_, row) => Array.from(view.subarray(row * stride, row * stride + columns)));
  }

  /** out = a × b + addend. Columns of `a` beyond the rows of `b` are ignored. */
  multiply(out: Float32Matrix, a: Float32Matrix, b: Float32Matrix, addend?: Float32Matrix): void {
    const added = addend?.address ?? 0;
    this.kernels.multiply(
      out.address,
      added,
      a.address,
      b.address,
      out.rows,
      b.rows,
      widthOf(a),
      FLOAT_BYTES,
      widthOf(b),
    );
  }

  /** out = aᵀ × b. Columns of `a` beyond the rows of `out` are ignored. */
  multiplyTransposed(out: Float32Matrix, a: Float32Matrix, b: Float32Matrix): void {
    this.kernels.multiply(out.address, 0, a.address, b.address, out.rows, b.rows, FLOAT_BYTES, widthOf(a), widthOf(b));
  }

  transpose(out: Float32Matrix, matrix: Float32Matrix): void {
    const [to, from] = [this.view(out), this.view(matrix)];
    for (let row = 0; row < matrix.rows; row++) {
      for (let column = 0; column < matrix.columns; column++) {
        to[column * out.stride + row] = from[row * matrix.stride + column];
      }
    }
  }

  /** out = aFactor·a + bFactor·b */
  combine(out: Float32Matrix, aFactor: number, a: Float32Matrix, bFactor: number, b: Float32Matrix): void {
    this.kernels.combine(out.address, a.address, aFactor, b.address, bFactor, out.rows * widthOf(out));
  }

  sigmoid(matrix: Float32Matrix): void {
    this.kernels.sigmoid(matrix.address, matrix.rows, matrix.columns * FLOAT_BYTES, widthOf(matrix));
  }

  /** Replaces each entry by e^(entry − its row's largest), at least e⁻⁴⁰, and returns the sum of those largest. */
  exponentiateRows(matrix: Float32Matrix): number {
    return this.kernels.exponentiateRows(matrix.address, matrix.rows, matrix.columns * FLOAT_BYTES, widthOf(matrix));
  }

  sampleBernoulli(out: Float32Matrix, probabilities: Float32Matrix, random: Random): void {
    const seeds = Array.from({ length: LANES }, () => random.bits());
    this.kernels.sampleBernoulli(out.address, probabilities.address, out.rows * widthOf(out), ...seeds);
  }
}
