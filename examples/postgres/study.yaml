# The least memory with which PostgreSQL, committing synchronously, keeps pgbench's mean latency under 50 ms.
# It needs PostgreSQL's server programs and pgbench (Debian's package postgresql has both).
name: postgres
space:
  buffers_mb: { min: 16, max: 256, factor: 2 }
  sync: ["on", "off"]
  clients: [1, 4, 16]
budget: 12
metrics:
  tps: { regex: "tps = ([0-9.]+)", min: 0, better: higher }
  latency_ms: { regex: "latency average = ([0-9.]+)", min: 0 }
goal:
  minimize: buffers_mb
  given: { clients: 4, sync: "on" }
  require: [latency_ms <= 50]
  verify: 2
env:
  PGHOST: 127.0.0.1
  PGUSER: bench
  PGDATABASE: postgres
  SCALE: "2"
  BENCH_SECONDS: "3"
files: [pg.sh]

# The first two steps use no dimension, so they run once. Later deployments start from the files that they left.
steps:
  - id: init
    uses: []
    run: |
      password=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
      echo "password=$password" >> "$SONDE_OUTPUT"
      (umask 077; echo "$password" > password)
      sh "$SONDE_SOURCE/pg.sh" initdb -D data -U "$PGUSER" --auth=scram-sha-256 --pwfile=password --no-sync
  - id: load
    uses: []
    inputs: { PGPASSWORD: init.password }
    ports: [PGPORT]
    # It brings its own server. After "db", it would run again whenever that step's settings change.
    run: |
      sh "$SONDE_SOURCE/pg.sh" pg_ctl start -D data -o "-c unix_socket_directories="
      sh "$SONDE_SOURCE/pg.sh" pgbench --initialize --scale="$SCALE" --quiet
      sh "$SONDE_SOURCE/pg.sh" pg_ctl stop -D data
  - id: db
    ports: [PGPORT]
    service: >
      exec sh "$SONDE_SOURCE/pg.sh" postgres -D data -c unix_socket_directories=
      -c shared_buffers="${buffers_mb}MB" -c synchronous_commit="$sync"
    ready: { run: 'sh "$SONDE_SOURCE/pg.sh" pg_isready -q', timeout: 60s }
  - id: bench
    inputs: { PGPASSWORD: init.password }
    measure: true
    timeout: 2m
    run: sh "$SONDE_SOURCE/pg.sh" pgbench --client="$clients" --time="$BENCH_SECONDS"
