# A master shares a job among N workers. Installing fails half-way now and then, to show how Sonde recovers.
# It uses no dimension, so hosts are kept, and not installed again, while the number of workers stays the same.
name: cluster
space:
  workers: { min: 1, max: 4 }
  tasks: [4, 32, 256]
budget: 6
metrics:
  job_s: { min: 0 }
env:
  FAILURE_RATE: "0.3"
files: [install.js, master.js, worker.js, submit.js]

components:
  master:
    steps:
      - id: install
        uses: []
        retry: { transient_attempts: 20, backoff: 100ms }
        run: node "$SONDE_SOURCE/install.js" master.js
      - id: start
        ports: [PORT]
        service: |
          echo "url=http://$SONDE_ADDRESS:$PORT" >> "$SONDE_OUTPUT"
          exec node app/master.cjs
        ready: { port: PORT, http: /workers }
      - id: job
        needs: [worker.start]
        inputs: { master_url: master.start.url }
        measure: true
        timeout: 2m
        run: node "$SONDE_SOURCE/submit.js"

  worker:
    replicas: workers
    steps:
      - id: install
        uses: []
        retry: { transient_attempts: 20, backoff: 100ms }
        run: node "$SONDE_SOURCE/install.js" worker.js
      - id: start
        inputs: { master_url: master.start.url }
        ports: [PORT]
        service: exec node app/worker.cjs
        ready: { port: PORT, http: /joined }
        teardown: node app/worker.cjs leave
