const BISECTIONS = 50;

/** Nine tenths of Student's t lie within `studentLimit(0.9, freedom)` of zero. Degrees of freedom are rounded down. */
export function studentLimit(share: number, freedom: number): number {
  const whole = Math.max(1, Math.floor(freedom));
  let [low, high] = [0, Math.PI / 2];
  for (let step = 0; step < BISECTIONS; step++) {
    const middle = (low + high) / 2;
    if (shareWithin(middle, whole) < share) low = middle;
    else high = middle;
  }
  return Math.sqrt(whole) * Math.tan(low);
}

/** The share of Student's t within √freedom · tan(angle) of zero (Abramowitz and Stegun, 26.7.3 and 26.7.4). */
function shareWithin(angle: number, freedom: number): number {
  const isOdd = freedom % 2 === 1;
  const cosine = Math.cos(angle);
  let [total, term] = [0, isOdd ? cosine : 1];
  for (let power = isOdd ? 1 : 0; power <= freedom - 2; power += 2) {
    total += term;
    term *= (cosine * cosine * (power + 1)) / (power + 2);
  }
  return isOdd ? (2 / Math.PI) * (angle + Math.sin(angle) * total) : Math.sin(angle) * total;
}
