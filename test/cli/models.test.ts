import { project } from '../support/sonde';

const timeOf = (nodes, codec) => (10 + 120 / nodes) * (codec === 'lz4' ? 1 : 2);

/** Without the row for 5 nodes and zstd. */
function tableOf(factor = 1) {
  const rows = [1, 2, 3, 4, 5, 6, 8, 10, 12]
    .flatMap((nodes) => ['lz4', 'zstd'].map((codec) => [nodes, codec, factor * timeOf(nodes, codec)].join()))
    .filter((row) => !row.startsWith('5,zstd'));
  return ['nodes,codec,time', ...rows, ''].join('\n');
}

const { sonde, read, write } = project({ 'runs.csv': tableOf(), 'slower.csv': tableOf(1.25) });
const rowsOf = (text) =>
  text
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(','));

let fitted;
beforeAll(async () => {
  fitted = await sonde('fit', 'runs.csv', '--out', 'model');
});

test('fit writes the results, and sums them up', () => {
  expect(fitted).toMatchObject({ status: 0, stdout: expect.stringMatching(/Best measured +20 at nodes=12 codec=lz4/) });
  expect(read('model/report.html')).toMatch(/^<!doctype html>/i);
  expect(JSON.parse(read('model/result.json')).counts.ok).toBe(17);
  expect(rowsOf(read('model/samples.csv'))[0].slice(0, 4)).toEqual(['nodes', 'codec', 'time', 'status']);
});

test('fit refuses to overwrite its own input', async () => {
  const { status, stderr } = await sonde('fit', 'model/samples.csv', '--out', 'model');
  expect([status, stderr]).toEqual([2, expect.stringContaining('would overwrite')]);
});

test('predict gives a measured configuration its measured value', async () => {
  const [header, row] = rowsOf((await sonde('predict', 'model/model.json', 'codec=lz4', 'nodes=4')).stdout);
  expect(header).toEqual(['nodes', 'codec', 'time', 'time_low', 'time_high']);
  expect(row.slice(0, 3)).toEqual(['4', 'lz4', '40']);
});

test('predict takes missing rows and numbers in between, in the order given', async () => {
  write('wanted.csv', 'codec,nodes\nzstd,5\nlz4,2.5\n');
  const predictions = JSON.parse((await sonde('predict', 'model', '--csv', 'wanted.csv', '--json')).stdout);
  expect(predictions.map(({ configuration }) => configuration.nodes)).toEqual([5, 2.5]);
  for (const { configuration, metrics } of predictions) {
    expect(Math.abs(metrics.time.value / timeOf(configuration.nodes, configuration.codec) - 1)).toBeLessThan(0.1);
  }
});

test('predict names every bad row, and prints nothing', async () => {
  write('bad.csv', 'codec,nodes\nlz4,13\nlz4,2\nlz4,\n');
  expect(await sonde('predict', 'model', '--csv', 'bad.csv')).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(/bad\.csv:2: nodes=13 is outside.*\n.*bad\.csv:4: no value for "nodes"/),
  });
});

test('recommend answers a new goal', async () => {
  const goal = ['--minimize', 'nodes', '--require', 'time <= 55', '--given', 'codec=zstd'];
  const { stdout } = await sonde('recommend', 'model', ...goal);
  expect(stdout).toMatch(/Recommended: nodes=8 codec=zstd[\s\S]*Next best: nodes=10/);
});

test('recommend names the option at fault', async () => {
  const { status, stderr } = await sonde('recommend', 'model', '--minimize', 'nodes', '--require', 'tme < 1');
  expect([status, stderr]).toEqual([2, expect.stringMatching(/--require: .*Did you mean "time"/)]);
});

test('compare exits 1 on a regression, 0 on none, and 2 on bad input', async () => {
  await sonde('fit', 'slower.csv', '--out', 'slower');
  const worse = await sonde('compare', 'model', 'slower');
  expect(worse).toMatchObject({ status: 1, stdout: expect.stringMatching(/worse +everywhere: .*\(\+25%\)/) });
  expect((await sonde('compare', 'slower', 'model')).status).toBe(0);
  expect((await sonde('compare', 'model', 'runs.csv')).status).toBe(2);
});

test('simulate deploys exactly its budget of different rows, and prints what it wrote', async () => {
  const { stdout } = await sonde('simulate', 'runs.csv', '--budget', '11', '--seed', '3', '--out', 'trial', '--json');
  expect(stdout).toBe(read('trial/result.json'));
  expect(JSON.parse(stdout).unseenErrors.time).toBeLessThan(0.1);
  const rows = rowsOf(read('trial/samples.csv')).slice(1);
  expect([rows.length, new Set(rows.map((row) => row.slice(0, 2).join())).size]).toEqual([11, 11]);
});
