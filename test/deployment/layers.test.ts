import { arrangeBatch } from '../../shared/deployment/arrange';
import { keepsHosts, Layers } from '../../shared/deployment/layers';
import { describeReruns, rerunsOf, setUpWarnings, usesWarnings } from '../../shared/deployment/reruns';
import { Random } from '../../shared/numerics/random';
import { ancestorsOf, layOut } from '../../shared/study/layout';
import { spaceOf } from '../support/problems';

/** A step is `[id, uses, more]`, where `more.needs` lists names such as `db.serve`. */
function studyOf(components, more = {}) {
  const stepOf = ([id, uses, { needs = [], ...rest } = {}]) => ({
    ...{ id, uses, inputs: {}, isService: id === 'serve', measure: id === 'bench', ...rest },
    needs: needs.map((name) => ({ component: name.split('.')[0], step: name.split('.')[1] })),
  });
  return {
    space: spaceOf({ a: [1, 2, 3], b: [1, 2, 3], c: [1, 2, 3] }),
    hosts: { local: { kind: 'local' } },
    parallel: 1,
    components: Object.entries(components).map(([name, steps]) => ({
      ...{ name, host: 'local', replicas: '1', snapshot: [], ...more[name] },
      steps: steps.map(stepOf),
    })),
  };
}

const CHAIN = { main: [['install', []], ['load', ['a']], ['tune', ['b']], ['bench']] };
const rerunsIn = (study) =>
  Object.fromEntries(
    rerunsOf(study).map(({ dimension, needsFreshHosts, steps }) => [
      dimension,
      needsFreshHosts ? 'fresh' : steps.join(' '),
    ]),
  );

describe('what runs again', () => {
  test('is the first step that uses the dimension, and all after it', () => {
    expect(rerunsIn(studyOf(CHAIN))).toEqual({
      a: 'main.load main.tune main.bench',
      b: 'main.tune main.bench',
      c: 'main.bench',
    });
  });

  test('spares an independent component, and follows needs', () => {
    const study = studyOf({
      left: [['build', ['a']]],
      right: [['build', ['b']]],
      user: [
        ['link', [], { needs: ['left.build'] }],
        ['bench', [], { needs: ['right.build'] }],
      ],
    });
    expect(rerunsIn(study)).toEqual({
      a: 'left.build user.link user.bench',
      b: 'right.build user.bench',
      c: 'user.bench',
    });
  });

  test('includes a service with no kept step after it, and the plan warns of one that restarts', () => {
    const study = studyOf({ main: [['install', []], ['serve', []], ['load', ['a']], ['bench']] });
    expect(describeReruns(study)).toEqual([
      'What runs again when one dimension changes:',
      '  a  main.serve, main.load, main.bench',
      '  b  main.bench; restarts main.serve',
      '  c  main.bench; restarts main.serve',
      '  A restart of main.serve loses what kept steps left only in its memory.',
    ]);
  });

  test('is everything when the hosts, the replicas or the first step change', () => {
    const study = studyOf({ pool: [['install', ['a']]], main: [['bench']] }, { pool: { replicas: 'b + 1' } });
    const hosts = { local: { kind: 'local', cpus: { expression: 'c' } } };
    expect(rerunsIn(study)).toEqual({ a: 'fresh', b: 'fresh', c: 'main.bench' });
    expect(rerunsIn({ ...study, hosts }).c).toBe('fresh');
  });

  test.each([
    [studyOf({ main: [['install'], ['load', []], ['bench']] }), /no first step can be kept/],
    [studyOf({ ...CHAIN, other: [['wait']] }, { other: { snapshot: false } }), /"other" has "snapshot: false"/],
  ])('is everything when nothing can be kept, and the plan says why', (study, reason) => {
    expect([keepsHosts(study.components), describeReruns(study)]).toEqual([false, [expect.stringMatching(reason)]]);
  });

  test('is not mentioned without uses', () => {
    expect(describeReruns(studyOf({ main: [['install'], ['bench']] }))).toEqual([]);
  });
});

