// Gives the master one job, checks the answer, and reports how long it took.
const assert = require('node:assert');
const fs = require('node:fs');

const BELOW = 2_000_000;
const PRIMES = 148_933;

async function submit({ master_url: masterUrl, tasks, workers, SONDE_METRICS }) {
  // The first request also loads Node's HTTP client, which is no part of the job.
  await fetch(`${masterUrl}/workers`);
  const startedAtMs = performance.now();
  const answer = await (await fetch(`${masterUrl}/job?below=${BELOW}&tasks=${tasks}`)).json();
  const seconds = (performance.now() - startedAtMs) / 1000;
  assert.deepStrictEqual(answer, { primes: PRIMES, workers: Number(workers) });
  fs.appendFileSync(SONDE_METRICS, `job_s=${seconds}\n`);
}

submit(process.env);
