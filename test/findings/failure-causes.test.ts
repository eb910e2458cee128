import { failuresOf, gistOf } from '../../shared/findings/failure-causes';
import { conclude } from '../../shared/loop/conclude';
import { summaryMarkdown } from '../../shared/report/summary-markdown';
import { headlineOf } from '../../shared/report/text/failures';
import { summarise } from '../../shared/report/text/summary';
import { problemOf, samplesOf } from '../support/problems';

const problem = problemOf({ workers: { to: 8 }, heap: [256, 512, 1024], engine: ['disk', 'mem'] }, 48);
const ok = { status: 'ok', metrics: { time: 1 }, repeats: {} };
const failing = (message, status = 'failed', rest = {}) => ({
  status,
  metrics: {},
  repeats: {},
  failure: { exitStatus: 1, message, ...rest },
});
const causesOf = (measure) => failuresOf(problem.space, samplesOf(problem, measure)).failureCauses;

function twoFaults({ workers, heap, engine }) {
  const tries = workers === 7 ? ', after 3 attempts' : '';
  if (workers >= 7) return failing(`db[${workers}].run exited with status 1${tries}:\ntoo many connections\nbye`);
  if (engine === 'mem' && heap <= 512) return failing(`db[0].run exited with status 1:\nFATAL: no room in ${heap} MB`);
  return ok;
}

test.each([
  ['a farewell', 'ERROR: too many connections\nshutting down', 'ERROR: too many connections'],
  ['a stack', 'java.lang.OutOfMemoryError: heap\n\tat a.Errors.fail(A.java:1)', 'java.lang.OutOfMemoryError: heap'],
  ['a traceback', 'Traceback:\n  raise KeyError(x)\nKeyError: 3', 'KeyError: 3'],
  ['make', 'a.c:3: error: no type\nmake: *** [a.o] Error 1', 'a.c:3: error: no type'],
  ['a tally', 'connection refused\n0 rows, 0 errors', 'connection refused'],
  ['colours and a path', '\u001b[31m/home/ann/run.sh: line 2: x: not found\u001b[0m', '…/run.sh: line 2: x: not found'],
  ['no telling word', 'one\ntwo\n', 'two'],
])('the error is found in output with %s', (_, output, error) => {
  expect(gistOf({ message: `run exited with status 1:\n${output}` })).toEqual({
    what: 'run exited with status 1',
    error,
  });
});

test('two causes of one status are placed apart, whatever their numbers, replicas and attempts', () => {
  const causes = causesOf(twoFaults);
  expect(causes.map(({ deployments, where }) => [deployments, where]).sort()).toEqual([
    [12, 'heap <= 512 and engine == "mem"'],
    [12, 'workers >= 7'],
  ]);
  // Four of the configurations with a small heap never got that far, and are not counted as if they had.
  expect(causes.find(({ where }) => where.includes('heap')).detail).toContain(
    'Of 16 configurations tried there, 12 ended this way, and none ran.',
  );
});

test('the terminal and summary.md name the same causes', () => {
  const { findings } = conclude(problem, samplesOf(problem, twoFaults));
  expect(summarise(findings)).toContain('\n  workers >= 7: too many connections\n');
  const markdown = summaryMarkdown(findings);
  expect(markdown).toContain('\n- workers \\>= 7: too many connections\n');
  expect(markdown.match(/What does not run/g)).toHaveLength(1);
});

test('timeouts are one cause whatever they last printed, which is then not quoted', () => {
  const causes = causesOf(({ workers, engine }) =>
    workers === 1 ? failing(`run passed its timeout of 2 s:\nloading ${engine}`, 'timeout') : ok,
  );
  expect(causes.map(headlineOf)).toEqual(['workers <= 1: run passed its timeout of 2 s']);
});

test.each([
  ['a passing fault', ({ workers }) => (workers > 6 ? failing('no mirror', 'failed', { isTransient: true }) : ok)],
  ['a fault of every deployment', () => failing('no such file')],
  ['one failure', ({ workers, heap, engine }) => (workers * heap === 256 && engine === 'mem' ? failing('oops') : ok)],
])('%s is blamed on no setting', (_, measure) => {
  expect(causesOf(measure).map(({ where }) => where)).toEqual([undefined]);
});

test("a table's failures have no message, and one value between two that run is named as such", () => {
  const causes = causesOf(({ workers }) => (workers === 4 ? { status: 'failed', metrics: {}, repeats: {} } : ok));
  expect(causes.map(headlineOf)).toEqual(['workers == 4']);
});

test('however many causes there are, the list is short and counts every failure', () => {
  const causes = causesOf(({ workers, engine }) => failing(`run failed:\n${'x'.repeat(workers)} ${engine}`));
  expect(causes).toHaveLength(9);
  expect(causes.reduce((total, { deployments }) => total + deployments, 0)).toBe(48);
});
