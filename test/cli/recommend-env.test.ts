import { execFileSync } from 'node:child_process';
import { fitModel } from '../../shared/models/fit-model';
import { shellAssignments } from '../../shared/report/text/assignments';
import { measuring, problemOf, samplesOf, spaceOf } from '../support/problems';
import { project } from '../support/sonde';

const HOSTILE = [
  "it's",
  '$(touch hacked)',
  '`touch hacked`',
  "'; touch hacked; '",
  'a\ntouch hacked\n',
  'back\\',
  "\\'",
  '"$HOME" * ? ! # & | > hacked',
  '~',
  'a:~/b',
  '',
  ' é😀\t\r\u001b[2J ',
  '-n',
  -1.5e-7,
  true,
];

const { sonde, folder, has, write } = project();

describe.each(['sh', 'bash'])('%s', (shell) => {
  test.each(['. ./best.env', 'eval "$(cat best.env)"'])('reads each value exactly by %s, and runs nothing', (load) => {
    write('best.env', shellAssignments(Object.fromEntries(HOSTILE.map((value, at) => [`v${at}`, value]))));
    const script = `set -eu; ${load}; printf '%s\\0' ${HOSTILE.map((_, at) => `"$v${at}"`).join(' ')}`;
    const output = execFileSync(shell, ['-c', script], { cwd: folder, encoding: 'utf8' });
    expect(output.split('\0').slice(0, -1)).toEqual(HOSTILE.map(String));
    expect(has('hacked')).toBe(false);
  });
});

test.each([{ 'a;touch hacked': 1 }, { RANDOM: 'a[$(touch hacked)]' }, { PATH: '.' }, { a: 'x\0y' }])(
  '%j cannot be set safely, and is refused',
  (configuration) => expect(() => shellAssignments(configuration)).toThrow('--json'),
);

test('the command prints the answer alone, and fails when there is none; predict names a broken constraint', async () => {
  const problem = problemOf({}, 5, { space: spaceOf({ n: [1, 2, 3], mode: ['a', "it's"] }, ['n < 3 || mode == "a"']) });
  const measure = measuring(({ n, mode }) => (mode === 'a' ? 60 : 12) / n);
  write('model.json', fitModel(problem, samplesOf(problem, measure)));
  const ask = ['recommend', 'model.json', '--minimize', 'time', '--format', 'env'];
  const [answered, unmet, outside] = await Promise.all([
    sonde(...ask),
    sonde(...ask, '--require', 'time < 1'),
    sonde('predict', 'model.json', 'n=3', "mode=it's"),
  ]);
  expect(answered).toMatchObject({ status: 0, stdout: "n=2\nmode='it'\\''s'\n" });
  expect(unmet).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('No configuration') });
  expect(outside).toMatchObject({ status: 0, stderr: expect.stringContaining('"n < 3 || mode == "a"" rules out n=3') });
});
