import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { project, ROOT } from '../support/sonde';

const EXAMPLE = path.join(ROOT, 'examples/postgres');

/** The example as it stands, but quicker, and with a first measurement that drops a table and fails. */
function sabotagedExample() {
  const place = project();
  fs.cpSync(EXAMPLE, place.folder, { recursive: true });
  const sabotage = `if [ $SONDE_ATTEMPT = 1 ]; then psql -c "drop table pgbench_accounts" -c checkpoint; exit 75; fi;`;
  const text = place.read('study.yaml').replace(/BENCH_SECONDS: .*/, 'BENCH_SECONDS: "1"');
  place.write(
    'study.yaml',
    text.replace(/run: (?=.*--client)/, () => `run: ${sabotage} `),
  );
  return place;
}

test('PostgreSQL gets its dropped table back from the snapshot, is measured by pgbench, and is gone afterwards', async () => {
  const place = sabotagedExample();
  // As root, the server's own user must get through a closed folder, such as /root.
  fs.chmodSync(place.folder, 0o700);
  const { status, stdout, stderr } = await place.sonde(
    'deploy',
    'study.yaml',
    'buffers_mb=32',
    'sync=off',
    'clients=4',
    '--json',
  );
  expect({ status, stderr }).toEqual({ status: 0, stderr: expect.stringContaining('DROP TABLE') });
  const { metrics, attempts } = JSON.parse(stdout);
  expect(attempts).toEqual({ 'main.init': 1, 'main.db': 1, 'main.load': 1, 'main.bench': 2 });
  // Little's law: four clients, each always waiting for one transaction.
  expect((metrics.tps * metrics.latency_ms) / 1000).toBeCloseTo(4, 0);
  expect(execFileSync('ps', ['axeww'], { encoding: 'utf8', maxBuffer: 1 << 28 })).not.toContain(place.home);
});
