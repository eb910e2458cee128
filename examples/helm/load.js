// Asks the service for keys, some far more often than others, and reports the mean time of an answer.
const assert = require('node:assert');
const fs = require('node:fs');
const { setTimeout: sleep } = require('node:timers/promises');

const CLIENTS = 4;
const REQUESTS_EACH = 100;
const KEYS = 200;

async function ask(key) {
  const startedAtMs = performance.now();
  const response = await fetch(`http://${process.env.address}/${key}`);
  assert(response.ok && (await response.text()));
  return performance.now() - startedAtMs;
}

async function client() {
  let totalMs = 0;
  for (let request = 0; request < REQUESTS_EACH; request++) totalMs += await ask(Math.floor(KEYS ** Math.random()));
  return totalMs / REQUESTS_EACH;
}

async function main() {
  // A new service's address may take a moment to reach this node.
  while (!(await ask('ready').catch(() => false))) await sleep(200);
  const means = await Promise.all(Array.from({ length: CLIENTS }, client));
  fs.appendFileSync(process.env.SONDE_METRICS, `mean_ms=${means.reduce((sum, mean) => sum + mean) / CLIENTS}\n`);
}

main();
