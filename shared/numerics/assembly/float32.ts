// Float32 SIMD kernels. Addresses, strides and widths are in bytes. Rows are padded with zeros to whole vectors.
const VECTOR: usize = 16;
const FLOAT: usize = 4;

/** Where the caller's matrices may begin. */
export function heapBase(): usize {
  return (__heap_base + 63) & ~63;
}

function loadOrZero(base: usize, offset: usize): v128 {
  return base ? v128.load(base + offset) : f32x4.splat(0);
}

/** Four rows by two vectors: the largest tile whose sums and operands all stay in registers. */
function wideTile(
  out: usize,
  addend: usize,
  a: usize,
  b: usize,
  depth: usize,
  down: usize,
  across: usize,
  width: usize,
): void {
  let s00 = loadOrZero(addend, 0);
  let s01 = loadOrZero(addend, VECTOR);
  let s10 = loadOrZero(addend, width);
  let s11 = loadOrZero(addend, width + VECTOR);
  let s20 = loadOrZero(addend, 2 * width);
  let s21 = loadOrZero(addend, 2 * width + VECTOR);
  let s30 = loadOrZero(addend, 3 * width);
  let s31 = loadOrZero(addend, 3 * width + VECTOR);
  const end = b + depth * width;
  do {
    const left = v128.load(b);
    const right = v128.load(b, VECTOR);
    let factor = v128.load32_splat(a);
    s00 = f32x4.add(s00, f32x4.mul(factor, left));
    s01 = f32x4.add(s01, f32x4.mul(factor, right));
    factor = v128.load32_splat(a + down);
    s10 = f32x4.add(s10, f32x4.mul(factor, left));
    s11 = f32x4.add(s11, f32x4.mul(factor, right));
    factor = v128.load32_splat(a + 2 * down);
    s20 = f32x4.add(s20, f32x4.mul(factor, left));
    s21 = f32x4.add(s21, f32x4.mul(factor, right));
    factor = v128.load32_splat(a + 3 * down);
    s30 = f32x4.add(s30, f32x4.mul(factor, left));
    s31 = f32x4.add(s31, f32x4.mul(factor, right));
    a += across;
    b += width;
  } while (b < end);
  v128.store(out, s00);
  v128.store(out, s01, VECTOR);
  v128.store(out + width, s10);
  v128.store(out + width, s11, VECTOR);
  v128.store(out + 2 * width, s20);
  v128.store(out + 2 * width, s21, VECTOR);
  v128.store(out + 3 * width, s30);
  v128.store(out + 3 * width, s31, VECTOR);
}

/** Four rows by one vector. */
function narrowTile(
  out: usize,
  addend: usize,
  a: usize,
  b: usize,
  depth: usize,
  down: usize,
  across: usize,
  width: usize,
): void {
  let s0 = loadOrZero(addend, 0);
  let s1 = loadOrZero(addend, width);
  let s2 = loadOrZero(addend, 2 * width);
  let s3 = loadOrZero(addend, 3 * width);
  for (const end = b + depth * width; b < end; b += width) {
    const vector = v128.load(b);
    s0 = f32x4.add(s0, f32x4.mul(v128.load32_splat(a), vector));
    s1 = f32x4.add(s1, f32x4.mul(v128.load32_splat(a + down), vector));
    s2 = f32x4.add(s2, f32x4.mul(v128.load32_splat(a + 2 * down), vector));
    s3 = f32x4.add(s3, f32x4.mul(v128.load32_splat(a + 3 * down), vector));
    a += across;
  }
  v128.store(out, s0);
  v128.store(out + width, s1);
  v128.store(out + 2 * width, s2);
  v128.store(out + 3 * width, s3);
}

function singleRow(out: usize, addend: usize, a: usize, b: usize, depth: usize, across: usize, width: usize): void {
  for (let column: usize = 0; column < width; column += VECTOR) {
    let total = loadOrZero(addend, column);
    for (let inner: usize = 0; inner < depth; inner++) {
      total = f32x4.add(total, f32x4.mul(v128.load32_splat(a + inner * across), v128.load(b + inner * width + column)));
    }
    v128.store(out + column, total);
  }
}

