import { learnPhases } from '../../shared/phases/learn';
import { project } from '../support/sonde';
import { csvOf, REGIMES, rowsOf, threeRegimeNames, threeRegimeRows, traceOf } from '../support/traces';

let sonde;
beforeAll(() => {
  ({ sonde } = project({
    'results/phase-model.json': JSON.stringify(learnPhases([traceOf(threeRegimeRows())], {}).model),
    'night.csv': csvOf(threeRegimeRows(30, 2).map(({ cpu, ...others }) => ({ unknown: 1, ...others, CPU: cpu }))),
    'hot.csv': csvOf(rowsOf([[{ ...REGIMES.cpu, cpu: 800 }, 40]])),
  }));
});

test('label prints the phase of each row, matching columns by name', async () => {
  const lines = threeRegimeNames().map((name, t) => `night,${t},${name}\n`);
  expect(await sonde('label', 'results', 'night.csv')).toEqual({
    status: 0,
    stdout: `trace,t,phase\n${lines.join('')}`,
    stderr: '',
  });
});

test('label warns on stderr outside the trained ranges, and --json gives the seconds in each phase', async () => {
  const { status, stdout, stderr } = await sonde('label', 'results/phase-model.json', 'hot.csv', '--json');
  expect(status).toBe(0);
  expect(stderr).toMatch(/warning: hot: Readings lie outside the range.*cpu/);
  expect(JSON.parse(stdout)).toMatchObject([{ trace: 'hot', seconds: { 'cpu-heavy': 40, idle: 0 } }]);
});

test('forecast prints the phase and each reading with its range', async () => {
  const { status, stdout } = await sonde('forecast', 'results', 'night.csv', '--steps', '3');
  const lines = stdout.trim().split('\n');
  expect(status).toBe(0);
  expect(lines).toHaveLength(4);
  expect(lines[0]).toMatch(/^trace,t,phase,probability,cpu,cpu_low,cpu_high,mem,/);
  expect(lines[1]).toMatch(/^night,180,idle(,[\d.]+){13}$/);
});

test('arguments the wrong way round exit with status 2 and a plain message', async () => {
  const { status, stdout, stderr } = await sonde('label', 'night.csv', 'results');
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toMatch(/^error: night\.csv is not valid JSON[^\n]*\n$/);
});
