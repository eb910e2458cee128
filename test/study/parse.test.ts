import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { parseDuration } from '../../shared/study/duration';
import { parseStudy, parseStudyText } from '../../shared/study/file/parse';
import { studyJsonSchema } from '../../shared/study/file/schema';
import { studyWarnings } from '../../shared/study/warnings';

const MINIMAL = { space: { level: [1, 2, 3] }, budget: 3, run: 'true' };
const MINIMAL_TEXT = 'space:\n  level: [1, 2, 3]\nbudget: 3\n';

function problemsOf(parse) {
  try {
    parse();
  } catch (error) {
    if (error.name !== 'InputError') throw error;
    return error.problems;
  }
  return [];
}

test('run is short for one measured step on the local host, and wall_s is modelled', () => {
  const study = parseStudy({ ...MINIMAL, timeout: '1m30s' });
  expect(study).toMatchObject({
    repeats: 1,
    warmup: 0,
    parallel: 1,
    metrics: [{ name: 'wall_s', better: 'lower' }],
    hosts: { default: { kind: 'local' } },
  });
  expect(study.components).toMatchObject([
    {
      name: 'main',
      host: 'default',
      replicas: '1',
      steps: [{ id: 'run', measure: true, timeoutMs: 90_000, retry: { attempts: 3, transientAttempts: 10 } }],
    },
  ]);
});

test('the only step that ends is measured without saying so', () => {
  const steps = [
    { id: 'serve', service: 'sleep 600' },
    { id: 'bench', run: 'true' },
  ];
  const [component] = parseStudy({ ...MINIMAL, run: undefined, steps }).components;
  expect(component.steps.map(({ measure }) => measure)).toEqual([false, true]);
});

test('which way is better comes from the study, then the goal, then the name', () => {
  const metrics = { tps: null, p99_ms: {}, ratio: {}, spare: {}, score: { better: 'lower' } };
  const study = parseStudy({ ...MINIMAL, metrics, goal: { maximize: 'ratio', require: ['spare >= 2', 'wall_s < 9'] } });
  expect(Object.fromEntries(study.metrics.map(({ name, better }) => [name, better]))).toEqual({
    tps: 'higher',
    p99_ms: 'lower',
    ratio: 'higher',
    spare: 'higher',
    score: 'lower',
    wall_s: 'lower',
  });
});

test('all errors come at once, each with its line and a suggestion', () => {
  const text = [
    'space:',
    '  level: {min: 9, max: 1}',
    '  Threads: [1, 2]',
    '  cores: [1, 2]',
    'constraints:',
    '  - core <= 2',
    '  - level > 1',
    'budgt: 12',
    'repeats: three',
    'steps:',
    '  - id: bench',
    '    run: "true"',
    '    needs: [instal]',
  ].join('\n');
  expect(problemsOf(() => parseStudyText(text, 'a.yaml'))).toEqual([
    'a.yaml:2: space.level: has min 9 above max 1. Swap them.',
    expect.stringMatching(/^a.yaml:3: space.Threads: the name must start with a lower-case letter/),
    'a.yaml:6: constraints[0]: in "core <= 2", the name "core" is unknown. Did you mean "cores"?',
    'a.yaml:8: budgt: is not a key here. Did you mean "budget"?',
    'a.yaml:9: repeats: must be a number, not "three".',
    expect.stringMatching(/^a.yaml:13: steps\[0\].needs\[0\]: there is no step "main.instal"/),
  ]);
});

const step = (id, more = {}) => ({ id, run: 'true', ...more });

