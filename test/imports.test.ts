import path from 'node:path';
import { temporaryFolder } from './support/folders';
import { launch, ROOT } from './support/sonde';

/** A small project that keeps the rules. Its generated file is missing, as in a fresh clone. */
const RIGHT = {
  'shared/report/page.ts': "import '../space/space'; import './generated/page-script'; import 'zod';",
  'shared/space/space.ts': '',
  'shared/advice/advice.ts': "import '../sampling/sampler';",
  'shared/sampling/sampler.ts': '',
  'workflows/study.ts': "import type { A } from '../activities'; import '@temporalio/workflow';",
  'workflows/signatures.ts': '',
  'activities/index.ts': "import '@temporalio/activity'; import './hosts/ssh/keys/read';",
  'activities/hosts/ssh/keys/read.ts': "import 'node:fs'; import '../../local/jobs/job';",
  'activities/hosts/local/jobs/job.ts': '',
  'activities/hosts/ssh/pool.ts': '',
  'workers/worker.ts': "import '../activities';",
  'client/index.ts': "import type { A } from '../workflows/signatures';",
  'cli/main.ts': "import '../client'; import '../workers/worker';",
};

const WRONG = [
  ['shared/space/value.ts', "import { a } from '../report/page';", 'goes up the layers'],
  ['shared/space/type.ts', "import type { A } from '../report/page';", 'goes up the layers'],
  ['shared/space/inline-type.ts', "type A = import('../report/page').A;", 'goes up the layers'],
  ['shared/space/export.ts', "export * from '../report/page';", 'goes up the layers'],
  ['shared/space/require.ts', "require('../report/page');", 'goes up the layers'],
  ['shared/space/dynamic.ts', "import('../report/page.js');", 'goes up the layers'],
  ['shared/space/unbuilt.ts', "import '../report/generated/page-script';", 'goes up the layers'],
  ['shared/unplaced/new.ts', "import '../space/space';", 'a place in LAYERS'],
  ['shared/sampling/back.ts', "import type { A } from '../advice/advice';", 'import each other'],
  ['activities/hosts/local/deep/back.ts', "import '../../ssh/pool';", 'import each other'],
  ['shared/space/io.ts', "import 'node:fs';", 'no I/O'],
  ['shared/space/http.ts', "import 'axios';", 'no I/O'],
  ['shared/space/temporal.ts', "import type { A } from '@temporalio/common';", 'no Temporal'],
  ['shared/space/outside.ts', "import '../../activities';", 'may not import activities/'],
  ['activities/hosts/temporal.ts', "import type { A } from '@temporalio/activity';", 'know Temporal'],
  ['activities/hosts/up.ts', "import type { A } from '../index';", 'goes up the layers'],
  ['activities/worker.ts', "import '../workers/worker';", 'may not import workers/'],
  ['workflows/value.ts', "import { a } from '../activities';", 'only types'],
  ['workflows/deep.ts', "import type { A } from '../activities/hosts/ssh/pool';", 'may not import activities/'],
  ['workflows/parse.ts', "import 'zod';", 'only orchestrate'],
  ['workers/client.ts', "import '../client';", 'may not import client/'],
  ['client/value.ts', "import { a } from '../workflows/signatures';", 'only types'],
  ['cli/workflow.ts', "import '../workflows/study';", 'may not import workflows/'],
];

const check = (files) =>
  launch(process.execPath, [path.join(ROOT, 'scripts/check-imports.js')], { cwd: temporaryFolder(files) }).done;

test('imports that keep to the layers pass, also before the first build', async () => {
  expect(await check(RIGHT)).toMatchObject({ status: 0, stderr: '' });
});

test('each wrong import is refused, with its reason', async () => {
  const { status, stderr } = await check({ ...RIGHT, ...Object.fromEntries(WRONG) });
  expect(status).toBe(1);
  for (const [file, , reason] of WRONG) expect(stderr).toMatch(new RegExp(`^${file} imports .*${reason}`, 'm'));
});
