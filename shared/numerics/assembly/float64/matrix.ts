// Dense linear algebra. A matrix is row-major, and both of its sides are padded to a multiple of 4.
// Lengths are in bytes where they are named so.
import { addPair, both, mul, mulAdd, sub, total } from './lanes';

/** Takes from four cells the sums of four pairs of lanes. */
function subtractTotals(cells: usize, first: v128, second: v128, third: v128, fourth: v128): void {
  const left = f64x2.add(v128.shuffle<f64>(first, second, 0, 2), v128.shuffle<f64>(first, second, 1, 3));
  const right = f64x2.add(v128.shuffle<f64>(third, fourth, 0, 2), v128.shuffle<f64>(third, fourth, 1, 3));
  v128.store(cells, sub(v128.load(cells), left));
  v128.store(cells, sub(v128.load(cells, 16), right), 16);
}

/** C -= A Bᵀ for two rows of A and four of B. Nearly all the time goes here, and its eight sums stay in registers. */
function subtractHalfTile(c: usize, cRowBytes: usize, a: usize, b: usize, rowBytes: usize, bytes: usize): void {
  let s00 = both(0);
  let s01 = s00;
  let s02 = s00;
  let s03 = s00;
  let s10 = s00;
  let s11 = s00;
  let s12 = s00;
  let s13 = s00;
  const twoRows = rowBytes * 2;
  const threeRows = rowBytes * 3;
  for (const end = a + bytes; a < end; a += 16, b += 16) {
    const a0 = v128.load(a);
    const a1 = v128.load(a + rowBytes);
    let other = v128.load(b);
    s00 = mulAdd(a0, other, s00);
    s10 = mulAdd(a1, other, s10);
    other = v128.load(b + rowBytes);
    s01 = mulAdd(a0, other, s01);
    s11 = mulAdd(a1, other, s11);
    other = v128.load(b + twoRows);
    s02 = mulAdd(a0, other, s02);
    s12 = mulAdd(a1, other, s12);
    other = v128.load(b + threeRows);
    s03 = mulAdd(a0, other, s03);
    s13 = mulAdd(a1, other, s13);
  }
  subtractTotals(c, s00, s01, s02, s03);
  subtractTotals(c + cRowBytes, s10, s11, s12, s13);
}

function subtractTile(c: usize, cRowBytes: usize, a: usize, b: usize, rowBytes: usize, bytes: usize): void {
  subtractHalfTile(c, cRowBytes, a, b, rowBytes, bytes);
  subtractHalfTile(c + 2 * cRowBytes, cRowBytes, a + 2 * rowBytes, b, rowBytes, bytes);
}

/** Forward substitution of a 4 × 4 tile by a diagonal tile of the factor. */
function solveTile(tile: usize, diagonal: usize, rowBytes: usize): void {
  const l1 = diagonal + rowBytes;
  const l2 = l1 + rowBytes;
  const l3 = l2 + rowBytes;
  for (let x = tile; x < tile + 4 * rowBytes; x += rowBytes) {
    const x0 = load<f64>(x) / load<f64>(diagonal);
    const x1 = (load<f64>(x, 8) - x0 * load<f64>(l1)) / load<f64>(l1, 8);
    const x2 = (load<f64>(x, 16) - x0 * load<f64>(l2) - x1 * load<f64>(l2, 8)) / load<f64>(l2, 16);
    const rest = load<f64>(x, 24) - x0 * load<f64>(l3) - x1 * load<f64>(l3, 8) - x2 * load<f64>(l3, 16);
    store<f64>(x, x0);
    store<f64>(x, x1, 8);
    store<f64>(x, x2, 16);
    store<f64>(x, rest / load<f64>(l3, 24), 24);
  }
}

/** Solves four rows against the factor, over the columns from `first` up to `end`. */
function solveBand(band: usize, factor: usize, rowBytes: usize, first: usize, end: usize): void {
  for (let column = first; column < end; column += 4) {
    const factorBand = factor + column * rowBytes;
    subtractTile(band + column * 8, rowBytes, band + first * 8, factorBand + first * 8, rowBytes, (column - first) * 8);
    solveTile(band + column * 8, factorBand + column * 8, rowBytes);
  }
}

