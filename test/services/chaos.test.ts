import path from 'node:path';
import { launch, ROOT } from '../support/sonde';

test('a study survives flaky steps, killed workers and servers, a locked store and a full disk', async () => {
  const { status, stdout, stderr } = await launch(process.execPath, [
    path.join(ROOT, 'dist/bench/chaos/main.js'),
    '--short',
  ]).done;
  expect({ status, stdout, stderr }).toMatchObject({ status: 0, stdout: expect.stringMatching(/(holds: .*\n){6}/) });
}, 600_000);