test.each([
  [{ constraints: ['level > 0', 'level > 5'] }, /^constraints\[1\]: no configuration meets "level > 5"/],
  [{ constraints: ['level > 2', 'level > 0', 'level < 2'] }, /meets "level > 2" and "level < 2" together/],
  [{ space: {} }, /^space: needs from 1/],
  [{ space: { a: [] } }, /^space.a: must not be empty/],
  [{ space: { a: 4 } }, /^space.a: must be a list of values.*not 4/],
  [{ space: { a: [1, 2, 1] } }, /lists 1 twice/],
  [{ space: { a: [1, '2 4'] } }, /"2 4" where a number seems meant/],
  [{ space: { a: [8, 'l6', 32] } }, /"l6" where a number seems meant/],
  [{ space: { a: { min: 0.5, max: 2 } } }, /needs a step/],
  [{ space: { a: { min: 0, max: 8, factor: 2 } } }, /min above zero/],
  [{ space: { a: { min: 1, max: 2, stepp: 1 } } }, /^space.a.stepp: .*Did you mean "step"/],
  [{ space: { a: { values: [1], when: 'b > 0' }, b: { values: [1], when: 'a > 0' } } }, /cycle: a → b → a/],
  [{ budget: 0 }, /^budget: must be at least 1, not 0/],
  [{ budget: 2.5 }, /^budget: must be a whole number, not 2.5/],
  [{ budget: 1e9 }, /^budget: must be at most 100000/],
  [{ budget: { time: '1h' } }, /^budget.deployments: is missing/],
  [{ budget: { deployments: 3, time: 'soon' } }, /^budget.time: must be a duration/],
  [{ budget: { deployments: 3, cost: 5 } }, /needs an hourly cost/],
  [{ include: [{ level: 7 }] }, /^include\[0\]: "level" is never 7. Its values are 1, 2, 3/],
  [{ include: [{ level: 3 }], constraints: 'level < 3' }, /breaks the constraint "level < 3"/],
  [{ cost: '1 / (level - 2) ** 2' }, /^cost: .*comes to Infinity at level=2/],
  [{ metrics: { level: {} } }, /^metrics.level: has the name of a dimension/],
  [{ metrics: { tps: { regex: 'tps = \\d+' } } }, /needs brackets/],
  [{ metrics: { tps: { regex: '(' } } }, /^metrics.tps.regex: Invalid regular expression/],
  [{ env: { level: 1 } }, /would hide the dimension/],
  [{ env: { SONDE_OUTPUT: 'x' } }, /must not start with SONDE_/],
  [{ sampler: 'unifrom' }, /Did you mean "uniform"/],
  [{ sampler: { name: 'dta', bach: 3 } }, /^sampler.bach: .*Did you mean "batch"/],
  [{ goal: { minimize: 'p99' } }, /^goal.minimize: .*"p99" is unknown/],
  [{ goal: { minimize: 'wall_s', verify: 3 } }, /leaves none of the budget/],
  [{ hosts: { default: { kind: 'dokcer' } } }, /^hosts.default.kind: .*Did you mean "docker"/],
  [{ hosts: { default: { kind: 'local', cpus: 'levl' } } }, /^hosts.default.cpus: .*Did you mean "level"/],
  [{ files: ['../secret'] }, /must be inside the study's folder/],
  [{ notify: 'ftp://example.test' }, /^notify: must be a URL/],
  [{ run: undefined }, /^run: is missing/],
  [{ run: ' ' }, /^run: must not be empty/],
  [
    {
      run: undefined,
      components: {
        a: { steps: [step('a', { measure: true })] },
        b: { replicas: 'level * 300', steps: [step('x'), step('y'), step('z')] },
      },
    },
    /2000 steps in all/,
  ],
  [{ steps: [step('a')] }, /^steps: cannot stand beside run/],
  [{ run: undefined, steps: [step('a'), step('b')] }, /^steps: no step is measured/],
  [
    { run: undefined, steps: [step('a', { measure: true }), step('b', { measure: true })] },
    /only one step can be measured/,
  ],
  [
    { run: undefined, steps: [step('a', { measure: true }), step('a')] },
    /^steps\[1\].id: "a" is the id of an earlier step/,
  ],
  [
    { run: undefined, steps: [{ id: 'db', service: 'x', ready: { port: 'PORT' } }, step('a')] },
    /"PORT" is not in the ports/,
  ],
  [{ run: undefined, components: { a: { host: 'big', steps: [step('a')] } } }, /there is no host "big"/],
  [
    {
      run: undefined,
      components: { a: { steps: [step('a', { measure: true })] }, b: { replicas: 'level * 1000', steps: [step('b')] } },
    },
    /^components.b.replicas: must be a whole number from 0 to 1000/,
  ],
])('%j is refused, for that reason alone', (change, message) => {
  expect(problemsOf(() => parseStudy({ ...MINIMAL, ...change }))).toEqual([expect.stringMatching(message)]);
});

test.each([
  ['', /A study is a mapping/],
  ['space:\n\tlevel: [1]', /^a.yaml:2: .*tabs/],
  [`${MINIMAL_TEXT}budget: 4\nrun: x`, /^a.yaml:4: this key is given twice/],
  [`${MINIMAL_TEXT}run: echo a: b`, /^a.yaml:4: .*below "run: \|"/],
  ['space: {a: {min:1, max: 3}}\nbudget: 1\nrun: x', /Put a space after the colon/],
  ['space:\n  a: [0,5, 1,25]', /^a.yaml:2: .*commas inside its numbers/],
  ['space:\n  a: [500, 1,000]', /commas inside its numbers/],
  ['{\n  // the space\n  "budget": 1\n}', /^a.yaml:2: a comment starts with #/],
  [`\`\`\`yaml\n${MINIMAL_TEXT}\`\`\``, /^a.yaml:1: .*Markdown fence/],
  [`${MINIMAL_TEXT}run:\u00a0x`, /^a.yaml:4: .*no-break space/],
  [`space: &a [*a]`, /holds itself/],
  [`space: ${'['.repeat(20_000)}${']'.repeat(20_000)}`, /nested/],
  [
    `a: &a [1]\n${[...'bcdefghij'].map((name, at) => `${name}: &${name} [${`*${'abcdefghi'[at]},`.repeat(9)}]`).join('\n')}`,
    /aliases/,
  ],
])('the text %# is refused with its cause', (text, message) => {
  expect(problemsOf(() => parseStudyText(text, 'a.yaml'))[0]).toMatch(message);
});

test('a word among numbers is allowed, but never silently', () => {
  const warningsFor = (values) => studyWarnings(parseStudy({ ...MINIMAL, space: { threads: values } }));
  expect(warningsFor([1, 2, 'auto'])).toEqual([{ kind: 'mixed-values', message: expect.stringContaining('"auto"') }]);
  expect(warningsFor(['1', '2', 'auto'])).toEqual([]);
});

test('CRLF, JSON and empty keys give the same study as the clean file', () => {
  const clean = `${MINIMAL_TEXT}run: |\n  echo a\n  echo b\n`;
  const json = JSON.stringify({ ...MINIMAL, run: 'echo a\r\necho b\r\n' }, null, '\t');
  for (const text of [clean.replaceAll('\n', '\r\n'), json, `${clean}constraints:\n`]) {
    expect(parseStudyText(text, 'a.yaml')).toEqual(parseStudyText(clean, 'a.yaml'));
  }
});

test('text that looks like a number reaches a script as it was written', () => {
  const study = parseStudyText(`${MINIMAL_TEXT}env: {VERSION: 1.10, MODE: 0644}\nrun: [sleep, 0.50]`, 'a.yaml');
  expect(study.env).toEqual({ VERSION: '1.10', MODE: '0644' });
  expect(study.components[0].steps[0].command).toEqual(['sleep', '0.50']);
});

test('any value under any key gives a study or an InputError', () => {
  const key = fc.constantFrom(...Object.keys(studyJsonSchema().properties));
  const anything = fc.anything({
    key: fc.constantFrom('id', 'run', 'steps', 'kind', 'min', 'max', 'a', 'constructor', '__proto__'),
    maxDepth: 3,
  });
  const property = fc.property(key, anything, (name, value) =>
    problemsOf(() => parseStudy({ ...MINIMAL, [name]: value })).every(
      (problem) => !/Invalid input|undefined\b.*undefined|\[object/.test(problem),
    ),
  );
  fc.assert(property, { seed: 5, numRuns: 1500 });
});

test.each([
  ['500ms', 500],
  ['1h 30m', 5_400_000],
  [2, 2000],
  ['1.5s', 1500],
  ['0s', undefined],
  ['-1s', undefined],
  ['5 months', undefined],
])('the duration %s is %s ms', (written, ms) => {
  expect(parseDuration(written)).toBe(ms);
});

test('every example is a valid study', () => {
  const folder = path.join(__dirname, '../../examples');
  const isManifest = (file) => /^(kubernetes-worker|helm\/chart)\//.test(file);
  const files = fs
    .readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith('.yaml') && !isManifest(file));
  expect(files.length).toBeGreaterThan(2);
  expect(
    files.flatMap((file) => problemsOf(() => parseStudyText(fs.readFileSync(path.join(folder, file), 'utf8'), file))),
  ).toEqual([]);
});
