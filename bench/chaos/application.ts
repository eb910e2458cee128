import type { Configuration } from '../../shared/space/dimension';

/** What a deployment must measure. The application reads it from files that a bad restore would spoil. */
export function trueScore({ a, b, c }: Configuration): number {
  return Number(a) * Number(a) + 7 * Number(b) + Math.floor(100 / Number(c));
}

/** Fails half-way, by a seeded rule, with `$FLAKY` in 100 attempts. */
const maybeFail = (step: string): string =>
  `if [ $(($(echo "$SEED ${step} \${a-} \${b-} \${c-} $SONDE_ATTEMPT" | cksum | cut -d' ' -f1) % 100)) -lt "$FLAKY" ]; then echo 1000 >> terms; exit 75; fi`;

/** Notes in `$NOTES/overlaps` when an earlier measurement is still running. */
const CHECK_ALONE = `
last=$(cat "$NOTES/measuring-$RUN" 2>/dev/null || true)
if [ -n "$last" ] && grep -qsz "^NOTES=$NOTES$" "/proc/$last/environ"; then echo "$last" >> "$NOTES/overlaps"; fi
echo $$ > "$NOTES/measuring-$RUN"`;

/** Notes a checksum of all the files that a measurement starts from, with their modes, under its configuration. */
const NOTE_FILES = `
files=$({ find . -printf '%p %y %m %l\\n' | sort; find . -type f | sort | xargs cat; } | cksum)
echo "$a $b $c: $files" >> "$NOTES/files-$RUN"`;

export interface ChaosSettings {
  /** Names the run in the notes. */
  readonly run: string;
  readonly budget: number;
  readonly seed: number;
  readonly flakyPercent: number;
  readonly notesFolder: string;
  /** The steps say what they use, so that hosts are kept. */
  readonly hasUses: boolean;
}

export function chaosStudy({ run, budget, seed, flakyPercent, notesFolder, hasUses }: ChaosSettings): object {
  const side = { min: 1, max: 10 };
  const using = (...uses: string[]): object => (hasUses ? { uses } : {});
  return {
    name: 'chaos',
    space: { a: side, b: side, c: side },
    budget,
    seed,
    env: { SEED: seed, FLAKY: flakyPercent, NOTES: notesFolder, RUN: run },
    metrics: ['score'],
    retry: { backoff: '20ms', transient_attempts: 50 },
    phases: false,
    steps: [
      {
        id: 'unpack',
        ...using(),
        run: 'mkdir lib; seq 1000 > lib/table; ln -s lib/table table; echo base=100 >> "$SONDE_OUTPUT"',
      },
      {
        id: 'install',
        ...using('a'),
        run: `echo $((a * a)) >> terms\n${maybeFail('install')}\necho factor=7 >> "$SONDE_OUTPUT"`,
      },
      { id: 'serve', ...using(), service: 'exec sleep 86400' },
      {
        id: 'load',
        ...using('b'),
        inputs: { factor: 'install.factor' },
        run: `echo $((factor * b)) >> terms\n${maybeFail('load')}\necho "$b" > lib/loaded`,
      },
      {
        id: 'bench',
        measure: true,
        inputs: { base: 'unpack.base' },
        run: [
          CHECK_ALONE,
          NOTE_FILES,
          // The wrong first value is what a measurement that was cut short would leave.
          'echo score=-1 >> "$SONDE_METRICS"',
          'echo $((base / c)) >> terms; rm table; chmod 600 lib/table; touch lib/debris; sleep 0.3',
          maybeFail('bench'),
          `echo "score=$(awk '{sum += $1} END {print sum}' terms)" >> "$SONDE_METRICS"`,
        ].join('\n'),
      },
    ],
  };
}