test('in any graph and any order of finishing, rolled-back hosts end up with the work of a fresh deployment', () => {
  const random = new Random(1);
  const some = (items, chance) => items.filter(() => random.below(100) < chance);
  let keptSteps = 0;
  for (let trial = 0; trial < 150; trial++) {
    const components = {};
    const names = [];
    for (let index = 0; index < 7; index++) {
      const component = 'xyz'[random.below(3)];
      const uses = random.below(8) === 0 ? undefined : some(['a', 'b', 'c'], 20);
      components[component] ??= [];
      components[component].push([
        `s${index}`,
        uses,
        { needs: some(names, 25), isService: random.below(3) === 0, measure: index === 6 },
      ]);
      names.push(`${component}.s${index}`);
    }
    const layout = layOut(studyOf(components).components, {});
    const layers = new Layers(layout.graph);
    /** A host's files are the list of what was written to them. A step also writes through each service that it waits for. */
    const deploy = (configuration, hosts, kept) => {
      const waiting = layers.stages(layout, kept);
      const isReady = (stage, index) =>
        !waiting.some(
          (other, place) =>
            stage.needs.includes(other.name) || (place < index && other.replicas[0] === stage.replicas[0]),
        );
      while (waiting.length > 0) {
        const [stage] = waiting.splice(waiting.indexOf(random.shuffle(waiting.filter(isReady))[0]), 1);
        const [host, node] = [hosts[stage.replicas[0]], layout.graph.get(stage.name)];
        if (!node) host.layers[stage.layer] = [...host.files];
        if (!node || kept?.includes(node)) continue;
        const reached = [node, ...[...ancestorsOf(layout.graph, node)].filter(({ step }) => step.isService)];
        const work = `${node.name} ${(node.step.uses ?? ['a', 'b', 'c']).map((name) => configuration[name])}`;
        for (const name of new Set(reached.map(({ component }) => component.name))) hosts[name].files.push(work);
      }
      return Object.values(hosts).map(({ files }) => files.toSorted());
    };
    const freshHosts = () =>
      Object.fromEntries(Object.keys(components).map((name) => [name, { files: [], layers: [] }]));
    const [hosts, configuration] = [freshHosts(), { a: 0, b: 0, c: 0 }];
    deploy(configuration, hosts);
    for (let turn = 0; turn < 4 && layout.replicas.length > 1; turn++) {
      const changed = some(['a', 'b', 'c'], 35);
      for (const name of changed) configuration[name]++;
      const spoiled = some(layers.lasting, 10);
      const kept = layers.keptAfter(changed, (node) => spoiled.includes(node));
      for (const [name, host] of Object.entries(hosts)) {
        host.layers.length = layers.layerAfter(name, kept) + 1;
        host.files = [...host.layers.at(-1)];
      }
      keptSteps += kept.length;
      expect(deploy(configuration, hosts, kept)).toEqual(deploy(configuration, freshHosts()));
    }
  }
  expect(keptSteps).toBeGreaterThan(500);
});

/** A sample whose steps took these seconds, one after another. */
function timed(seconds, more = {}) {
  let atMs = 0;
  const timeline = Object.entries(seconds).map(([step, length]) => {
    atMs += 1000 * length;
    return { step, outcome: 'ok', startedAtMs: atMs - 1000 * length, endedAtMs: atMs };
  });
  return { status: 'ok', purpose: 'explore', configuration: {}, timeline, deployedSeconds: atMs / 1000, ...more };
}