function factorTile(tile: usize, rowBytes: usize): bool {
  for (let row: usize = 0; row < 4; row++) {
    const own = tile + row * rowBytes;
    for (let column: usize = 0; column <= row; column++) {
      const other = tile + column * rowBytes;
      let value = load<f64>(own + column * 8);
      for (let at: usize = 0; at < column * 8; at += 8) value -= load<f64>(own + at) * load<f64>(other + at);
      if (column === row && !(value > 0)) return false;
      store<f64>(own + column * 8, column === row ? sqrt(value) : value / load<f64>(other + column * 8));
    }
  }
  return true;
}

/** Replaces the lower triangle by its Cholesky factor L. False when the matrix is not positive definite. */
export function cholesky(matrix: usize, size: usize): bool {
  const rowBytes = size * 8;
  for (let row: usize = 0; row < size; row += 4) {
    const band = matrix + row * rowBytes;
    solveBand(band, matrix, rowBytes, 0, row);
    subtractTile(band + row * 8, rowBytes, band, band, rowBytes, row * 8);
    if (!factorTile(band + row * 8, rowBytes)) return false;
  }
  return true;
}

/** Replaces each row x by L⁻¹x. With `isUpper`, what lies left of the diagonal is known to be 0, and skipped. */
export function solveRows(rows: usize, count: usize, factor: usize, size: usize, isUpper: bool): void {
  for (let row: usize = 0; row < count; row += 4)
    solveBand(rows + row * size * 8, factor, size * 8, isUpper ? row : 0, size);
}

/** Takes X Xᵀ from the lower triangle of `target`. */
export function subtractGram(target: usize, rows: usize, count: usize, size: usize, isUpper: bool): void {
  const rowBytes = size * 8;
  for (let row: usize = 0; row < count; row += 4) {
    const skipped = isUpper ? row * 8 : 0;
    const band = rows + row * rowBytes + skipped;
    for (let column: usize = 0; column <= row; column += 4) {
      const tile = target + (row * count + column) * 8;
      subtractTile(tile, count * 8, band, rows + column * rowBytes + skipped, rowBytes, rowBytes - skipped);
    }
  }
}

function dot(left: usize, right: usize, bytes: usize): f64 {
  let even = both(0);
  let odd = both(0);
  for (let at: usize = 0; at < bytes; at += 32) {
    even = mulAdd(v128.load(left + at), v128.load(right + at), even);
    odd = mulAdd(v128.load(left + at, 16), v128.load(right + at, 16), odd);
  }
  return total(even) + total(odd);
}

export function multiplyVector(result: usize, rows: usize, count: usize, size: usize, vector: usize): void {
  for (let row: usize = 0; row < count; row++)
    store<f64>(result + row * 8, dot(rows + row * size * 8, vector, size * 8));
}

/** Each row's sum of squares. */
export function squareRows(result: usize, rows: usize, count: usize, size: usize): void {
  for (let row: usize = 0; row < count; row++) {
    const start = rows + row * size * 8;
    store<f64>(result + row * 8, dot(start, start, size * 8));
  }
}

function downdateRow(result: usize, cells: usize, row: usize, vector: usize, weights: usize): void {
  const own = load<f64>(vector + row * 8);
  const ownWeight = load<f64>(weights + row * 8);
  let squares = both(0);
  let at: usize = 0;
  for (; at + 8 < row * 8; at += 16) {
    const cell = sub(v128.load(cells + at), mul(both(own), v128.load(vector + at)));
    v128.store(cells + at, cell);
    const square = mul(cell, cell);
    squares = mulAdd(square, v128.load(weights + at), squares);
    addPair(result + at, mul(square, both(ownWeight)));
  }
  let sum = total(squares);
  if (at < row * 8) {
    const cell = load<f64>(cells + at) - own * load<f64>(vector + at);
    store<f64>(cells + at, cell);
    sum += cell * cell * load<f64>(weights + at);
    store<f64>(result + at, load<f64>(result + at) + cell * cell * ownWeight);
  }
  store<f64>(cells + row * 8, load<f64>(cells + row * 8) - own * own);
  store<f64>(result + row * 8, sum);
}

/**
 * Takes v vᵀ from a symmetric matrix that is kept as its lower triangle.
 * In the same pass, gives each row's weighted sum of squares, less the diagonal's.
 */
export function downdate(result: usize, matrix: usize, size: usize, vector: usize, weights: usize): void {
  for (let row: usize = 0; row < size; row++) downdateRow(result, matrix + row * size * 8, row, vector, weights);
}
