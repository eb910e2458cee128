# The settings with which nginx serves a page most often, with a 99th percentile of latency at most 10% above today's.
# It needs nginx and wrk (Debian's packages of those names), and runs as any user.
name: nginx
space:
  workers: [1, 2, 4]
  keepalive_requests: { min: 10, max: 10000, factor: 10 }
  access_log: [unbuffered, buffered, "off"]
  open_file_cache: [false, true]
  sendfile: ["off", "on"]
  multi_accept: ["off", "on"]
# What runs today: nginx's own defaults.
baseline:
  workers: 1
  keepalive_requests: 1000
  access_log: unbuffered
  open_file_cache: false
  sendfile: "off"
  multi_accept: "off"
budget: 30
metrics:
  rps: { regex: 'Requests/sec:\s+(\S+)', unit: req/s }
  # wrk prints 850.00us, 4.62ms or 1.20s, and each is read as milliseconds.
  p99: { regex: '\s99%\s+(\S+)', unit: ms }
goal:
  maximize: rps
  require: [p99 <= 1.1 * baseline.p99]
env:
  BENCH_SECONDS: "3"
files: [serve.sh]

steps:
  - id: site
    uses: []
    run: mkdir site && seq 1 3000 > site/index.html
  - id: nginx
    ports: [PORT]
    service: exec sh "$SONDE_SOURCE/serve.sh"
    ready: { port: PORT, http: / }
    artifacts: [nginx.conf]
  - id: bench
    measure: true
    timeout: 1m
    # wrk counts an error page as a request and leaves timeouts out of the latency, so either one fails the step.
    run: |
      wrk --threads 1 --connections 32 --duration "$BENCH_SECONDS" --timeout 10 --latency "http://127.0.0.1:$PORT/" | tee wrk.txt
      ! grep -E 'Non-2xx|Socket errors' wrk.txt >&2
    artifacts: [wrk.txt]
