const UNIT_MS: Readonly<Record<string, number>> = { ms: 1, s: 1e3, m: 6e4, min: 6e4, h: 36e5, d: 864e5 };
const PART = /(\d+(?:\.\d+)?) ?(ms|min|[smhd]) ?/gy;

/** Milliseconds in "500ms", "90s" or "1h30m". A bare number is seconds. Undefined for anything else, or zero. */
export function parseDuration(duration: string | number): number | undefined {
  const text = String(duration)
    .trim()
    .toLowerCase()
    .replace(/^[\d.]+$/, '$&s');
  const parts = [...text.matchAll(PART)];
  if (parts.map(([part]) => part).join('') !== text) return undefined;
  return Math.round(parts.reduce((total, [, amount, unit]) => total + Number(amount) * UNIT_MS[unit], 0)) || undefined;
}
