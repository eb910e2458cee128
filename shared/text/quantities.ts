/** For people: three significant digits, but never fewer than the whole part has. */
export function formatNumber(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-4)) return value.toExponential(2);
  if (size >= 100) return Math.round(value).toLocaleString('en-US');
  return String(Number(value.toPrecision(3)));
}

/** 0.034 is "3.4%". */
export function formatPercent(fraction: number): string {
  const percent = 100 * fraction;
  return `${Math.abs(percent) >= 10 ? formatNumber(Math.round(percent)) : Number(percent.toFixed(1))}%`;
}

export function formatSeconds(seconds: number): string {
  if (seconds < 120) return `${formatNumber(seconds)} s`;
  if (seconds < 7200) return `${formatNumber(seconds / 60)} min`;
  return `${formatNumber(seconds / 3600)} h`;
}

/** "1 sample", "3 samples". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${formatNumber(count)} ${count === 1 ? noun : plural}`;
}

/** Unlike `Number`, it takes no empty text, hexadecimal or "Infinity". */
export function isDecimal(text: string): boolean {
  return /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text);
}
