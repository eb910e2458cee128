import type { Configuration } from '../../shared/space/dimension';

/** What a deployment must measure. The application reads it from files that a bad restore would spoil. */
export function trueScore({ a, b, c }: Configuration): number {
  return Number(a) * Number(a) + 7 * Number(b) + Math.floor(100 / Number(c));
}

/** Fails half-way, by a seeded rule, with `$FLAKY` in 100 attempts. */
const maybeFail = (step: string): string =>
  `if [ $(($(echo "$SEED ${step} $a $b $c $SONDE_ATTEMPT" | cksum | cut -d' ' -f1) % 100)) -lt "$FLAKY" ]; then echo 1000 >> terms; exit 75; fi`;

/** Notes in `$NOTES/overlaps` when an earlier measurement is still running. */
const CHECK_ALONE = `
last=$(cat "$NOTES/measuring" 2>/dev/null || true)
if [ -n "$last" ] && grep -qsz "^NOTES=$NOTES$" "/proc/$last/environ"; then echo "$last" >> "$NOTES/overlaps"; fi
echo $$ > "$NOTES/measuring"`;

export function chaosStudy(budget: number, seed: number, flakyPercent: number, notesFolder: string): object {
  const side = { min: 1, max: 10 };
  return {
    name: 'chaos',
    space: { a: side, b: side, c: side },
    budget,
    seed,
    env: { SEED: seed, FLAKY: flakyPercent, NOTES: notesFolder },
    metrics: ['score'],
    retry: { backoff: '20ms', transient_attempts: 50 },
    phases: false,
    steps: [
      {
        id: 'install',
        run: `echo $((a * a)) >> terms\n${maybeFail('install')}\necho "extra=$((100 / c))" >> "$SONDE_OUTPUT"`,
      },
      { id: 'serve', service: 'exec sleep 86400' },
      {
        id: 'load',
        inputs: { extra: 'install.extra' },
        run: `echo $((7 * b)) >> terms\n${maybeFail('load')}\necho "$extra" >> terms`,
      },
      {
        id: 'bench',
        measure: true,
        // The wrong first value is what a measurement that was cut short would leave.
        run: `${CHECK_ALONE}\necho score=-1 >> "$SONDE_METRICS"\nsleep 0.3\n${maybeFail('bench')}\necho "score=$(awk '{sum += $1} END {print sum}' terms)" >> "$SONDE_METRICS"`,
      },
    ],
  };
}
