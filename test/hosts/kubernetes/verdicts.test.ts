import { endOf, obstacleOf, stallOf } from '../../../activities/hosts/kubernetes/fate';
import {
  neverFitsNodes,
  neverFitsQuota,
  parseQuantity,
  readScheduler,
} from '../../../activities/hosts/kubernetes/room';
import { parseStudyText } from '../../../shared/study/file/parse';
import { secretsNamedBy } from '../../../shared/study/mentions';

const pods = (count, cpu, memory = 0) => ({ count, each: { cpu, memory, pods: 1 } });

test('quantities are read in every notation', () => {
  const written = ['2', '250m', '1Ki', '1.5Gi', '3M', '1k', '1e3', '1E'];
  expect(written.map(parseQuantity)).toEqual([2, 0.25, 1024, 1.5 * 2 ** 30, 3e6, 1000, 1000, 1e18]);
});

test.each([
  ['pods that fill both nodes exactly', [pods(6, 1.3)], false],
  ['one pod larger than any node', [pods(1, 4)], true],
  ['pods that fit in sum, but not node by node', [pods(3, 2)], true],
  ['components that each fit, but not together', [pods(2, 3), pods(2, 1)], true],
  ['more pods than the nodes take', [pods(221, 0)], true],
  ['too much memory', [pods(1, 1, 2 ** 34)], true],
])('nodes are judged rightly for %s', (_, demands, neverFits) => {
  const node = { status: { allocatable: { cpu: '3900m', memory: '8Gi', pods: '110' } } };
  expect([neverFitsNodes([node, node], demands), neverFitsNodes([], demands)]).toEqual([neverFits, false]);
});

test.each([
  ['requested: limits.cpu=100m, used: limits.cpu=300m, limited: limits.cpu=300m', [pods(3, 0.1)], false],
  ['requested: limits.cpu=100m, used: limits.cpu=300m, limited: limits.cpu=300m', [pods(4, 0.1)], true],
  ['requested: cpu=1,count/pods=1, used: cpu=4,count/pods=2, limited: cpu=4,count/pods=2', [pods(3, 1)], true],
  ['requested: requests.a.io/gpu=2, used: requests.a.io/gpu=0, limited: requests.a.io/gpu=1', [pods(1, 0)], true],
])('a quota is judged rightly from "%s"', (amounts, demands, neverFits) => {
  expect(neverFitsQuota(`exceeded quota: team, ${amounts}`, demands)).toBe(neverFits);
});

const UNHELPFUL = 'Preemption is not helpful for scheduling';
const NO_VICTIMS = 'No preemption victims found for incoming pod';

test.each([
  ['2 Insufficient cpu', `2 ${UNHELPFUL}`, 'too small'],
  ['2 Insufficient cpu', `1 ${NO_VICTIMS}, 1 ${UNHELPFUL}`, 'busy'],
  ['1 Insufficient cpu, 1 node(s) were unschedulable', `2 ${UNHELPFUL}`, 'busy'],
  ['2 node(s) had untolerated taint {node.kubernetes.io/not-ready: }', `2 ${UNHELPFUL}`, 'busy'],
  ['1 Insufficient cpu, 1 node(s) had untolerated taint(s)', `2 ${UNHELPFUL}`, 'busy'],
  ['pod has unbound immediate PersistentVolumeClaims', `2 ${UNHELPFUL}`, 'busy'],
  ['2 node(s) had untolerated taint {team: other}', `2 ${UNHELPFUL}`, 'unsuitable'],
])('the scheduler\'s "%s" with "%s" means %s', (reasons, preemption, nodes) => {
  const start = '0/2 nodes are available: ';
  const message = `${start}${reasons}. preemption: ${start}${preemption}.`;
  expect(readScheduler(message)).toEqual({ reasons: start + reasons, nodes });
});

test('a container that the runtime calls OOMKilled is infeasible only if nothing else ended its pod', () => {
  const containerStatuses = [{ name: 'main', state: { terminated: { reason: 'OOMKilled', exitCode: 137 } } }];
  const endWith = (status, metadata = {}) =>
    endOf({ metadata, status: { phase: 'Failed', containerStatuses, ...status } }).name;
  expect([
    endWith({}),
    endWith({}, { deletionTimestamp: 'now' }),
    endWith({ reason: 'Evicted', message: 'The node was low on resource: memory.' }),
    endWith({ conditions: [{ type: 'DisruptionTarget', status: 'True' }] }),
  ]).toEqual(['HostInfeasible', 'HostLost', 'HostLost', 'HostLost']);
});

test.each([
  ['not found', 'HostRefused'],
  ['429 Too Many Requests', 'Error'],
  ['net/http: TLS handshake timeout', 'Error'],
])('a pull that fails with "%s" gives %s, also between two tries', (cause, name) => {
  const message = `Failed to pull image "timeout:1": ${cause}`;
  const podWith = (waiting) => ({ status: { containerStatuses: [{ image: 'timeout:1', state: { waiting } }] } });
  const backingOff = podWith({ reason: 'ImagePullBackOff', message: 'Back-off pulling image' });
  expect(obstacleOf(podWith({ reason: 'ErrImagePull', message }), []).name).toBe(name);
  expect(obstacleOf(backingOff, [{ type: 'Warning', message }]).name).toBe(name);
  expect(obstacleOf(backingOff, [])).toBeUndefined();
});

test('a start is stalled from a failure until the next progress, and never by a mere warning', () => {
  const failed = { type: 'Warning', reason: 'FailedAttachVolume', message: 'in use' };
  const remark = { type: 'Warning', reason: 'MissingClusterDNS' };
  const histories = [[remark], [failed, remark], [failed, { type: 'Normal', reason: 'Pulling' }]];
  expect(histories.map(stallOf)).toEqual([undefined, 'in use', undefined]);
});

describe('a kubernetes host in a study file', () => {
  const parse = (fields) =>
    parseStudyText(
      `space: {n: [1, 2]}\nbudget: 2\nrun: x\nhosts: {default: {kind: kubernetes, image: i, ${fields}}}`,
      's',
    );

  test("a volume's secret is not one of the worker's", () => {
    expect(secretsNamedBy(parse('pod: {volumes: [{projected: {sources: [{secret: {name: a}}]}}]}'))).toEqual([]);
  });

  test.each([
    ['namespace: My/Space', /namespace.*lower-case/],
    ['room_wait: soon', /room_wait.*duration/],
    ['pod: {spec: {}}', /is the spec itself/],
    ['pod: {restartPolicy: Always}', /restartPolicy.*always Never/],
    ['pod: {containers: [{volumeMounts: []}]}', /name/],
    ['pod: {containers: [{name: main, command: [x]}]}', /command.*set by Sonde/],
    ['cpus: n, pod: {containers: [{name: main, resources: {limits: {cpu: 1}}}]}', /either cpus/],
    ['pod: {nodeSelector: {type: {from: size}}}', /nodeSelector.*size/],
  ])('%s is refused', (fields, message) => expect(() => parse(fields)).toThrow(message));
});