/** out = a × b + addend, where an addend of 0 is none. `down` and `across` step through a, so it may be transposed. */
export function multiply(
  out: usize,
  addend: usize,
  a: usize,
  b: usize,
  rows: usize,
  depth: usize,
  down: usize,
  across: usize,
  width: usize,
): void {
  let row: usize = 0;
  for (; row + 4 <= rows; row += 4) {
    for (let column: usize = 0; column < width; column += 2 * VECTOR) {
      const at = row * width + column;
      const added = addend ? addend + at : 0;
      if (column + VECTOR < width) wideTile(out + at, added, a + row * down, b + column, depth, down, across, width);
      else narrowTile(out + at, added, a + row * down, b + column, depth, down, across, width);
    }
  }
  for (; row < rows; row++) {
    singleRow(out + row * width, addend ? addend + row * width : 0, a + row * down, b, depth, across, width);
  }
}

/** eˣ as 2ⁿ·eʳ with |r| ≤ ln 2 / 2, by Taylor's series. x is held within ±40, since subnormal numbers are slow. */
function exponential(x: v128): v128 {
  const held = f32x4.pmin(f32x4.pmax(x, f32x4.splat(-40)), f32x4.splat(40));
  // Adding 1.5·2²³ rounds to a whole number, and leaves it in the low bits.
  const shifted = f32x4.add(f32x4.mul(held, f32x4.splat(Mathf.LOG2E)), f32x4.splat(12582912));
  const r = f32x4.sub(held, f32x4.mul(f32x4.sub(shifted, f32x4.splat(12582912)), f32x4.splat(Mathf.LN2)));
  let series = f32x4.add(f32x4.mul(r, f32x4.splat(1.0 / 120)), f32x4.splat(1.0 / 24));
  series = f32x4.add(f32x4.mul(r, series), f32x4.splat(1.0 / 6));
  series = f32x4.add(f32x4.mul(r, series), f32x4.splat(0.5));
  series = f32x4.add(f32x4.mul(r, series), f32x4.splat(1));
  series = f32x4.add(f32x4.mul(r, series), f32x4.splat(1));
  return i32x4.add(series, i32x4.shl(shifted, 23));
}

function clearPadding(matrix: usize, rows: usize, used: usize, width: usize): void {
  for (let column = used; column < width; column += FLOAT) {
    for (let row: usize = 0; row < rows; row++) store<f32>(matrix + row * width + column, 0);
  }
}

export function sigmoid(matrix: usize, rows: usize, used: usize, width: usize): void {
  const one = f32x4.splat(1);
  for (let at = matrix, end = matrix + rows * width; at < end; at += VECTOR) {
    v128.store(at, f32x4.div(one, f32x4.add(one, exponential(f32x4.neg(v128.load(at))))));
  }
  clearPadding(matrix, rows, used, width);
}

/** Replaces each entry by e^(entry − its row's largest), and returns the sum of those largest. */
export function exponentiateRows(matrix: usize, rows: usize, used: usize, width: usize): f64 {
  let total: f64 = 0;
  for (let row = matrix, end = matrix + rows * width; row < end; row += width) {
    let largest = v128.load32_splat(row);
    for (let at = row + FLOAT; at < row + used; at += FLOAT) largest = f32x4.pmax(largest, v128.load32_splat(at));
    for (let at = row; at < row + width; at += VECTOR) v128.store(at, exponential(f32x4.sub(v128.load(at), largest)));
    total += f32x4.extract_lane(largest, 0);
  }
  clearPadding(matrix, rows, used, width);
  return total;
}

/** Ones and zeros with the given probabilities. Each lane is a xorshift generator (Marsaglia, 2003). */
export function sampleBernoulli(
  out: usize,
  probabilities: usize,
  size: usize,
  s0: i32,
  s1: i32,
  s2: i32,
  s3: i32,
): void {
  let state = v128.or(i32x4(s0, s1, s2, s3), i32x4.splat(1));
  for (let at: usize = 0; at < size; at += VECTOR) {
    state = v128.xor(state, i32x4.shl(state, 13));
    state = v128.xor(state, i32x4.shr_u(state, 17));
    state = v128.xor(state, i32x4.shl(state, 5));
    const uniform = f32x4.mul(f32x4.convert_i32x4_s(i32x4.shr_u(state, 8)), f32x4.splat(1.0 / 16777216));
    v128.store(out + at, v128.and(f32x4.lt(uniform, v128.load(probabilities + at)), f32x4.splat(1)));
  }
}

/** out = aFactor·a + bFactor·b */
export function combine(out: usize, a: usize, aFactor: f32, b: usize, bFactor: f32, size: usize): void {
  const left = f32x4.splat(aFactor);
  const right = f32x4.splat(bFactor);
  for (let at: usize = 0; at < size; at += VECTOR) {
    v128.store(out + at, f32x4.add(f32x4.mul(left, v128.load(a + at)), f32x4.mul(right, v128.load(b + at))));
  }
}
