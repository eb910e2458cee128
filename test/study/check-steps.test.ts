import { describeSteps } from '../../shared/deployment/describe';
import { parseStudy } from '../../shared/study/file/parse';
import { layOut } from '../../shared/study/layout';

const parse = (components, more = {}) => parseStudy({ space: { n: [0, 2] }, budget: 1, components, ...more });
const measured = { id: 'bench', run: 'true', measure: true };
const reading = (run, more = {}) => ({
  app: {
    steps: [
      { id: 'make', run, ...more },
      { ...measured, inputs: { url: 'app.make.url' } },
    ],
  },
});

const cluster = {
  master: {
    steps: [
      { id: 'start', service: 'sleep 9' },
      { ...measured, needs: ['worker.join'] },
    ],
  },
  worker: { replicas: 'n', steps: [{ id: 'join', run: 'true', needs: ['master.start'] }] },
};

test('master, worker, master is no cycle, and is described in running order', () => {
  expect(describeSteps(parse(cluster)).split('\n')).toEqual([
    'master.start  service',
    'worker.join   × n; after master.start',
    'master.bench  measured; after master.start, worker.join',
  ]);
});

test('a cycle is named with every step in it, at the reference that makes it', () => {
  const worker = { steps: [{ id: 'join', run: 'true', needs: ['master.bench'] }] };
  expect(() => parse({ ...cluster, worker })).toThrow(
    /master\.steps.*needs.*master\.bench waits for worker\.join, which waits for master\.bench/,
  );
});

test('a step that needs itself or a later step of its component is a cycle', () => {
  expect(() => parse({ app: { steps: [{ ...measured, needs: ['app.bench'] }] } })).toThrow('cycle');
  expect(() => parse({ app: { steps: [{ id: 'a', run: 'true', needs: ['app.bench'] }, measured] } })).toThrow('cycle');
});

test('an unknown step is named with the likely one', () => {
  const worker = { steps: [{ id: 'join', run: 'true', needs: ['master.strat'] }] };
  expect(() => parse({ ...cluster, worker })).toThrow('there is no step "master.strat". Did you mean "master.start"?');
});

test.each(['true', 'echo hello', 'mkdir a && echo "uri=$SONDE_ADDRESS" >> "$SONDE_OUTPUT"'])(
  'an output is refused when the script is plainly unable to write it: %s',
  (run) => expect(() => parse(reading(run))).toThrow('writes no output "url"'),
);

test.each([
  'echo url=1 >> $SONDE_OUTPUT',
  './install.sh',
  'echo "$(./install.sh)"',
  'echo "a=$(cat pairs)" >> "$SONDE_OUTPUT"',
  'echo "$name=1" >> "$SONDE_OUTPUT"',
  'echo "a=1\nurl=2" >> "$SONDE_OUTPUT"',
  'echo a=1 | sed s/a/url/ >> "$SONDE_OUTPUT"',
  'echo `./install.sh`',
])('an output is accepted when the script might write it: %s', (run) => {
  expect(parse(reading(run)).components).toHaveLength(1);
});

test("a step's ports are among its outputs", () => {
  expect(parse(reading('true', { ports: ['url'] })).components).toHaveLength(1);
});

test('a snapshot path outside the working directory is refused only where neighbours could share it', () => {
  const app = { snapshot: ['/opt/app'], steps: [measured] };
  const other = { snapshot: ['/opt/app/lib'], steps: [{ id: 'a', run: 'true' }] };
  expect(parse({ app, other: { ...other, snapshot: ['/opt/apple'] } }).components).toHaveLength(2);
  expect(() => parse({ app }, { parallel: 2 })).toThrow('deployments that run in parallel would share "/opt/app"');
  expect(() => parse({ app, other })).toThrow('"app" and "other" would share');
  expect(() => parse({ app: { steps: [measured] }, other: { ...other, replicas: 'n' } })).toThrow(
    'replicas of "other"',
  );
});

test('replicas come from the configuration, and a component without any has no steps', () => {
  const { components } = parse(cluster);
  expect(layOut(components, { n: 2 }).replicas.map(({ name }) => name)).toEqual(['master', 'worker[1]', 'worker[2]']);
  expect([...layOut(components, { n: 0 }).graph.keys()]).toEqual(['master.start', 'master.bench']);
  for (const n of [1.5, -1, 1e9]) expect(() => layOut(components, { n })).toThrow('must be a whole number');
});
