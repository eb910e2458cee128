/** A quick study whose metric `score` is 10 * a + b, so that any sample can be checked. */
export function quickStudy(keys = {}) {
  return {
    space: { a: [1, 2, 3], b: [1, 2] },
    budget: 4,
    metrics: { score: { better: 'lower' } },
    retry: { backoff: '10ms' },
    phases: false,
    run: REPORT_SCORE,
    ...keys,
  };
}

export const REPORT_SCORE = 'echo "score=$((10 * a + b))" >> "$SONDE_METRICS"';

/** A script that notes its process in `$GATE/waiting-DEPLOYMENT` and goes on once `$GATE/open` exists. */
export const WAIT_AT_GATE =
  'echo $$ > "$GATE/pid.$$"; mv "$GATE/pid.$$" "$GATE/waiting-$SONDE_DEPLOYMENT"; until [ -e "$GATE/open" ]; do sleep 0.05; done';
