/** Fails half-way with probability `p`, after adding, changing and deleting files. The draw depends on nothing but its place. */
const HALF_WAY = `
mkdir -p "$STEP"
echo "first half" >> "$STEP/data"
echo "$STEP" >> history
draw=$(echo "$trial $STEP_OWNER $STEP $SONDE_REPLICA $SONDE_ATTEMPT" | sha256sum | cut -c1-6)
if (( 16#$draw % 100 < percent )); then
  echo debris > "debris-$SONDE_ATTEMPT"
  chmod 600 history
  ln -sfn /nowhere current
  rm -rf fetch
  sleep 600 &
  exit 75
fi
echo "second half" >> "$STEP/data"
ln -sfn "$STEP" current
`;

/** The first step's teardown runs last, and so sees the replica's files as they ended. */
const WRITE_MANIFEST = `
{ find . -printf '%p %y %m %l\\n'; find . -type f -exec sha256sum {} +; } | sort > "$MANIFESTS/$STEP_OWNER$SONDE_REPLICA"
`;

export const WORKERS = 4;
export const PERCENTS = [0, 20, 50, 80];
export const TRIALS = [1, 2, 3, 4, 5];

/** A master and four workers, every one of whose steps may fail. Each replica leaves a list of its files in `manifests`. */
export function flakyApplication(manifests: string, snapshot: boolean): object {
  const steps = (owner: string, written: Record<string, object>): object[] =>
    Object.entries(written).map(([id, step], index) => ({
      id,
      ...step,
      env: { STEP: id, STEP_OWNER: owner },
      retry: { transient_attempts: 200, backoff: '1ms' },
      teardown: index === 0 ? WRITE_MANIFEST : undefined,
    }));
  const master = steps('master', {
    fetch: { run: HALF_WAY },
    configure: {
      run: `echo "token=$SONDE_ATTEMPT" >> "$SONDE_OUTPUT"; ${HALF_WAY} echo token=final >> "$SONDE_OUTPUT"`,
    },
    collect: { run: `${HALF_WAY} echo "$shares" > shares`, inputs: { shares: 'worker.load.share' }, measure: true },
  });
  const worker = steps('worker', {
    fetch: { run: HALF_WAY },
    configure: { run: `${HALF_WAY} echo "$token" > token`, inputs: { token: 'master.configure.token' } },
    start: {
      service: `[ -e started ] || { ${HALF_WAY} touch started; }; exec sleep 600`,
      ready: { run: 'test -e started' },
    },
    load: { run: `${HALF_WAY} echo "share=$SONDE_REPLICA" >> "$SONDE_OUTPUT"` },
  });
  return {
    name: 'recovery',
    space: { percent: PERCENTS, trial: TRIALS },
    budget: 1,
    env: { MANIFESTS: manifests },
    telemetry: false,
    components: { master: { snapshot, steps: master }, worker: { snapshot, replicas: WORKERS, steps: worker } },
  };
}
