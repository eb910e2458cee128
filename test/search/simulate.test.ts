import { project } from '../support/sonde';

const rows = [5, 10, 20].flatMap((size) =>
  Array.from({ length: 24 }, (_, at) => `${at + 1},${size},${(24 * size) / (at + 1)}`),
);
const { sonde } = project({ 'runs.csv': ['nodes,size,time', ...rows].join('\n') });
const simulate = (...goal) => sonde('simulate', 'runs.csv', '--budget', '10', '--out', 'trial', ...goal);

test('simulate pursues a goal, and verifies its answer', async () => {
  const { stdout } = await simulate('--minimize', 'nodes', '--require', 'time <= 70', '--given', 'size=20', '--json');
  const { answer } = JSON.parse(stdout).recommendation;
  expect(answer).toMatchObject({ configuration: { nodes: 7, size: 20 }, evidence: 'verified' });
});

test.each([
  [['--require', 'time <= 70'], /such as: --minimize time/],
  [['--minimize', 'tme'], /--minimize: .*"tme"/],
  [['--minimize', 'time', '--given', 'size=15'], /--given: "size" is never 15/],
])('simulate refuses %j', async (goal, message) => {
  expect(await simulate(...goal)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
});