describe('a batch', () => {
  const PURPOSES = { C: 'control', V: 'verify', P: 'pair', I: 'include' };
  /** Each word is a and b, and perhaps a letter for the purpose. The result has the lane after a colon. */
  const arrange = (study, words, { latest = [], samples = [] } = {}) => {
    const choiceOf = ([a, b, letter]) => ({ configuration: { a, b }, purpose: PURPOSES[letter] ?? 'explore' });
    return arrangeBatch(
      study,
      words.split(' ').map(choiceOf),
      samples,
      latest.map((word) => choiceOf(word).configuration),
    )
      .map(
        ({ configuration: { a, b }, lane, isFresh }) =>
          `${a}${b}${lane === undefined ? '' : `:${lane}`}${isFresh ? '!' : ''}`,
      )
      .join(' ');
  };

  test('goes on from what the hosts hold, and runs each dear step once', () => {
    expect(arrange(studyOf(CHAIN), '11 21 12 22 11 31', { latest: ['22'] })).toBe('22:0 21:0 11:0 11:0 12:0 31:0');
  });

  test('is shared among sets of hosts by what they hold, and evenly when all is alike', () => {
    const study = { ...studyOf(CHAIN), parallel: 2 };
    expect(arrange(study, '11 21 11 21')).toBe('11:0 21:1 11:0 21:1');
    expect(arrange(study, '11 11 11', { latest: ['21', '11'] })).toBe('11:1 11:1 11:1');
    expect(arrange(study, '11 11 11 11')).toBe('11:0 11:1 11:0 11:1');
  });

  test('changes the cheaper of two independent steps more often', () => {
    const study = studyOf({ left: [['build', ['a']]], right: [['build', ['b']]], main: [['bench']] });
    const order = (left, right) =>
      arrange(study, '11 22 12 21', { samples: [timed({ 'left.build': left, 'right.build': right })] });
    expect([order(9, 1), order(1, 9)]).toEqual(['11:0 12:0 22:0 21:0', '11:0 21:0 22:0 12:0']);
  });

  test('moves nothing across a control, a pair, a verification or the end of the included', () => {
    expect(arrange(studyOf(CHAIN), '11I 21I 11 22 33C 11 31 11P 21P 21P 11P')).toBe(
      '11:0 21:0 22:0 11:0 33 31:0 11:0 11 21 21 11',
    );
  });

  test('verifies on fresh hosts until that has succeeded once', () => {
    const verified = (a, status) => timed({}, { purpose: 'verify', status, configuration: { a, b: '1' } });
    expect(arrange(studyOf(CHAIN), '11V 21V 31V', { samples: [verified('1', 'ok'), verified('2', 'failed')] })).toBe(
      '11 21! 31!',
    );
  });
});

test('a script that names a dimension outside its uses is warned of, unless it sets that variable itself', () => {
  const isWarned = (command) =>
    usesWarnings(
      studyOf({
        main: [
          ['load', ['a'], { command }],
          ['bench', undefined, { command }],
        ],
      }),
    ).length;
  const reading = ['load ${b:-1}', 'load "$c"', ['node', '-p', 'process.env.b'], 'python -c "os.environ.get(\'b\')"'];
  expect(reading.map(isWarned)).toEqual([1, 1, 1, 1]);
  expect(['load $a $big', 'b=1; echo $b', 'for c in 1 2; do echo $c; done'].map(isWarned)).toEqual([0, 0, 0]);
});

test('uses is suggested only to a study without it, whose set-up is both slow and most of its time', () => {
  const study = studyOf({ main: [['install'], ['load'], ['bench']] });
  const warn = (of, load, bench) =>
    setUpWarnings(of, Array(2).fill(timed({ 'main.install': load / 8, 'main.load': load, 'main.bench': bench })));
  expect(warn(study, 8, 1)).toEqual([
    { kind: 'slow-set-up', message: expect.stringMatching(/90% .* 9 s, .* main\.load took 8 s/) },
  ]);
  expect([warn(study, 8, 10), warn(study, 0.08, 0.01), warn(studyOf(CHAIN), 8, 1)]).toEqual([[], [], []]);
});
