// Two doubles at a time. The compiler inlines these, as it does any function so small.

function add(left: v128, right: v128): v128 {
  return f64x2.add(left, right);
}

function sub(left: v128, right: v128): v128 {
  return f64x2.sub(left, right);
}

function mul(left: v128, right: v128): v128 {
  return f64x2.mul(left, right);
}

function mulAdd(left: v128, right: v128, addend: v128): v128 {
  return f64x2.add(f64x2.mul(left, right), addend);
}

function both(value: f64): v128 {
  return f64x2.splat(value);
}

function total(lanes: v128): f64 {
  return f64x2.extract_lane(lanes, 0) + f64x2.extract_lane(lanes, 1);
}

function addPair(address: usize, lanes: v128): void {
  v128.store(address, f64x2.add(v128.load(address), lanes));
}

function addOne(address: usize, value: f64): void {
  store<f64>(address, load<f64>(address) + value);
}

/** Replaces each x ≥ 0 of a row by e^-x, to about 1e-14: a power of two, times a Padé approximant of the rest. */
function decayRow(row: usize, bytes: usize): void {
  // Adding 1.5 × 2^52 rounds to a whole number, and leaves that number in the low bits.
  const rounder = both(6755399441055744.0);
  // Beyond this the result is as good as 0, and products of such results would be slow denormals.
  const limit = both(60);
  for (let at = row; at < row + bytes; at += 16) {
    const x = f64x2.pmin(v128.load(at), limit);
    const shifted = mulAdd(x, both(-Math.LOG2E), rounder);
    const rest = sub(mul(sub(rounder, shifted), both(Math.LN2)), x);
    const square = mul(rest, rest);
    const even = mulAdd(mulAdd(square, both(30), both(3360)), square, both(30240));
    const odd = mul(rest, mulAdd(add(square, both(420)), square, both(15120)));
    v128.store(at, i64x2.add(f64x2.div(add(even, odd), sub(even, odd)), i64x2.shl(shifted, 52)));
  }
}

/** The Matérn 5/2 function's polynomial part. Its √5 is already in the coordinates. */
function maternPolynomial(distance: v128): v128 {
  return mulAdd(mulAdd(distance, both(1.0 / 3), both(1)), distance, both(1));
}

// As a list, because the compiler warns of any `export function` that takes a vector.
export { add, addOne, addPair, both, decayRow, maternPolynomial, mul, mulAdd, sub, total };
