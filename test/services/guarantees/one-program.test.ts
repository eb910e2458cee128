import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { Sonde } from '../../../client';
import { parseStudyText } from '../../../shared/study/file/parse';
import { gatedStudy } from '../../support/gate';
import { devProject, project } from '../../support/sonde';
import { quickStudy } from '../../support/studies';

const script = (score) => `echo score=${score} >> "$SONDE_METRICS"`;
const BENCH = '. "$SONDE_SOURCE/bench.sh"';

/** Its second deployment waits at the gate, and then runs bench.sh. */
function gatedBench(keys = {}) {
  const gate = gatedStudy({ budget: 3, ...keys }, 1);
  return { ...gate, study: { ...gate.study, run: `${gate.study.run}\n${BENCH}` } };
}

const scoresOf = async (place, id) =>
  (await (await place.store()).samples.list(id)).map(({ status, metrics }) => metrics.score ?? status);

describe('while a study runs', () => {
  let place;
  beforeAll(async () => {
    place = await devProject();
  });

  test.concurrent.each([
    ['edited', (file) => fs.writeFileSync(file, script(2))],
    ['broken', (file) => fs.writeFileSync(file, 'exit 78')],
    ['deleted', (file) => fs.rmSync(file)],
  ])('a script that is %s is still measured as it was, and the result says so', async (id, change) => {
    const gate = gatedBench();
    const bench = place.write(`${id}/bench.sh`, script(1));
    const study = await new Sonde(place.client).start({ file: place.write(`${id}/study.json`, gate.study) }, { id });
    await gate.waiting();
    change(bench);
    gate.open();
    expect((await study.result()).warnings[0]).toEqual({
      kind: 'files-changed',
      message: expect.stringMatching(/^bench.sh changed during the study. Every sample is of the files as they were/),
    });
    expect(await scoresOf(place, id)).toEqual([1, 1, 1]);
  });

  test.concurrent('an edit that is undone before the step ends is not measured either', async () => {
    const bench = place.write('undone/bench.sh', script(1));
    const edit = (score) => `echo '${script(score)}' > '${bench}'`;
    const run = `if [ $SONDE_ATTEMPT = 1 ]; then ${edit(2)}; fi; ${BENCH}; ${edit(1).replace('echo', 'printf %s')}`;
    const file = place.write('undone/study.json', quickStudy({ budget: 1, run }));
    await (await new Sonde(place.client).start({ file }, { id: 'undone' })).result();
    expect(await scoresOf(place, 'undone')).toEqual([1]);
  });

  test.concurrent('a flag that is removed changes nothing, and a change to a file too large to copy is warned of', async () => {
    const flag = place.write('large/hold', '');
    const program = place.write('large/program', 'x'.repeat(2 ** 21));
    place.write('large/bench.sh', `test ! -e "$SONDE_SOURCE/hold" || true; ls "$SONDE_SOURCE/program"; ${script(1)}`);
    const gate = gatedBench();
    const study = await new Sonde(place.client).start({ file: place.write('large/study.json', gate.study) });
    await gate.waiting();
    fs.rmSync(flag);
    fs.appendFileSync(program, 'y');
    gate.open();
    expect((await study.result()).warnings.filter(({ kind }) => kind === 'files-changed')).toEqual([
      { kind: 'files-changed', message: expect.stringMatching(/^program changed.*may be of two programs/) },
    ]);
  });
});

test.concurrent('after a crash and an edit, run starts a new study, and the old one cannot be reused', async () => {
  const place = project({ 'bench.sh': script(1) });
  const gate = gatedBench();
  place.write('study.json', gate.study);
  const first = place.start(['run', 'study.json']);
  await gate.waiting();
  const [, oldId] = await first.said(/Study (\S+)/);
  await first.kill();
  fs.writeFileSync(path.join(place.folder, 'bench.sh'), script(2));
  gate.open();

  const second = await place.sonde('run', 'study.json', '--json');
  expect(second.stderr).toContain(`${oldId} is not picked up: the file bench.sh changed`);
  expect(await scoresOf(place, JSON.parse(second.stdout).id)).toEqual([2, 2, 2]);
  expect(await scoresOf(place, oldId)).toEqual([1]);
  place.write('more.json', { ...gate.study, reuse: oldId });
  expect(await place.sonde('run', 'more.json')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('the file bench.sh changed'),
  });
});

test.concurrent('run gives a study the id that 0.1.0 gave it, and so picks up what that began', async () => {
  const parsed = JSON.stringify(parseStudyText('space: {a: [1]}\nbudget: 1\nrun: "true"', 'old.yaml'));
  expect(createHash('sha256').update(parsed).digest('hex').slice(0, 12)).toBe('fdc5ad6edf76');
  const place = project({ 'old.yaml': 'space: {a: [1]}\nbudget: 1\nrun: "true"' });
  const file = fs.realpathSync(path.join(place.folder, 'old.yaml'));
  const digest = createHash('sha256')
    .update(`[${JSON.stringify(file)},${parsed}]`)
    .digest('hex');
  expect(JSON.parse((await place.sonde('run', 'old.yaml', '--json')).stdout).id).toBe(`old-${digest.slice(0, 6)}.1`);
});
